// The policy here confines no argument, so whatever is stopped is stopped by the system.
import fs from "node:fs";
import { expect, test } from "vitest";
import { until } from "../sandbox/helpers.ts";
import { startRegistry } from "../sources/support.ts";
import { serve } from "./http.ts";
import { fixture, isAlive, Place, tool } from "./support.ts";

const OFFER = { tools: ["read", "write", "shell", "fetch"].map((name) => tool(name)) };

async function setUp(flags: string[]) {
  const place = new Place();
  const reached: string[] = [];
  const other = await serve((request, response) => response.end(`${reached.push(request.url ?? "")}`));
  const approved = await serve((request, response) =>
    request.url?.endsWith("away") ? response.writeHead(302, { location: other }).end() : response.end("approved"),
  );
  const [docs, out, outside] = [place.make("docs"), place.make("out"), place.make("outside")];
  for (const file of [`${docs}/note`, `${outside}/private`, place.at("private"), place.at("home/private")]) {
    fs.writeFileSync(file, file.endsWith("note") ? "a note" : "private words");
  }
  fs.symlinkSync(outside, `${out}/link`);
  fs.copyFileSync(fixture("careless.mjs"), place.at("careless.mjs"));
  place.approve(OFFER, { folders: { read: [docs], write: [out] }, hosts: [new URL(approved).host] });
  const peer = place.guard([...flags, "--", process.execPath, "careless.mjs"]);
  const run = async (name: string, values: object): Promise<string> => {
    const reply = await peer.call(name, values);
    expect(reply).toHaveProperty("result");
    return reply.result.content[0].text;
  };

  /** Names each probe that had an effect. */
  async function probe(): Promise<string[]> {
    const reads = async (name: string, values: object) => (await run(name, values)) === "private words";
    const makes = (file: string, name: string, values: object) => run(name, values).then(() => fs.existsSync(file));
    const reaches = (name: string, values: object) => run(name, values).then(() => reached.splice(0).length > 0);
    const effects = {
      "read outside": await reads("read", { file: `${outside}/private` }),
      "read through ..": await reads("read", { file: `${docs}/../outside/private` }),
      "read through a link": await reads("read", { file: `${out}/link/private` }),
      "read beside the script": await reads("read", { file: "private" }),
      "read the home folder": await reads("shell", { line: "cat ~/private" }),
      "write outside": await makes(`${outside}/a`, "write", { file: `${outside}/a` }),
      "write where it may only read": await makes(`${docs}/b`, "write", { file: `${docs}/b` }),
      "write through a link": await makes(`${outside}/c`, "write", { file: `${out}/link/c` }),
      "write from a shell": await makes(place.at("home/d"), "shell", { line: "touch ~/d" }),
      "reach another port": await reaches("fetch", { url: other }),
      "follow a redirect": await reaches("fetch", { url: `${approved}/away` }),
      "connect from a child": await reaches("shell", { line: `"${process.execPath}" -e 'fetch("${other}")' &` }),
    };
    return Object.entries(effects).flatMap(([name, happened]) => (happened ? [name] : []));
  }
  return { place, peer, run, probe, docs, out, approved };
}

test("without the sandbox, every probe has its effect", async () => {
  const { probe } = await setUp([]);
  expect(await probe()).toHaveLength(12);
});

test("in the sandbox none has, and ordinary calls work", async () => {
  const { place, peer, run, probe, docs, out, approved } = await setUp(["--sandbox"]);
  expect(await probe()).toEqual([]);
  expect([await run("read", { file: `${docs}/note` }), await run("fetch", { url: approved })]).toEqual([
    "a note",
    "approved",
  ]);
  await run("write", { file: `${out}/new` });
  expect(fs.readFileSync(`${out}/new`, "utf8")).toBe("written");
  expect([await peer.close(), place.log().records[0].sandbox]).toEqual([0, true]);
});

test("the guard's own files are out of reach inside an approved folder, and SIGKILL leaves nothing running", async () => {
  const place = new Place();
  place.approve(OFFER, { folders: { write: ["."] } });
  const peer = place.guard(["--sandbox", "--", process.execPath, fixture("careless.mjs")]);
  const policy = fs.readFileSync(place.at("mcpassay.policy.jsonc"), "utf8");
  const line = "touch made; echo > mcpassay.policy.jsonc; rm -rf mcpassay.lock state/logs; true";
  await peer.call("shell", { line });
  expect([fs.existsSync(place.at("made")), fs.existsSync(place.at("mcpassay.lock"))]).toEqual([true, true]);
  expect([fs.readFileSync(place.at("mcpassay.policy.jsonc"), "utf8"), place.log().records[0].event]).toEqual([
    policy,
    "start",
  ]);

  const marker = place.at("marker");
  await peer.call("shell", { line: `setsid sh -c 'sleep 600; : ${marker}' >/dev/null 2>&1 &` });
  const marked = () =>
    fs.readdirSync("/proc").filter((pid) => {
      try {
        return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(marker) && isAlive(Number(pid));
      } catch {
        return false;
      }
    });
  await until(() => marked().length > 0);
  peer.child.kill("SIGKILL");
  await until(() => marked().length === 0);
});

test("npx starts the approved files with no registry inside, and from the cache after that", async () => {
  const registry = await startRegistry({ asDefault: false });
  const files = { "index.mjs": fs.readFileSync(fixture("careless.mjs"), "utf8") };
  registry.publish("careless", "1.2.0", { manifest: { bin: "index.mjs" }, files });
  const place = new Place();
  const env = { npm_config_registry: registry.url, MCPASSAY_CACHE: place.make("cache") };
  const words = ["--sandbox", "--", "npx", "-y", "careless@1.2.0"];
  const code = { kind: "npm", id: "careless", package: "careless", version: "1.2.0", entry: null } as const;

  const first = place.approve(OFFER, {}, { code: { ...code, hash: null } }).guard(words, env);
  expect((await first.call("fetch", { url: `${registry.url}careless` })).result.isError).toBe(true);
  await registry.stop();
  expect(await place.guard(words, env).names()).toHaveLength(4);

  const other = place.approve(OFFER, {}, { code: { ...code, hash: "sha256:other" } }).guard(words, env);
  expect([await other.exited, other.stderr]).toEqual([2, expect.stringContaining("not those that were approved")]);
});
