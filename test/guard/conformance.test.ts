// The suite tests a URL and the guard speaks stdio, so a bridge with no logic of its own stands before the guard.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, test } from "vitest";
import { serve, withSessions } from "./http.ts";
import { conformingServer, OFFER } from "./servers/conforming.ts";
import { afterwards, fixture, type Loose, Place } from "./support.ts";

const SUITE = createRequire(import.meta.url).resolve("@modelcontextprotocol/conformance/dist/index.js");
/** These test the HTTP listener, which behind the guard is the bridge's. */
const OF_THE_LISTENER = /^server-(dns-rebinding|server-sse-polling)/;

async function results(url: string, folder: string): Promise<string[]> {
  const args = [
    "--import",
    pathToFileURL(fixture("node-20.mjs")).href,
    SUITE,
    "server",
    "--url",
    url,
    "--suite",
    "all",
  ];
  await new Promise((resolve) => execFile(process.execPath, [...args, "--output-dir", folder], resolve));
  const scenarios = fs.readdirSync(folder).filter((it) => !OF_THE_LISTENER.test(it));
  return scenarios.sort().flatMap((scenario) => {
    const checks = JSON.parse(fs.readFileSync(`${folder}/${scenario}/checks.json`, "utf8"));
    return checks.map(({ id, status }: Loose) => `${scenario.replace(/-\d{4}-\d\d-\d\dT.*/, "")} ${id} ${status}`);
  });
}

test("the conformance suite gives the same results with the guard as without", { timeout: 300_000 }, async () => {
  const place = new Place().approve(OFFER);
  const direct = await serve(withSessions((transport) => conformingServer().connect(transport)));
  let latest: StdioClientTransport | undefined;
  afterwards(() => latest?.close());
  const bridge = withSessions(async (outer) => {
    // The scenarios run one after another, and none ends its session.
    if (latest?.pid) process.kill(latest.pid);
    const guard = new StdioClientTransport({ ...place.launch([direct]), stderr: "ignore" });
    latest = guard;
    let call: Loose;
    outer.onmessage = (message: Loose) => {
      if (message.method === "tools/call") call = message.id;
      guard.send(message).catch(() => {});
    };
    guard.onmessage = (message) =>
      void outer.send(message, "method" in message ? { relatedRequestId: call } : {}).catch(() => {});
    await guard.start();
  });
  const [without, guarded] = await Promise.all([
    results(direct, place.make("direct")),
    results(await serve(bridge), place.make("guarded")),
  ]);
  expect(guarded).toEqual(without);
  expect(without.filter((it) => !/SUCCESS|INFO/.test(it))).toEqual([]);
  expect(new Set(without.map((it) => it.split(" ")[0])).size).toBe(30);
  expect(place.log().records.filter(({ event }) => event === "call").length).toBeGreaterThan(15);
});
