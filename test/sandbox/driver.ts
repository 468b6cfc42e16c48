// A process of its own, for tests that need another user or something to kill.
import { openSandbox, startConfined } from "../../src/sandbox/index.ts";
import { CORE_CASES } from "./core-cases.ts";
import { daemons, shell } from "./helpers.ts";

async function main([job = "", argument = ""]: string[]) {
  const lingering = shell(`${daemons(argument)}; sleep 600`);
  if (job === "watch") await (await openSandbox()).start(lingering);
  else if (job === "confine") await startConfined({ ...lingering, cwd: "/", read: [], write: [], hosts: [] });
  else {
    await (CORE_CASES[argument] as () => Promise<void>)();
    console.log(`passed as ${process.getuid?.()}`);
  }
}

main(process.argv.slice(2));
