import { once } from "node:events";
import { expect, test } from "vitest";
import { complaintOf } from "../../src/live/install/complaint.ts";
import { spawnReadOnly } from "../../src/sandbox/read-only.ts";
import { folderWith } from "../sources/support.ts";
import { daemons, sleepers, uniqueSleep, until } from "./helpers.ts";

test("all that a read-only program started ends when the install does, and its complaint holds no login", async () => {
  const [seconds, ending] = [uniqueSleep(), new AbortController()];
  const script = `echo https://me:made-up@index.test >&2; ${daemons(seconds)}; sleep 600`;
  const child = spawnReadOnly("sh", ["-c", script], { cwd: folderWith(), env: process.env });
  const complaint = complaintOf(child, ending.signal);
  await once(child.stderr, "data");
  await until(() => sleepers(seconds) === 2);
  ending.abort();
  expect(await complaint).toBe("https://index.test");
  await until(() => sleepers(seconds) === 0);
});
