// The credentials that a server holds: where each comes from, where it goes, and how to revoke it.
import type { Location } from "../../model/evidence.ts";
import type { CredentialSummary } from "../../model/review.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { disclosuresOf, effectsOf } from "../conduct.ts";
import { hostIn, hostOf } from "../effects.ts";
import { perObject } from "../memo.ts";
import { parametersOf } from "../schema/parameters.ts";
import { isCredential, KEY_FILE } from "../secret/credentials.ts";
import { belongsTo, domainOf, isLocal, issuerOf } from "../secret/issuers.ts";
import { TOKEN_FILE } from "../secret/stored-in-file.ts";
import { spaced } from "../wording.ts";

type Origin = Pick<CredentialSummary, "name" | "source"> & { location: Location; tools?: string[] };

const SECRET_PARAMETER = /\b(password|passphrase|api key|apikey|access token|client secret|private key)$/;

function originsOf(server: ServerMap): Origin[] {
  const disclosures = disclosuresOf(server);
  const files = effectsOf(server).flatMap(({ kind, text, location, handler }): Origin[] => {
    const name = /(\.(ssh|aws|kube|docker)\/)?[^/]*$/.exec(text.slice(-120))?.[0] ?? "";
    const holdsOne = kind === "file" && name !== ".env" && (KEY_FILE.test(name) || TOKEN_FILE.test(name));
    return holdsOne ? [{ name, source: "file", location, tools: handler ? [handler.name] : [] }] : [];
  });
  return [
    ...server.environment
      .filter(({ name }) => isCredential(server, name))
      .map(({ name, location }): Origin => ({ name, location, source: "environment" })),
    ...disclosures.flatMap(({ kind, name, location }): Origin[] =>
      kind === "flag" && isCredential(server, name) ? [{ name, location, source: "flag" }] : [],
    ),
    ...files,
    ...disclosures.flatMap(({ kind, location, handler }): Origin[] =>
      kind === "caller-token"
        ? [{ name: "the caller's token", location, source: "request", tools: handler ? [handler.name] : [] }]
        : [],
    ),
    ...server.tools.flatMap((tool) =>
      parametersOf(tool)
        .filter(({ name }) => SECRET_PARAMETER.test(spaced(name)))
        .map(({ name }): Origin => ({ name, location: tool.location, source: "argument", tools: [tool.name] })),
    ),
  ];
}

function lifetimeOf({ name, source }: Origin): CredentialSummary["lifetime"] {
  if (source === "request" || source === "argument") return "per-request";
  const words = spaced(name);
  if (/\b(session|id|jwt) token$/.test(words)) return "expiring";
  // Whether a token expires is chosen when it is made.
  return source !== "file" && /(key|secret|password|passwd|pass|refresh token|ur[il])$/.test(words)
    ? "long-lived"
    : "unknown";
}

export const credentialsOf = perObject((server: ServerMap): CredentialSummary[] => {
  const origins = originsOf(server);
  const firsts = origins.filter((origin, index) => origins.findIndex(({ name }) => name === origin.name) === index);
  return firsts.map((origin) => {
    const { name, source, location } = origin;
    const uses = disclosuresOf(server).filter((use) =>
      source === "request" ? use.kind === "caller-token" : use.name === name,
    );
    const calls = effectsOf(server).filter(({ variables }) => variables.includes(name));
    const sentTo = [
      ...new Set([...uses.map(({ target }) => hostIn(target)), ...calls.map(hostOf)].filter((host) => host !== null)),
    ];
    const issuer = issuerOf(name);
    const home = sentTo.find((host) => belongsTo(name, host)) ?? (sentTo.length === 1 ? sentTo[0] : undefined);
    const service = issuer?.name ?? (home && !isLocal(home) ? domainOf(home) : null);
    const where = issuer?.revoke ?? (service ? `in your account at ${service}` : "where it was issued");
    const users = [...uses, ...calls].flatMap(({ handler }) => handler?.name ?? []);
    return {
      name,
      source,
      location,
      storage: source === "file" || uses.some(({ sink }) => sink === "file") ? "file" : "memory",
      lifetime: lifetimeOf(origin),
      service,
      sentTo,
      tools: [...new Set([...origins.flatMap((other) => (other.name === name && other.tools) || []), ...users])],
      revoke: `Revoke ${source === "file" ? `what ${name} holds` : name} ${where}.`,
    };
  });
});
