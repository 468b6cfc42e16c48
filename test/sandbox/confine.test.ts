import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { expect, test } from "vitest";
import { type Outside, REAL_NETWORK } from "../../src/sandbox/confine/forwarder.ts";
import { type Command, type Refusal, startConfined } from "../../src/sandbox/index.ts";
import { makeAuthority } from "../../src/sandbox/watch/certificates.ts";
import { asyncNode, dial, finish, greeter, processesWith, shell, withFolder, withListener } from "./helpers.ts";

const NOTHING = { cwd: "/", read: [], write: [], hosts: [] };
// An address that is kept for documents stands for a public one. Every connection goes to the test's own listener.
const PUBLIC = "203.0.113.5";

async function confined(hosts: string[], command: Command, port: number) {
  const refusals: Refusal[] = [];
  const lookedUp: string[] = [];
  const outside: Outside = {
    async resolve(host) {
      lookedUp.push(host);
      return [host.startsWith("inner.") ? "127.0.0.1" : PUBLIC];
    },
    connect: () => REAL_NETWORK.connect(["127.0.0.1"], port),
  };
  const { stdout, stderr } = await finish(
    startConfined({ ...NOTHING, ...command, hosts, onRefused: (it) => refusals.push(it) }, outside),
  );
  return {
    lines: (stdout + stderr).trim().split("\n"),
    lookedUp,
    refused: [...new Set(refusals.map((it) => `${it.host} ${it.port}: ${it.reason}`))],
  };
}

const get = (url: string) => `console.log(await fetch("${url}").then((it) => it.text(), () => "refused"));`;
const site = () => http.createServer((request, response) => response.end(request.headers.host));

test("fetch reaches the approved hosts, and the others are refused and reported", () =>
  withListener(site(), async (port) => {
    const hosts = [
      "api.test",
      "a.b.wild.test",
      "inner.exact.test",
      "other.test",
      "wild.test",
      "inner.wild.test",
      "api.test:8080",
      "192.0.2.9",
      "127.0.0.1",
    ];
    const script = hosts.map((host) => get(`http://${host}/`)).join("");
    const { lines, refused, lookedUp } = await confined(
      ["API.test", "*.wild.test", "inner.exact.test", "db.test:8080"],
      asyncNode(script),
      port,
    );
    expect(lines).toEqual([...hosts.slice(0, 3), ...hosts.slice(3).map(() => "refused")]);
    expect(refused).toEqual([
      "other.test null: it is not an approved host",
      "wild.test null: it is not an approved host",
      "inner.wild.test null: it leads to a private address, which only its exact name can approve",
      "api.test 8080: that port is not approved",
      "192.0.2.9 80: it is not an approved host",
      "127.0.0.1 80: it is not an approved host",
    ]);
    expect(lookedUp).not.toContain("other.test");
  }));

test("* is any public host, and nothing private", () =>
  withListener(site(), async (port) => {
    const script = ["any.test", PUBLIC, "inner.test", "localhost", "[::1]"].map((host) => get(`http://${host}/`));
    const { lines } = await confined(["*"], asyncNode(script.join("")), port);
    expect(lines).toEqual(["any.test", PUBLIC, "refused", "refused", "refused"]);
  }));

test("TLS is not ended, and another name at an approved address is refused", () => {
  const authority = makeAuthority();
  const server = https.createServer(authority.issue("api.test"), (_, response) => response.end("x".repeat(3e6)));
  return withListener(server, async (port) => {
    const script = `const ask = (web, options) => new Promise((done) => web.get({ host: "api.test", ca: process.env.CA, ...options },
        async (it) => done((await require("stream/consumers").text(it)).length)).on("error", () => done("refused")));
      console.log(await ask(https, {}));
      console.log(await ask(https, { servername: "neighbour.test", rejectUnauthorized: false }));
      console.log(await ask(http, { headers: { host: "plain.test" } }));`;
    const { lines, refused } = await confined(
      ["api.test"],
      { ...asyncNode(script), env: { CA: authority.certificate } },
      port,
    );
    expect(lines).toEqual(["3000000", "refused", "refused"]);
    expect(refused).toEqual([
      "neighbour.test 443: it is not an approved host",
      "plain.test 80: it is not an approved host",
    ]);
  });
});

test("a protocol in which the server speaks first passes, by name and by address", () =>
  withListener(greeter(), async (port) => {
    const { lines } = await confined(
      ["db.test:5432", "192.0.2.1:5432"],
      asyncNode(dial("db.test", 5432) + dial("192.0.2.1", 5432)),
      port,
    );
    expect(lines).toEqual(["hello ping", "hello ping"]);
  }));

test("stdio passes, and a secret is on no command line", async () => {
  const secret = `secret-${Math.random()}`;
  const running = await startConfined({
    ...NOTHING,
    ...shell('read line; echo "$line $KEY"; cat; exit 3'),
    env: { KEY: secret },
  });
  running.stdin.write("key:\n");
  expect(String(await once(running.stdout, "data"))).toBe(`key: ${secret}\n`);
  expect(processesWith(secret)).toEqual([]);
  running.stdin.end();
  expect(await running.ended).toEqual({ kind: "exit", code: 3 });
});

test("an approved link in a read-only folder works, unless it leads through a writable one", () =>
  withFolder({ "project/a": "", "docs/note": "docs", "out/a": "", "other/note": "other" }, async (folder) => {
    fs.symlinkSync("../docs", `${folder}/project/docs`);
    fs.symlinkSync("../out/swapped", `${folder}/project/chain`);
    fs.symlinkSync(`${folder}/other`, `${folder}/out/swapped`);
    const read = ["project", "project/docs", "project/chain"].map((name) => `${folder}/${name}`);
    const command = { ...shell("cat docs/note chain/note"), cwd: `${folder}/project` };
    const { stdout } = await finish(startConfined({ ...NOTHING, ...command, read, write: [`${folder}/out`] }));
    expect(stdout).toBe("docs");
  }));

test("a home inside an approved folder is the real one", () =>
  withFolder({ "me/note": "real" }, async (folder) => {
    const command = { ...shell("cat ~/note"), env: { HOME: `${folder}/me` } };
    expect((await finish(startConfined({ ...NOTHING, ...command, read: [folder] }))).stdout).toBe("real");
  }));

test("with the root approved to read, programs run and nothing real can be written", async () => {
  const { stdout, stderr } = await finish(
    startConfined({ ...NOTHING, ...shell("test -w /var || echo closed; ls -d /sys"), read: ["/"] }),
  );
  expect(stdout + stderr).toBe("closed\n/sys\n");
});
