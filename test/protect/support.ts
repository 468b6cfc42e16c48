import fs from "node:fs";
import path from "node:path";
import { PassThrough, Readable } from "node:stream";
import { run } from "../../src/cli/commands/protect.ts";
import { explain } from "../../src/cli/messages.ts";
import { lockText, signed } from "../../src/lock/file.ts";
import { readOrMakeKey } from "../../src/lock/key.ts";
import { policyPath } from "../../src/lock/policy/read.ts";
import { machineWith } from "../clients/support.ts";
import { lockedServer } from "../lock/approve.ts";

export const REMOTE = "https://mcp.notes.test/mcp";
const code = (kind, id, version = null) => ({ kind, id, version, package: null, hash: null, entry: null });
const LOCKED = [
  lockedServer({}, { name: "notes", code: code("npm", "notes-mcp", "1.0.0") }),
  lockedServer({}, { name: "far", code: code("remote", REMOTE) }),
];

/** A machine whose working folder holds a lock of `notes` and `far`. */
export function desk(files = {}, servers = LOCKED) {
  const machine = machineWith(files);
  const env = { ...machine.env, HOME: machine.home, USERPROFILE: machine.home };
  const lock = path.join(machine.cwd, "mcpassay.lock");
  const key = readOrMakeKey(env);
  fs.writeFileSync(
    lock,
    lockText(
      [],
      servers.map((it) => signed(it, key)),
    ),
  );
  const policies = Object.fromEntries(servers.map(({ name }) => [name, { tools: {} }]));
  fs.writeFileSync(policyPath(lock), JSON.stringify({ formatVersion: 1, servers: policies }));

  async function protect(argv: string[], { stdin = Readable.from([]), more = {} } = {}) {
    const said = [];
    const output = new PassThrough().on("data", (piece) => said.push(piece));
    const context = { stdin, stdout: output, stderr: output, env: { ...env, ...more }, cwd: machine.cwd };
    const code = await run(argv, context).catch((error) => said.push(explain(error)) && 2);
    return { code, said: said.join("") };
  }
  const at = (name: string) => path.join(machine.root, name);
  const read = (name: string) => fs.readFileSync(at(name), "utf8");
  const edit = (name: string, old: string, fresh: string) => fs.writeFileSync(at(name), read(name).replace(old, fresh));
  return { ...machine, env, lock, protect, at, read, edit };
}
