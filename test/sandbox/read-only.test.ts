import { once } from "node:events";
import fs from "node:fs";
import { expect, test } from "vitest";
import { complaintOf } from "../../src/live/install/complaint.ts";
import { spawnReadOnly } from "../../src/sandbox/read-only.ts";
import { folderWith } from "../sources/support.ts";
import { daemons, sleepers, uniqueSleep, until } from "./helpers.ts";

const start = (script: string, cwd: string) => spawnReadOnly("sh", ["-c", script], { cwd, env: process.env });

test("a program and its children read anything, and change only their working folder", async () => {
  const top = folderWith({ "own/file": "", "own2/kept": "kept" });
  const allowed = ["touch new", "cat ../own2/kept", "echo > /dev/null"];
  const refused = [
    ...["echo >> ../own2/kept", "mkdir ../made", "mv file ../own2/kept", "rm ../own2/kept", "chmod 777 ../own2/kept"],
    ...["ln ../own2/kept hard", "ln -s ../own2/kept soft && echo >> soft", "touch /dev/shm/made"],
  ];
  const script = [...allowed, ...refused].map((it) => `(${it}) 2>/dev/null && echo '${it}' >> done`).join("\n");
  await once(start(script, `${top}/own`), "close");
  expect(fs.readFileSync(`${top}/own/done`, "utf8").trim().split("\n")).toEqual(allowed);
  expect([fs.readdirSync(top), fs.readFileSync(`${top}/own2/kept`, "utf8")]).toEqual([["own", "own2"], "kept"]);
});

test("all that it started ends when the install does, and its complaint holds no login", async () => {
  const [seconds, ending] = [uniqueSleep(), new AbortController()];
  const child = start(`echo https://me:made-up@index.test >&2; ${daemons(seconds)}; sleep 600`, folderWith());
  const complaint = complaintOf(child, ending.signal);
  await once(child.stderr, "data");
  await until(() => sleepers(seconds) === 2);
  ending.abort();
  expect(await complaint).toBe("https://index.test");
  await until(() => sleepers(seconds) === 0);
});
