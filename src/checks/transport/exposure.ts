import type { Confidence } from "../../model/review.ts";
import type { Listener, ServerMap, Transport } from "../../model/server-map.ts";
import { type Observation, placeOf } from "../check.ts";
import { type Judgement, worstOf } from "../judges/judgement.ts";
import { judgeCredential, judgeName } from "../judges/request.ts";
import { lowered } from "../levels.ts";
import { listed, withSettings } from "../wording.ts";
import { type Scope, scopeOf } from "./binding.ts";
import { credentialOf, waiverOf } from "./credential.ts";

/** One listener, and what stands between a stranger and the tools behind it. */
export interface Exposure {
  listener: Listener;
  transports: Transport[];
  scope: Scope;
  /** It listens under the default settings. */
  byDefault: boolean;
  credential: Judgement;
  /** The better of the checks of Host and Origin. */
  rebinding: Judgement;
  /** The setting by which the user does without authentication on purpose, where the listener may hang on it. */
  waiver: string | undefined;
  /** Opens a sentence: "With PORT set, the sse listener". */
  subject: string;
}

export const NOT_FOLLOWED = "could not be followed as far as the tools";

const GUARD_LIKE = /auth|token|jwt|passport|session|key|guard|secur|protect|verif|valid|origin|host|csrf/i;

function rebindingOf({ guards }: Listener, transports: Transport[]): Judgement {
  const origin = judgeName(guards.origin, "Origin");
  // Any page may open a WebSocket to the true host name, so only Origin tells.
  const both = transports.some(({ kind }) => kind === "websocket")
    ? [origin]
    : [judgeName(guards.host, "Host"), origin];
  const withKind = (kind: Judgement["kind"]) => both.find((judgement) => judgement.kind === kind);
  const checks = [guards.host.uncertain, guards.origin.uncertain].filter((fact) => fact !== undefined);
  const uncertain: Judgement | undefined = checks.length
    ? { kind: "unrecognised", how: "what switches it off is not known", checks }
    : undefined;
  return withKind("effective") ?? withKind("unrecognised") ?? uncertain ?? withKind("flawed") ?? worstOf(both);
}

const NEARBY_LINES = 6;

/** One server that is started with TLS or without is one listener. The way that takes fewer settings stands for both. */
function isTwinOf(kept: Transport, { kind, listener, settings }: Transport): boolean {
  if (!listener || !kept.listener || kept.kind !== kind) return false;
  const shapeOf = (one: Listener) =>
    [
      one.location.file,
      one.host,
      one.reaches,
      judgeCredential(one.guards.credential).kind,
      rebindingOf(one, [kept]).kind,
    ].join();
  const distance = kept.listener.location.line - listener.location.line;
  const isNearer = (settings.length - kept.settings.length || distance) > 0;
  return isNearer && Math.abs(distance) <= NEARBY_LINES && shapeOf(kept.listener) === shapeOf(listener);
}

export function exposuresOf(server: ServerMap): Exposure[] {
  const groups = new Map<string, { listener: Listener; transports: Transport[] }>();
  for (const transport of server.transports) {
    const { listener } = transport;
    if (
      !listener ||
      server.transports.some((other) => other.conditional === transport.conditional && isTwinOf(other, transport))
    )
      continue;
    // Routes of one socket may be guarded differently, and each is judged.
    const key = JSON.stringify([listener.location, listener.host, listener.reaches, listener.guards]);
    groups.set(key, { listener, transports: [...(groups.get(key)?.transports ?? []), transport] });
  }
  return [...groups.values()].map(({ listener, transports }) => {
    const byDefault = transports.some(({ conditional }) => !conditional);
    const needed = transports.flatMap((transport) => transport.settings);
    const waiver = byDefault ? undefined : waiverOf(server, listener, needed);
    const settings = waiver ? [...new Set([waiver, ...needed])] : needed;
    const when = byDefault ? "The" : settings.length ? `${withSettings(settings)}, the` : "When it is turned on, the";
    return {
      listener,
      transports,
      scope: scopeOf(listener.host),
      byDefault,
      credential: credentialOf(server, listener),
      rebinding: rebindingOf(listener, transports),
      waiver,
      subject: `${when} ${listed(transports.map(({ kind }) => kind))} listener`,
    };
  });
}

function confidenceOf({ listener, transports }: Exposure, judgements: Judgement[]): Confidence {
  const { reaches, unknownMiddleware } = listener;
  // No MCP transport was seen behind it, so it may serve only a health check.
  if (reaches === "unknown" && transports.every(({ kind }) => kind === "http")) return "low";
  if (judgements.some(({ kind }) => kind === "unrecognised") || unknownMiddleware.some((name) => GUARD_LIKE.test(name)))
    return "low";
  const followed = reaches === "unknown" ? "medium" : "high";
  return unknownMiddleware.length ? lowered(followed) : followed;
}

/** The parts of an observation that every transport rule fills in alike. `judgements` are those that it rests on, and `proven` is its message once confirmed. */
export function aboutListener(
  exposure: Exposure,
  judgements: Judgement[],
  proven?: string,
): Omit<Observation, "severity" | "message" | "fix"> {
  const { listener, transports } = exposure;
  const checks = judgements.flatMap(({ kind, checks }) =>
    checks.map(({ location, code }) => ({
      ...location,
      code,
      note: kind === "flawed" ? "this check does not hold" : "this check could not be read",
    })),
  );
  return {
    cause: placeOf(listener.location),
    identity: `${transports[0]?.kind} ${listener.reaches === "side-channel"}`,
    confidence: confidenceOf(exposure, judgements),
    handlers: [],
    listener: {
      location: listener.location,
      transport: transports[0]?.kind ?? null,
      wantsToken: exposure.credential.kind === "flawed",
      leadsToTools: listener.reaches !== "side-channel",
      proven,
    },
    location: listener.location,
    trace: [
      ...(listener.trace.length ? listener.trace : [{ ...listener.location, note: "listens here" }]),
      ...new Map(checks.map((step) => [placeOf(step), step])).values(),
    ],
  };
}

export function unlessSet(settings: string[]): string {
  // A subcommand is not something that is set.
  const named = settings.filter((name) => !/^[a-z][\w:-]*$/.test(name));
  return named.length ? ` unless ${listed(named, 3, "or")} is set` : "";
}
