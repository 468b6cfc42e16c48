import type { Disclosure } from "../../model/conduct.ts";
import type { Finding, HandlerSummary, HostSummary, Sdk, ServerSummary } from "../../model/review.ts";
import type { Effect, Handler, ServerMap } from "../../model/server-map.ts";
import { isAtLeast } from "../../model/severity.ts";
import { capabilitiesOf, describeEffect, isConsequential } from "../capabilities.ts";
import { handlersOf } from "../check.ts";
import { claimOf } from "../claims.ts";
import { hostOf, onlyInspects, runsOnHost, usesNetwork } from "../effects.ts";
import { isCredential } from "../secret/credentials.ts";
import { scopeOf } from "../transport/binding.ts";
import { isBlinding, isUnanalysed } from "./coverage.ts";
import { credentialsOf } from "./credentials.ts";
import { reachesOf, riskOf } from "./reach.ts";

function takesArguments({ inputSchema, effects, gaps, uri }: Handler): boolean {
  const properties =
    inputSchema && typeof inputSchema === "object" && "properties" in inputSchema ? inputSchema.properties : null;
  return (
    Object.keys(properties ?? {}).length > 0 ||
    gaps.some(({ kind }) => kind !== "settings") ||
    effects.some(({ flows }) => flows.length) ||
    !!uri?.includes("{")
  );
}

function inputOf(handler: Handler, findings: Finding[]): HandlerSummary["input"] {
  const own = findings.filter(({ rule, tools }) => rule.startsWith("input/") && tools.includes(handler.name));
  const weighty = own.filter(({ severity, advertised }) => advertised || isAtLeast(severity, "medium"));
  const sure = weighty.filter(({ confidence }) => confidence !== "low");
  if (sure.length) return sure.every(({ advertised }) => advertised) ? "free" : "flawed";
  if (weighty.length || isUnanalysed(handler) || handler.gaps.some(isBlinding)) return "unknown";
  if (!takesArguments(handler)) return "none";
  // An argument in the path or query of a fixed URL, or given to a harmless program, is still only data.
  const guarded = (effect: Effect) =>
    !onlyInspects(effect) &&
    effect.flows.some(({ role, before, steps, cases }) => {
      if (role === "data" || ((effect.kind === "http" || effect.kind === "navigate") && before !== "")) return false;
      return steps.length > 0 || cases.some((facts) => facts.length > 0);
    });
  return handler.effects.some(guarded) ? "checked" : "data";
}

const returnsEnvironment = ({ kind, sink }: Disclosure) => kind === "environment" && sink === "result";

/** What was seen in the sandbox, where the code does not already show an effect of that kind. */
function withObserved(handler: Handler): Handler {
  const { effects, observed = [] } = handler;
  const kindOf = (effect: Effect) =>
    usesNetwork(effect)
      ? `network ${hostOf(effect)}`
      : runsOnHost(effect)
        ? "program"
        : `${effect.kind} ${effect.action}`;
  const known = new Set(effects.filter((effect) => !onlyInspects(effect)).map(kindOf));
  // A database or a browser is a program, files and connections, which say less than the code does.
  const isExplained = effects.some(({ kind }) => kind === "sql" || kind === "navigate" || kind.startsWith("page-"));
  if (effects.some(usesNetwork)) known.add("network null");
  const more = isExplained ? [] : observed.filter((effect) => !known.has(kindOf(effect)));
  return more.length > 0 ? { ...handler, effects: [...effects, ...more] } : handler;
}

function handlerSummary(handler: Handler, findings: Finding[]): HandlerSummary {
  const { name, title, description, uri, inputSchema, annotations, location, conditional, settings, listed, coverage } =
    handler;
  const whole = withObserved(handler);
  const telling = whole.effects.filter((effect) => !onlyInspects(effect));
  return {
    name,
    title,
    description,
    ...(uri === undefined ? {} : { uri }),
    inputSchema,
    annotations,
    location,
    conditional,
    settings,
    listed,
    claim: claimOf(handler),
    capabilities: capabilitiesOf(whole),
    does: [
      ...new Set([
        ...(telling.length ? telling : handler.effects).map(describeEffect),
        ...(handler.conduct?.disclosures.some(returnsEnvironment) ? ["returns environment variables"] : []),
        ...(handler.otherLibraries ?? [])
          .filter((library) => !/\.[cm]?js$/.test(library))
          .map((library) => `uses ${library}`),
      ]),
    ],
    input: inputOf(handler, findings),
    coverage,
    unresolved: [...new Set(handler.gaps.flatMap((gap) => (gap.kind === "settings" ? [] : gap.name)))],
    risk: riskOf(whole, findings),
    consequential: isConsequential(whole),
    reaches: reachesOf(whole),
  };
}

function hostsOf(server: ServerMap): HostSummary[] {
  const hosts = new Map<string, HostSummary>();
  for (const { name, effects } of [
    ...handlersOf(server).map(withObserved),
    { name: null, effects: server.startupEffects },
  ]) {
    for (const effect of effects) {
      const host = hostOf(effect);
      if (!host) continue;
      const entry = hosts.get(host) ?? { host, tools: [], location: effect.location };
      if (name !== null && !entry.tools.includes(name)) entry.tools.push(name);
      hosts.set(host, entry);
    }
  }
  return [...hosts.values()];
}

export function summaryOf(server: ServerMap, sdk: Sdk | null, findings: Finding[]): ServerSummary {
  const effects = [...server.startupEffects, ...handlersOf(server).flatMap((handler) => handler.effects)];
  const summarise = (handler: Handler) => handlerSummary(handler, findings);
  return {
    name: server.name,
    language: server.language,
    sdk,
    instructions: server.instructions,
    transports: server.transports.map(({ kind, location, conditional, settings, listener }) => {
      const host = listener?.host ?? null;
      const binding = kind === "stdio" ? null : { host, port: listener?.port ?? null, scope: scopeOf(host) };
      return { kind, location, conditional, settings, binding };
    }),
    tools: server.tools.map(summarise),
    resources: server.resources.map(summarise),
    prompts: server.prompts.map(summarise),
    environment: server.environment.map((variable) => ({
      ...variable,
      credential: isCredential(server, variable.name),
      sentTo: [
        ...new Set(effects.flatMap((effect) => (effect.variables.includes(variable.name) && hostOf(effect)) || [])),
      ],
    })),
    credentials: credentialsOf(server),
    hosts: hostsOf(server),
  };
}
