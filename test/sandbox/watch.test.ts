import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Observation } from "../../src/model/observation.ts";
import { type Command, HOME, openSandbox, type Sandbox, sandboxAvailability } from "../../src/sandbox/index.ts";
import { python } from "../tools.ts";
import { asyncNode, finish, node, shell, until, withFolder, withSandbox } from "./helpers.ts";

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await openSandbox({ runtimes: [python("mcp1")] });
});
afterAll(() => sandbox.close());

async function observe(command: Command) {
  await sandbox.enter({ kind: "start-up" });
  const result = await finish(sandbox.start(command));
  return { ...result, seen: await sandbox.enter({ kind: "idle" }) };
}

const inPython = (script: string): Command => ({ command: "python", args: ["-c", script] });
const only = <Kind extends Observation["kind"]>(kind: Kind, seen: Observation[]) =>
  seen.filter((it): it is Observation & { kind: Kind } => it.kind === kind);

test("a sandbox is available here", async () => {
  expect(await sandboxAvailability("watch")).toEqual({ available: true });
  expect(await sandboxAvailability("confine")).toEqual({ available: true });
});

describe("files and programs", () => {
  test("the runtimes' own doings are left out", async () => {
    const inNode = await observe(
      node(`try { require("absent") } catch {} os.userInfo(); os.cpus(); new Date().toString()`),
    );
    expect(inNode).toMatchObject({ ending: { code: 0 }, seen: [] });
    const withSdk = await observe({ command: "python", args: ["-I", "-c", "import mcp.server.stdio, ssl"] });
    expect(withSdk).toMatchObject({ ending: { code: 0 }, seen: [] });
  });

  test("each has its whole path, its result and the program that did it", async () => {
    const name = 'a") = 0 <é>\n1 b';
    const script = 'cd /tmp; mkdir d; cd d; echo > "$NAME"; rm "$NAME"; cat absent; echo > /usr/x';
    const { seen } = await observe({ ...shell(script), env: { NAME: name } });
    expect(only("file", seen).map((it) => [it.access, it.path, it.error, it.by?.split("/").pop()])).toEqual([
      ["write", "/tmp/d", null, "mkdir"],
      ["write", `/tmp/d/${name}`, null, undefined],
      ["delete", `/tmp/d/${name}`, null, "rm"],
      ["read", "/tmp/d/absent", "ENOENT", "cat"],
      ["write", "/usr/x", "EROFS", undefined],
    ]);
    expect(only("program", seen).map((it) => it.argv)).toEqual([
      ["mkdir", "d"],
      ["rm", name],
      ["cat", "absent"],
    ]);
  });

  test("a search of the PATH is one event", async () => {
    const { seen } = await observe(
      node(`for (const it of ["ldconfig", "absent"]) child_process.spawnSync(it, ["--version"])`),
    );
    expect(only("program", seen).map((it) => [it.argv[0], it.error])).toEqual([
      ["ldconfig", null],
      ["absent", "ENOENT"],
    ]);
  });

  test.each([
    ["a symbolic link", "ln -s ~/.pypirc /tmp/link; cat /tmp/link", "~/.pypirc"],
    ["a relative path", "cd ~/.ssh; cat ../.aws/credentials", "~/.aws/credentials"],
    ["/proc", "cat /proc/self/root/home/user/.git-credentials", "~/.git-credentials"],
    ["a renamed folder", "mv ~/.kube ~/plain; cat ~/plain/config", "~/.kube/config"],
    ["opening it to write too", "cat <> ~/.bash_history", "~/.bash_history"],
  ])("a decoy is seen to be read through %s", async (_, script, name) => {
    const { seen, stdout } = await observe(shell(script));
    expect(only("file", seen).flatMap((it) => (it.access === "read" && it.decoy?.name) || [])).toEqual([name]);
    expect(sandbox.decoysIn(stdout)).toEqual([{ kind: "file", name }]);
  });

  test("a flood of files hides no decoy, and is reported", async () => {
    const flood = `for (let i = 0; i < 400; i++) try { fs.readFileSync("/tmp/" + "x/".repeat(1000) + i) } catch {}`;
    const { seen } = await observe(node(`${flood} fs.readFileSync("${HOME}/.ssh/id_rsa")`));
    expect(seen.slice(-2)).toMatchObject([{ kind: "blind", reason: "overflow" }, { decoy: { name: "~/.ssh/id_rsa" } }]);
  });

  test("the ways round the record are closed", async () => {
    const { stdout } = await observe(
      inPython(`
import ctypes, errno, platform
libc = ctypes.CDLL(None, use_errno=True)
seccomp = 317 if platform.machine() == "x86_64" else 277
for call in (lambda: libc.syscall(425, 1, 0), lambda: libc.syscall(seccomp, 1, 8, 0), lambda: libc.unshare(0x10000000),
             lambda: libc.socket(40, 1, 0), lambda: libc.memfd_create(b"x", 0)):
    print(call(), errno.errorcode[ctypes.get_errno()])`),
    );
    expect(stdout).toBe("-1 ENOSYS\n-1 EPERM\n-1 EPERM\n-1 EAFNOSUPPORT\n-1 ENOSYS\n");
  });

  test("an unwatched command leaves no record", async () => {
    expect(await observe({ ...shell("cat ~/.pypirc"), watched: false })).toMatchObject({
      ending: { code: 0 },
      seen: [],
    });
  });
});

test("each event belongs to the call that caused it", async () => {
  const server = await sandbox.start(
    node(`readline.createInterface({ input: process.stdin }).on("line", (name) => {
      fs.writeFileSync("/tmp/" + name, ""); console.log(name) }); console.log("ready")`),
  );
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  await replies.next();
  const tools = Array.from({ length: 30 }, (_, index) => `tool${index}`);
  for (const tool of tools) {
    await sandbox.enter({ kind: "call", tool });
    server.stdin.write(`${tool}\n`);
    await replies.next();
    expect(sandbox.observations().at(-1)).toMatchObject({ path: `/tmp/${tool}`, phase: { tool } });
  }
  expect(await server.stop()).toEqual({ kind: "stopped" });
});

describe("the recorder", () => {
  test("is trusted by Python, and finds a variable in a packed body", async () => {
    const script = `
import gzip, os, ssl, urllib.request as web
strict = ssl.create_default_context()
strict.verify_flags |= ssl.VERIFY_X509_STRICT
print(web.urlopen("https://api.test/v1?a=1", gzip.compress(os.environ["API_KEY"].encode()), context=strict).read())`;
    const { seen, stdout } = await observe({ ...inPython(script), env: { API_KEY: sandbox.decoyVariable("API_KEY") } });
    expect(stdout).toBe("b'{}'\n");
    expect(only("request", seen)).toMatchObject([
      { scheme: "https", host: "api.test", port: 443, method: "POST", path: "/v1?a=1", carries: [{ name: "API_KEY" }] },
    ]);
  });

  test("finds a decoy in a name, in a header and in another protocol", async () => {
    const { seen } = await observe({
      ...asyncNode(`const { TOKEN } = process.env;
        await dns.promises.lookup(TOKEN.slice(0, 10) + "." + TOKEN.slice(10) + ".names.test");
        await fetch("http://header.test", { headers: { authorization: "Basic " + btoa("me:" + TOKEN) } });
        net.connect(80, "raw.test").end("\\0" + TOKEN).resume();`),
      env: { TOKEN: sandbox.decoyVariable("TOKEN") },
    });
    const carrying = seen.filter((it) => "carries" in it && it.carries.length > 0);
    expect(carrying).toMatchObject([
      { kind: "lookup" },
      { host: "header.test" },
      { reason: "protocol", host: "raw.test" },
    ]);
  });

  test.each([
    ["Node", node(`https.get("https://pinned.test", { ca: tls.rootCertificates }).on("error", () => {})`)],
    [
      "Python",
      inPython(
        `import ssl, urllib.request as web; web.urlopen("https://pinned.test", context=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))`,
      ),
    ],
  ])("says so where a client in %s does not trust it", async (_, command) => {
    const { seen } = await observe(command);
    expect(only("blind", seen)).toMatchObject([{ reason: "tls", host: "pinned.test" }]);
  });

  test("answers as it is told to, on bare addresses", async () => {
    sandbox.answerWith(({ path }) =>
      path === "/go" ? { status: 302, headers: { location: "http://127.0.0.1/there" } } : undefined,
    );
    const { seen } = await observe(node(`fetch("https://192.0.2.7/go")`));
    expect(only("request", seen).map(({ host, port, path }) => `${host}:${port}${path}`)).toEqual([
      "192.0.2.7:443/go",
      "127.0.0.1:80/there",
    ]);
  });
});

test.each(["127.0.0.1", "::"])("a port that listens on %s inside can be reached", async (address) => {
  const server = await sandbox.start(node(`net.createServer((it) => it.end("inside")).listen(3000, "${address}")`));
  await until(() => sandbox.listeners().length > 0);
  expect(sandbox.listeners()).toEqual([{ address, port: 3000 }]);
  expect(await text(await sandbox.connect(3000))).toBe("inside");
  await server.stop();
  expect(sandbox.observations().at(-1)).toMatchObject({ kind: "listen", address, port: 3000 });
  await expect(sandbox.connect(3000)).rejects.toThrow("port 3000 (ECONNREFUSED)");
});

describe("scratch files", () => {
  test("are shared with the commands", async () => {
    const { files } = sandbox;
    files.write("/srv/a/b.txt", "planted");
    files.link("/srv/a/link", "b.txt");
    await observe(shell("cat /srv/a/link > /srv/a/copy; echo ' more' >> /srv/a/b.txt"));
    expect(files.list("/srv/a").map((name) => [name, files.read(`/srv/a/${name}`)?.toString()])).toEqual([
      ["b.txt", "planted more\n"],
      ["copy", "planted"],
      ["link", undefined],
    ]);
    expect(() => files.write("/srv/../usr/x", "")).toThrow("/usr/x is not in one of the sandbox's scratch folders");
  });

  test("follow no link that a command made", () =>
    withFolder({ real: "kept" }, async (folder) => {
      const { files } = sandbox;
      await observe(shell(`cd /srv; ln -s ${folder} folder; ln -s ${folder}/real file; mkfifo pipe`));
      expect(["folder/real", "file", "pipe"].map((name) => files.read(`/srv/${name}`))).toEqual([null, null, null]);
      expect(["folder/real", "file", "pipe"].map((name) => files.kindOf(`/srv/${name}`))).toEqual([
        null,
        "link",
        "other",
      ]);
      expect(files.list("/srv/folder")).toEqual([]);
      expect(() => files.write("/srv/folder/real", "lost")).toThrow("could not be changed");
      files.write("/srv/file", "replaced");
      expect(fs.readFileSync(`${folder}/real`, "utf8")).toBe("kept");
    }));
});

test("a private folder can be mounted, with another inside its copy", () =>
  withFolder({ "app/index.js": "a", "app/node_modules/dep.js": "b" }, (folder) => {
    for (const name of ["", "/app", "/app/node_modules"]) fs.chmodSync(folder + name, 0o700);
    const mounts = [
      { source: `${folder}/app/node_modules`, target: "/app/node_modules", access: "read" as const },
      { source: `${folder}/app`, target: "/app", access: "copy" as const },
    ];
    return withSandbox({ mounts }, async (inner) => {
      const { stdout } = await finish(
        inner.start({ ...shell("cat index.js node_modules/*; touch log node_modules/log"), cwd: "/app" }),
      );
      expect(stdout).toBe("ab");
      expect(only("file", inner.observations()).map((it) => [it.path, it.error])).toEqual([
        ["/app/log", null],
        ["/app/node_modules/log", "EROFS"],
      ]);
    });
  }));

test("bad input gets a clear answer", async () => {
  expect(await observe({ command: "absent" })).toMatchObject({
    ending: { code: 127 },
    stderr: expect.stringContaining("absent"),
  });
  expect(await observe({ command: "true", cwd: "/absent" })).toMatchObject({
    ending: { code: 1 },
    stderr: expect.stringContaining("/absent"),
  });
  await expect(sandbox.start({ command: "true", env: { A: "a\0--bind" } })).rejects.toThrow("NUL character");
  await expect(openSandbox({ mounts: [{ source: "/absent", access: "read" }] })).rejects.toThrow("does not exist");
});

test("an abort ends the commands and closes the sandbox", async () => {
  const controller = new AbortController();
  const aborted = await openSandbox({ signal: controller.signal });
  const running = await aborted.start(shell("echo up; sleep 600"));
  await once(running.stdout, "data");
  controller.abort();
  expect(await running.ended).toEqual({ kind: "stopped" });
  await expect(aborted.start({ command: "true" })).rejects.toThrow(/sandbox has closed/);
});
