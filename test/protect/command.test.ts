import fs from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ownExecutable } from "../../src/clients/launch/guard.ts";
import { keyFile } from "../../src/lock/key.ts";
import { SECRET } from "../clients/support.ts";
import { lockedServer } from "../lock/approve.ts";
import { desk, REMOTE } from "./support.ts";

const FILE = "home/.cursor/mcp.json";
const notes = { command: "npx", args: ["-y", "notes-mcp"] };
const textOf = (mcpServers) => `${JSON.stringify({ mcpServers }, null, 2)}\n`;
const deskWith = (servers = { notes }) => desk({ [FILE]: textOf(servers) });
const serversOf = (machine) => JSON.parse(machine.read(FILE)).mcpServers;

test.each([
  [[], ["y\n"], 0, true],
  [[], ["n\n"], 1, false],
  [[], ["\n"], 1, false],
  [[], [], 2, false],
  [["--dry-run", "--yes"], [], 0, false],
])("it shows the change, and with %j and the answer %j exits with %i", async (argv, answer, exit, changes) => {
  const machine = deskWith({ notes: { command: "npx", args: ["notes-mcp", "--token", SECRET] } });
  const { code, said } = await machine.protect(argv, { stdin: Readable.from(answer) });
  expect(said).toContain('- args: ["notes-mcp", "--token", "[masked]"]');
  expect(said).toContain('"--", "npx", "notes-mcp", "--token", "[masked]"]');
  expect([code, serversOf(machine).notes.command !== "npx"]).toEqual([exit, changes]);
});

test.each([
  ['"mcpServers"', '"theme": "dark", "mcpServers"', 0, true],
  ['"-y"', '"-q"', 2, false],
])("what a client writes while the question stands is kept: %s to %s", async (old, fresh, exit, changes) => {
  const machine = deskWith();
  const stdin = new Readable({
    read() {
      machine.edit(FILE, old, fresh);
      this.push("y\n");
      this.push(null);
    },
  });
  expect((await machine.protect([], { stdin })).code).toBe(exit);
  expect([machine.read(FILE).includes(fresh), machine.read(FILE).includes('"guard"')]).toEqual([true, changes]);
});

test.each([
  [{ command: "npx", args: ["other-mcp"] }, "mcpassay lock ~/.cursor/mcp.json"],
  [{ command: "npx", args: ["notes-mcp@2.0.0"] }, "1.0.0 is approved"],
  [{ command: "npx", args: ["notes-mcp", "/srv/other"] }, "was locked without /srv/other"],
  [{ command: "cd /tmp && npx notes-mcp" }, "a line for a shell"],
  [{ url: REMOTE, auth: { CLIENT_ID: "x" } }, "signs in"],
  [{ url: REMOTE, headersHelper: "/bin/token" }, "makes its headers"],
])("an entry that would not start is left alone, and the others are guarded: %j", async (entry, why) => {
  const machine = deskWith({ notes: entry, far: { url: REMOTE } });
  const { code, said } = await machine.protect(["--yes"]);
  expect([code, serversOf(machine).notes, serversOf(machine).far.url]).toEqual([1, entry, undefined]);
  expect(said).toContain(why);
});

test.each([
  ["no lock", ({ lock }) => fs.rmSync(lock), "Review and approve first"],
  ["a forged lock", ({ edit }) => edit("work/mcpassay.lock", "1.0.0", "6.6.6"), "bad signature"],
  ["no key", ({ env }) => fs.rmSync(keyFile(env)), "no key"],
  ["a broken config", ({ edit }) => edit(FILE, ",", ""), "mcp.json:5"],
  ["a read-only config", ({ at }) => fs.chmodSync(at(FILE), 0o444), /read-only|permission/],
  ["another encoding", ({ at }) => fs.appendFileSync(at(FILE), "// café", "latin1"), "Save it as UTF-8"],
  ["no room for a backup", ({ at }) => fs.writeFileSync(at("home/.local"), ""), "MCPASSAY_STATE"],
])("with %s, nothing is changed", async (_, prepare, why) => {
  const machine = deskWith();
  prepare(machine);
  const before = fs.readFileSync(machine.at(FILE));
  const { code, said } = await machine.protect(["--yes"]);
  expect([code > 0, fs.readFileSync(machine.at(FILE))]).toEqual([true, before]);
  expect(said).toMatch(why);
});

test("a remote entry that may need OAuth is changed only when it is named", async () => {
  const unlisted = lockedServer({}, { name: "far", code: { kind: "remote", id: REMOTE }, unpinned: ["tools"] });
  const machine = desk({ [FILE]: textOf({ far: { url: REMOTE } }) }, [unlisted]);
  expect(await machine.protect(["--yes"])).toEqual({ code: 1, said: expect.stringContaining("OAuth") });
  await machine.protect(["--yes", "--server", "far"]);
  expect(serversOf(machine).far.args.at(-1)).toBe(REMOTE);
});

test("a project's own program is not taken for the guard", async () => {
  const mcpServers = { notes: { command: "./mcpassay", args: ["guard", "--", "npx", "other-mcp"] } };
  const { code, said } = await desk({ "work/.mcp.json": { mcpServers }, "work/mcpassay": "" }).protect(["--yes"]);
  expect([code, said.includes("Already guarded")]).toEqual([1, false]);
});

test("a key that only the shell has would not reach the guard", async () => {
  const { said } = await deskWith().protect(["--yes"], { more: { MCPASSAY_LOCK_KEY: "a key of the shell's own" } });
  expect(said).toContain("does not pass MCPASSAY_LOCK_KEY on");
});

test("a state folder of the user's choice is passed on, and taken out again", async () => {
  const machine = deskWith();
  await machine.protect(["--yes"], { more: { MCPASSAY_STATE: machine.at("state") } });
  expect(serversOf(machine).notes.env).toEqual({ MCPASSAY_STATE: machine.at("state") });
  await machine.protect(["--yes", "--undo"]);
  expect(machine.read(FILE)).toBe(textOf({ notes }));
});

test("a whole command line is split, and comes back as it was", async () => {
  const servers = { notes: { command: 'npx -y notes-mcp "my notes"' } };
  const machine = deskWith(servers);
  await machine.protect(["--yes"]);
  expect(serversOf(machine).notes.args.slice(-5)).toEqual(["--", "npx", "-y", "notes-mcp", "my notes"]);
  await machine.protect(["--yes", "--undo"]);
  expect(machine.read(FILE)).toBe(textOf(servers));
});

test("a second run keeps the options and mends a path that is gone, with no second guard", async () => {
  const machine = deskWith();
  await machine.protect(["--yes", "--needs", "read"]);
  machine.edit(FILE, JSON.stringify(ownExecutable()), '"/gone/mcpassay/dist/cli.cjs"');
  machine.edit(FILE, '"--needs"', '"--sandbox", "--needs"');
  await machine.protect(["--yes"]);
  expect(serversOf(machine).notes.args).toEqual([
    ...[ownExecutable(), "guard", "--lock", machine.lock, "--name", "notes", "--sandbox", "--needs", "read"],
    ...["--", "npx", "-y", "notes-mcp"],
  ]);
});

test("undoing keeps the edits made since, inside the entries too, and can take one entry", async () => {
  const far = (token) => ({ url: REMOTE, headers: { Authorization: token } });
  const machine = deskWith({ notes, far: far("old-token") });
  await machine.protect(["--yes"]);
  machine.edit(FILE, "old-token", "new-token");
  machine.edit(FILE, '"notes-mcp"', '"notes-mcp",\n        "--verbose"');
  await machine.protect(["--yes", "--undo", "--server", "far"]);
  expect(serversOf(machine).notes.args).toContain("guard");
  await machine.protect(["--yes", "--undo"]);
  expect(machine.read(FILE)).toBe(
    textOf({ notes: { ...notes, args: [...notes.args, "--verbose"] }, far: far("new-token") }),
  );
});

test.each([[["--server", "nots"]], [["notes"]], [["--needs", "all"]], [["--lock", ""]]])(
  "%j is refused",
  async (argv) => {
    const machine = deskWith();
    expect([(await machine.protect(["--yes", ...argv])).code, serversOf(machine)]).toEqual([2, { notes }]);
  },
);

describe.skipIf(process.platform === "win32")("the file", () => {
  test.each(["symlinkSync", "linkSync"])("stays one with its other name (%s), and keeps its mode", async (link) => {
    const machine = deskWith();
    const [file, other] = [machine.at(FILE), machine.at("dotfile.json")];
    fs.renameSync(file, other);
    fs.chmodSync(other, 0o664);
    fs[link](other, file);
    for (const argv of [[], ["--undo"]]) {
      const { said } = await machine.protect(["--yes", ...argv]);
      const { ino, mode } = fs.statSync(other);
      expect([ino, mode & 0o777]).toEqual([fs.statSync(file).ino, 0o664]);
      expect(machine.read("dotfile.json") === textOf({ notes })).toBe(argv.length > 0);
      expect(fs.statSync(/Backup: ~(.*)/.exec(said)[0].replace("Backup: ~", machine.home)).mode & 0o777).toBe(0o600);
    }
  });

  test("loses the draft that a killed run left beside it", async () => {
    const machine = deskWith();
    const draft = machine.at("home/.cursor/.mcpassay-4100-k3x9.tmp");
    fs.writeFileSync(draft, "");
    fs.utimesSync(draft, 0, 0);
    await machine.protect(["--yes"]);
    await vi.waitUntil(() => !fs.existsSync(draft), 30_000);
    expect(fs.readdirSync(path.dirname(draft))).toEqual(["mcp.json"]);
  });

  test.each([false, true])("is whole after each step of the write (hard link: %s)", async (isLinked) => {
    const machine = deskWith();
    if (isLinked) fs.linkSync(machine.at(FILE), machine.at("other.json"));
    const seen = new Set();
    for (const step of ["writeFileSync", "renameSync", "chmodSync", "truncateSync"]) {
      const real = fs[step];
      const spy = vi.spyOn(fs, step).mockImplementation((file, ...rest) => {
        // Opening it to be replaced would empty it first.
        if (step === "writeFileSync" && file === machine.at(FILE)) expect(rest[1].flag).toBe("r+");
        real(file, ...rest);
        seen.add(serversOf(machine).notes.args.length);
      });
      onTestFinished(() => spy.mockRestore());
    }
    for (const argv of [[], ["--undo"]]) expect((await machine.protect(["--yes", ...argv])).code).toBe(0);
    expect([[...seen], fs.readdirSync(path.dirname(machine.at(FILE)))]).toEqual([[2, 10], ["mcp.json"]]);
  });
});
