// Confirms findings on a running server. It takes a `Testbed`, which only a sandbox can be, and no address of any kind.
import type { CheckContext } from "../../checks/check.ts";
import type { FlowTrial, Trials } from "../../model/confirmation.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { StartError, type Testbed } from "../testbed.ts";
import { notTried, trialOf, tryFlows } from "./flows.ts";
import { tryListeners } from "./listeners/trial.ts";
import { siteOf } from "./probe.ts";
import { Planter } from "./signs.ts";
import { type Suspect, suspectsOf } from "./suspects.ts";

async function confirmFlows(testbed: Testbed, findings: Suspect[][]): Promise<FlowTrial[]> {
  if (!findings.length) return [];
  const session = await testbed.start().catch((error) => (error instanceof StartError ? error : Promise.reject(error)));
  if (session instanceof StartError)
    return findings.flat().map((suspect) => trialOf(suspect, notTried(session.message)));
  let sites = 0;
  const bench = { testbed, session, planter: new Planter(testbed.box), site: () => siteOf(++sites) };
  try {
    return await tryFlows(bench, findings);
  } finally {
    await session.close();
  }
}

/** Starts the server anew, so that what the probes make it do is kept apart from what it does by itself. */
export async function confirm(testbed: Testbed, server: ServerMap, context: CheckContext): Promise<Trials> {
  const flows = await confirmFlows(testbed, suspectsOf(server, context));
  return { flows, listeners: await tryListeners(testbed, server) };
}

// The build fails if a mere look-alike of a testbed, such as one around a remote client, could ever be passed.
false satisfies Pick<Testbed, keyof Testbed> extends Parameters<typeof confirm>[0] ? true : false;
