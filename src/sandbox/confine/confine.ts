// The sandbox of the guard: the server works with real files and hosts, but only with the approved ones.
import { isIP } from "node:net";
import os from "node:os";
import { startCell } from "../cell.ts";
import { Enclosure } from "../enclosure.ts";
import { layOut, writeSettings } from "../layout.ts";
import { Network } from "../network.ts";
import { isWithin } from "../places.ts";
import { fillScratch } from "../scratch.ts";
import { findTools } from "../tools.ts";
import { type Confined, type ConfinedOptions, SandboxError } from "../types.ts";
import { approvedMounts } from "./approved.ts";
import { forward, REAL_NETWORK } from "./forwarder.ts";
import { parseHostRule } from "./hosts.ts";

const SCRATCH_MB = 1024;

export async function startConfined(options: ConfinedOptions, outside = REAL_NETWORK): Promise<Confined> {
  const { command, args = [], cwd = process.cwd(), runtimes = [], onRefused = () => {} } = options;
  const tools = findTools("confine");
  const rules = options.hosts.map(parseHostRule);
  const user = { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0, home: options.env?.HOME ?? os.homedir() };
  const { mounts, emptied } = approvedMounts(options);
  // A working folder that is not approved is there, but empty.
  const isMounted = cwd === "/" || mounts.some(({ source, target = source }) => isWithin(cwd, target));
  const scratchFolders = isMounted ? emptied : [cwd, ...emptied];
  const layout = layOut({ tools, mounts, runtimes, user, scratchFolders, realNetwork: true });
  const enclosure = await Enclosure.open(tools, layout.outer, SCRATCH_MB);
  try {
    fillScratch(enclosure.root, layout.places, undefined);
    writeSettings(enclosure.root, user);
    const network = await Network.open(enclosure, tools);
    const unreachable = rules.find(
      ({ host }) => isIP(host) === 6 || (isIP(host) && !network.isRouted && !host.startsWith("127.")),
    );
    if (unreachable) {
      const remedy = isIP(unreachable.host) === 6 ? "" : ", or install iproute2";
      throw new SandboxError(
        `The sandbox cannot forward to the address ${unreachable.host}. Use a name for it${remedy}.`,
      );
    }
    await forward(network, rules, onRefused, outside);
    const env = { ...layout.env, ...options.env };
    const cell = await startCell(enclosure, tools, { argv: [command, ...args], cwd, env, view: layout.inner });
    const ended = cell.ended.then((ending) => enclosure.close().then(() => ending));
    const { stdin, stdout, stderr, lastWords } = cell;
    return { stdin, stdout, stderr, lastWords, ended, pid: enclosure.pid, stop: () => cell.stop().then(() => ended) };
  } catch (error) {
    await enclosure.close();
    throw error;
  }
}
