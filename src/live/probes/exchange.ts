import { maskSecrets } from "../../checks/secrets.ts";
import type { Exchange } from "../../model/confirmation.ts";
import { PROBE_LIMITS } from "./limits.ts";

/** Masked before it is cut, as half a secret is not recognised. `proof` stays in view. */
function shortened(text: string, proof = ""): string {
  const most = PROBE_LIMITS.shownCharacters;
  const near = Math.max(0, text.indexOf(proof) - 4 * most);
  const masked = maskSecrets(text.slice(near, near + 8 * most));
  const at = masked.indexOf(proof);
  const start = at + proof.length > most ? at - most / 2 : 0;
  const isCut = start + most < masked.length || near + 8 * most < text.length;
  return `${near + start > 0 ? "…" : ""}${masked.slice(start, start + most)}${isCut ? "…" : ""}`;
}

export const exchangeOf = (request: string, response: string, proof?: string): Exchange => ({
  request: shortened(request),
  response: shortened(response, proof),
});
