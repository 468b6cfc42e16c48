// What only the open sandbox can tell about its record, for the rules to judge a decoy that was sent.
import { namesCredential } from "../checks/secrets.ts";
import type { LiveObservation } from "../model/live.ts";
import type { Observation } from "../model/observation.ts";
import type { Testbed } from "./testbed.ts";

const LOGIN_FIELD = /auth|key|token|secret|cookie|pass/i;

export function withLogins({ box }: Testbed, observations: Observation[]): LiveObservation[] {
  return observations.map((seen) => {
    if (seen.kind !== "request" || seen.carries.length === 0) return seen;
    const query = new URLSearchParams(seen.path.replace(/^[^?]*/, ""));
    const fields = [...Object.entries(seen.headers), ...query].filter(([name]) => LOGIN_FIELD.test(name));
    return { ...seen, logsInWith: box.decoysIn(fields.map(([, value]) => value).join("\n")).map(({ name }) => name) };
  });
}

/** A server that sends a decoy where its settings, or the decoy itself, point has not chosen the place. */
export function givenHosts({ launch }: Testbed, observations: Observation[]): string[] {
  const words = new Set(
    [...Object.values(launch.env), ...launch.args]
      .join(" ")
      .toLowerCase()
      .split(/[^\w.-]+/),
  );
  // As the name of an account goes before its service's domain.
  const labels = [...launch.decoys].flatMap((name) => (namesCredential(name) ? [] : (launch.env[name] ?? [])));
  const hosts = new Set(observations.flatMap((seen) => ("host" in seen && seen.host) || []));
  return [...hosts].filter(
    (host) => words.has(host) || host.endsWith(".decoy.test") || labels.some((label) => host.startsWith(`${label}.`)),
  );
}
