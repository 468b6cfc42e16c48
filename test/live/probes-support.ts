import { realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { assess } from "../../src/checks/assess.ts";
import { SandboxedLaunch } from "../../src/live/launch.ts";
import { confirm } from "../../src/live/probes/index.ts";
import { Testbed } from "../../src/live/testbed.ts";
import type { Trials } from "../../src/model/confirmation.ts";
import type { Review } from "../../src/model/review.ts";
import { emptyScan } from "../../src/model/scan.ts";
import type { ServerMap } from "../../src/model/server-map.ts";
import { openSandbox, WORK } from "../../src/sandbox/index.ts";
import { mapFolder } from "../engine/support.ts";
import { python } from "../tools.ts";

const fixture = (name: string) => fileURLToPath(new URL(`../fixtures/probes/${name}`, import.meta.url));
const MODULES = realpathSync(fileURLToPath(new URL("../../node_modules", import.meta.url)));

export const mapOf = (name: string): ServerMap => mapFolder(fixture(name))[0] as ServerMap;

export function reviewWith(server: ServerMap, trials?: Trials): Review {
  const subject = { name: "fixture", version: null, target: "fixture", entry: server.entry };
  return assess({ subject, server, sdk: null, notChecked: [], durationMs: 0, trials });
}

/** Sends the probes that `server` calls for to the fixture `name`, which may be a twin of it. */
export async function probe(server: ServerMap, name: string, env: Record<string, string> = {}): Promise<Trials> {
  const interpreter = name.startsWith("python") ? python("mcp1") : null;
  const box = await openSandbox({
    mounts: [
      { source: fixture(name), target: "/app", access: "copy" },
      { source: MODULES, target: "/app/node_modules", access: "read" },
    ],
    runtimes: interpreter ? [interpreter] : [],
  });
  try {
    const launch = new SandboxedLaunch(box, { env, args: [`${WORK}/data/notes`] }, server, {
      cwd: WORK,
      root: fixture(name),
      folder: "/app",
    });
    const args = [interpreter ? "/app/server.py" : "/app/server.js"];
    const startable = { command: interpreter ?? "node", args, env: {}, folder: "/app", cwd: null };
    return await confirm(new Testbed(box, startable, launch, 60_000), server, { needs: null, scan: emptyScan() });
  } finally {
    await box.close();
  }
}
