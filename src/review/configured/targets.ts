// The clients' configs among a run's targets, or on the machine.
import { findConfigs } from "../../clients/find.ts";
import { labelOf, thisMachine } from "../../clients/machine.ts";
import { type ClientConfig, readClientConfig } from "../../clients/read.ts";
import { configAt } from "../../clients/target.ts";
import { TargetError } from "../../model/errors.ts";
import type { Context, Results } from "../targets.ts";

type Part = Results | ClientConfig;

const isConfig = (part: Part): part is ClientConfig => "document" in part;

/** Null for a file of another kind. */
export async function namedConfig(file: string, { cwd }: Context): Promise<ClientConfig | null> {
  return configAt(file, thisMachine(cwd));
}

/** Those that were not named as targets. */
export async function foundConfigs({ cwd, onProgress }: Context, named: Part[]): Promise<Part[]> {
  const machine = thisMachine(cwd);
  const parts: Part[] = [];
  onProgress("Looking for the clients' configs");
  for (const place of findConfigs(machine)) {
    if (named.some((part) => isConfig(part) && part.file === place.file)) continue;
    try {
      parts.push({ ...(await readClientConfig(place, machine)), found: true });
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      parts.push({ reviews: [], errors: [{ target: labelOf(place.file, machine), message: error.message }] });
    }
  }
  return parts;
}

/** Reviews the configs all at once, since the servers of one client may be spread over several files. */
export async function resultsOf(parts: Part[], context: Context): Promise<Results[]> {
  const configs = parts.filter(isConfig);
  const { reviewConfigs } = await import("./entries.ts");
  const reviews = await reviewConfigs(configs, thisMachine(context.cwd), context);
  const { args, env } = context.launch;
  return parts.map((part) => {
    if (!isConfig(part)) return part;
    const { document, entries, errors, found } = part;
    const notes = [
      !found && entries.length + errors.length === 0 && "It sets up no server.",
      entries.length > 0 &&
        args.length + Object.keys(env).length > 0 &&
        "Its servers are reviewed with their own arguments and variables, not with those given here.",
    ];
    return {
      reviews: reviews[configs.indexOf(part)] ?? [],
      errors: errors.map((message) => ({ target: document.label, message })),
      warnings: notes.flatMap((message) => (message ? { source: document.label, message } : [])),
    };
  });
}
