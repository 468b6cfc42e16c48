import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { command } from "../cli/harness.ts";
import { until } from "../sandbox/helpers.ts";
import { isAlive, type Peer, Place, tool } from "./support.ts";

const OFFER = { tools: [tool("echo")] };
const UNLIMITED = { limits: { callsPerMinute: "none", callsPerSession: "none" } };

test.concurrent.each<[string, (peer: Peer, place: Place) => unknown]>([
  ["SIGKILL", (peer) => peer.child.kill("SIGKILL")],
  ["SIGTERM", (peer) => peer.child.kill("SIGTERM")],
  ["the end of its input", (peer) => peer.close()],
  ["the server's own exit", (peer) => peer.request("test/exit", { code: 0 })],
  ["mcpassay kill", (_, place) => command(["kill", "server"], { env: place.env, cwd: place.folder })],
])("after %s, neither a stubborn server nor its child is left", async (how, end) => {
  const place = new Place().approve(OFFER);
  const peer = place.guard(place.scripted(OFFER));
  const { pids } = (await peer.request("test/linger")).result;
  expect(pids.filter(isAlive)).toHaveLength(2);
  await end(peer, place);
  await peer.exited;
  await until(() => !pids.some(isAlive));
  const { records, faults } = place.log();
  expect([faults, records.at(-1).event]).toEqual([[], how === "SIGKILL" ? "start" : "stop"]);
  if (how !== "mcpassay kill") return;
  const again = place.guard(place.scripted(OFFER));
  expect([await again.exited, again.stderr]).toEqual([2, expect.stringContaining("--release")]);
});

test("open calls are answered when the server exits, and its code is passed on", async () => {
  const place = new Place().approve(OFFER);
  const peer = place.guard(place.scripted(OFFER));
  const open = peer.call("echo", { silent: true });
  peer.request("test/exit", { code: 7 });
  expect([(await open).error.message, await peer.exited]).toEqual([expect.stringContaining("code 7"), 7]);
});

test("what a script pipes in is answered before the guard ends", async () => {
  const place = new Place().approve(OFFER);
  const peer = place.guard(place.scripted(OFFER));
  peer.child.stdin.end('\uFEFF{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo"}}');
  expect([await peer.exited, peer.lines]).toEqual([0, [expect.stringContaining('"done"')]]);
});

test("a command that does not exist is named", async () => {
  const peer = new Place().approve(OFFER).guard(["--", "no-such-program-here"]);
  expect(await peer.exited).not.toBe(0);
  expect(peer.stderr).toContain("no-such-program-here");
});

test("guards that are killed while they start or work leave an intact log, and no server", async () => {
  const place = new Place().approve(OFFER, UNLIMITED);
  const pids = place.make("pids");
  const [, node = "", ...script] = place.scripted(OFFER);
  fs.writeFileSync(
    place.at("stay.cjs"),
    `require("fs").writeFileSync("pids/" + process.pid, ""); setInterval(() => {}, 1000);`,
  );
  let answered = 0;
  for (const [round, lines] of [0, 1, 1, 1, 50, 400].entries()) {
    const before = lines && place.log().records.length;
    const peer = place.guard(["--", node, "-r", place.at("stay.cjs"), ...script]);
    const calls = Array.from({ length: 2000 }, () => peer.call("echo", { text: "x".repeat(900) }));
    await until(() => fs.existsSync(place.at("state/logs")) && place.log().records.length >= before + lines);
    await sleep(round * 3);
    peer.child.kill("SIGKILL");
    answered += (await Promise.all(calls)).filter(({ result }) => result).length;
  }
  await until(() => !fs.readdirSync(pids).map(Number).some(isAlive));
  const { records, faults } = place.log();
  expect(faults).toEqual([]);
  expect(records.filter(({ event }) => event === "result").length).toBeGreaterThanOrEqual(answered);
});

test("guards that run at once lose no line", async () => {
  const place = new Place().approve(OFFER, UNLIMITED);
  const words = place.scripted(OFFER);
  const peers = [place.guard(words), place.guard(words)];
  await Promise.all(peers.map((peer) => peer.names()));
  // Enough to fill one file.
  const values = Object.fromEntries([..."abcdefg"].map((key) => [key, "x".repeat(900)]));
  await Promise.all(peers.flatMap((peer) => Array.from({ length: 900 }, () => peer.call("echo", values))));
  await Promise.all(peers.map((peer) => peer.close()));
  const { records, faults } = place.log();
  const count = (wanted: string) => records.filter(({ event }) => event === wanted).length;
  expect([faults, count("call"), count("result"), count("stop"), count("continue")]).toEqual([[], 1800, 1800, 2, 2]);
});
