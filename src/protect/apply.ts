import { isDeepStrictEqual } from "node:util";
import { labelOf, type Machine } from "../clients/machine.ts";
import { ConfigError } from "../model/errors.ts";
import { type Plan, planFor, type Wishes } from "./plan.ts";
import { save } from "./save.ts";

/**
 * A client may have written to the file while the question stood, so the same change is made to what it holds now.
 * Returns what to tell the user.
 */
export async function apply(agreed: Plan, wishes: Wishes, machine: Machine): Promise<string[]> {
  const { config, changes, text } = await planFor(agreed.config, wishes, machine);
  const { document, client } = config;
  if (!isDeepStrictEqual(changes, agreed.changes))
    throw new ConfigError(`the servers in ${document.label} have changed meanwhile, so it was left alone. Try again`);
  const backup = labelOf(save(document, text, machine.env), machine);
  return [`Changed ${document.label}. Restart ${client.name} to use it.`, `  Backup: ${backup}`];
}
