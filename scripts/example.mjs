// Reviews the bundled example. It is flawed on purpose, so the exit code for "a finding" is success here.
import { spawnSync } from "node:child_process";
import path from "node:path";

const args = ["dist/cli.cjs", "examples/notes-server", "--offline", ...process.argv.slice(2)];
const { status } = spawnSync(process.execPath, args, { cwd: path.dirname(import.meta.dirname), stdio: "inherit" });
process.exitCode = status === 1 ? 0 : (status ?? 1);
