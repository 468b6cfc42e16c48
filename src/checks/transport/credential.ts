// What a listener's check of credentials is worth, given the rest of the server.
import { type Cases, type Fact, HOLE } from "../../model/evidence.ts";
import type { Listener, ServerMap } from "../../model/server-map.ts";
import { disclosuresOf, practicesOf } from "../conduct.ts";
import { usesNetwork } from "../effects.ts";
import type { Judgement } from "../judges/judgement.ts";
import { judgeCredential } from "../judges/request.ts";
import { namesCredential } from "../secrets.ts";

/** The tools call a service with the caller's token, or at least with none of the server's own. */
function mayPassTokenOn(server: ServerMap): boolean {
  if (disclosuresOf(server).some(({ kind, sink }) => kind === "caller-token" && /^(header|body|url)$/.test(sink)))
    return true;
  const requests = server.tools.flatMap(({ effects }) => effects).filter(usesNetwork);
  const usesClient = server.tools.some(({ gaps }) => gaps.some(({ kind }) => kind === "dependency"));
  const hasOwnKey = requests.some(({ variables }) => variables.some(namesCredential));
  return (requests.length > 0 || usesClient) && (!hasOwnKey || practicesOf(server, "token-for-tools").length > 0);
}

/** On every way in the token is compared with a secret, and on some the two have to agree. */
function isAlwaysCompared(cases: Cases): boolean {
  const compares = ({ test }: Fact) => test.kind === "equals" && test.operand.text.includes(HOLE);
  return cases.every((facts) => facts.some(compares)) && cases.flat().some((fact) => compares(fact) && fact.holds);
}

/** A token that is only demanded counts for something where a service behind the tools can verify it. */
export function credentialOf(server: ServerMap, { guards }: Listener): Judgement {
  const judgement = judgeCredential(guards.credential);
  if (judgement.kind === "flawed" && isAlwaysCompared(guards.credential.cases))
    return {
      kind: "unrecognised",
      how: "what follows from comparing the token is not known",
      checks: judgement.checks,
    };
  return judgement.kind === "flawed" && !mayPassTokenOn(server) ? { ...judgement, limit: undefined } : judgement;
}

const WAIVES_AUTH =
  /(allow|accept)[_-](un(auth|safe)\w*|anonymous|no[_-]?auth)|(no|disable|skip|without)[_-]?auth(entication)?$|auth[_-]disabled$/i;

/** Where start-up was followed only roughly, the listener that was judged may be the one that such a setting allows. */
export function waiverOf(server: ServerMap, { unknownMiddleware }: Listener, settings: string[]): string | undefined {
  const unsure = unknownMiddleware.length > 0 ? server.environment.map(({ name }) => name) : [];
  return [...settings, ...unsure].find((name) => WAIVES_AUTH.test(name));
}
