import type { ServerMap } from "../../model/server-map.ts";
import { defineCheck, handlersOf, type Observation } from "../check.ts";
import { offers, parameterOffers, parameterText, toolOffers } from "../claims.ts";
import { runsOnHost } from "../effects.ts";
import { fixFor } from "../fixes.ts";
import { codeDanger } from "../judges/code.ts";
import { ABSENT, EFFECTIVE, isHarmless, unlessUnrecognised } from "../judges/judgement.ts";
import { anywhere, leading, probingJudge } from "../judges/probing.ts";
import { spaced } from "../wording.ts";
import { type Arrival, type Hazard, observeArrivals } from "./arrival.ts";
import { breaksOuterShell, insideWord, interpreted } from "./command-word.ts";

function environmentHazard({ owner, flow }: Arrival): Hazard {
  const variable = /^\w+(?==)/.exec(flow.before)?.[0];
  const names = { probes: leading("NODE_OPTIONS", "LD_PRELOAD", "BASH_ENV"), isLive: () => !flow.before };
  const isOffered = /\benv(ironment)?\b/i.test(`${spaced(flow.parameter)} ${parameterText(owner, flow.parameter)}`);
  return {
    judge: probingJudge(flow.steps, variable ? { probes: anywhere(" --x=x", "/x"), isLive: () => true } : names),
    arrives: variable ? `is put into \`${variable}\` for a program` : "names an environment variable of a program",
    allows: `${variable ? "it" : "one such as `NODE_OPTIONS` or `LD_PRELOAD`"} can make the program load other code`,
    severity: "high",
    advertised: isOffered ? "medium" : undefined,
    confidence: "medium",
    fix: "Copy only variables from a fixed list of harmless names into the program's environment.",
  };
}

/** A name brings no code of its own. Below a fixed package it picks only among that package's modules. */
function moduleHazard({ handler, owner, effect, flow }: Arrival): Hazard {
  const isInPackage = /^[\w.]*\./.test(flow.before);
  // Input that then goes into a function which is not known is what `os.system` needs.
  const isCalled = handler.gaps.some(({ kind }) => kind === "own-code");
  return {
    judge: probingJudge(flow.steps, { probes: anywhere("os"), isLive: () => true }),
    arrives: `names a module that \`${effect.api}\` loads`,
    allows: isInPackage ? "any module of that package can be loaded" : "any installed module can be loaded and run",
    severity: isInPackage ? "low" : isCalled ? "critical" : "high",
    advertised: !isInPackage && /\b(module|package|library|plugin)\b/.test(spaced(owner.name)) ? "medium" : undefined,
    fix: "Look the name up in a fixed table of the modules that may be loaded.",
  };
}

function hazardOf(arrival: Arrival): Hazard | null {
  const { server, owner, effect, flow } = arrival;
  const { parameter, steps } = flow;
  if (effect.traits.includes("environment")) return environmentHazard(arrival);
  if (effect.traits.includes("module-name")) return moduleHazard(arrival);
  if (effect.kind === "deserialize") {
    return {
      judge: (facts) => (isHarmless(facts, steps) ? EFFECTIVE : unlessUnrecognised(ABSENT, facts, steps)),
      arrives: `is deserialised by \`${effect.api}\``,
      allows: "a crafted value can run code",
      severity: "high",
      fix: fixFor(server, "deserialize", parameter),
    };
  }

  const inner = interpreted(arrival, "code");
  const direct = (effect.kind === "code" || effect.kind === "page-code") && flow.role === "text";
  if (!direct && (!inner || breaksOuterShell(arrival))) return null;
  const whole = (inner?.word.prefix ?? flow.before).trim() === "";
  const open = whole ? offers(owner, parameter, "code") : parameterOffers(owner, parameter, "code");
  const judge = probingJudge(steps, inner ? insideWord(inner.word, codeDanger) : codeDanger(flow.before));
  const fix = fixFor(server, "code", parameter);
  if (effect.kind === "page-code") {
    const allows = "the caller can act as that page, though not on the host";
    return {
      judge,
      fix,
      arrives: "runs as code in a browser page",
      allows,
      severity: "medium",
      advertised: open ? "low" : undefined,
    };
  }
  return {
    judge,
    fix,
    arrives: `${whole ? "is run as code" : "is written into code that is run"} by \`${inner?.interpreter.name ?? effect.api}\``,
    allows: "the caller can run any code",
    severity: inner?.interpreter.remote ? "high" : "critical",
    advertised: open ? "high" : undefined,
  };
}

/** A tool that says it runs code often saves it first, so that no argument reaches the command itself. */
function* savedAndRun(server: ServerMap): Iterable<Observation> {
  for (const handler of handlersOf(server).filter((candidate) => toolOffers(candidate, "code"))) {
    for (const [index, effect] of handler.effects.entries()) {
      if (effect.kind !== "file" && !runsOnHost(effect)) continue;
      const flow = effect.flows.find(
        ({ role, parameter }) => role === "data" && parameterOffers(handler, parameter, "code"),
      );
      const run = flow && handler.effects.slice(index).find(runsOnHost);
      if (!run) continue;
      const message = `\`${flow.parameter}\` of ${handler.name} is handed to a program by design, so the caller can run any code.`;
      yield {
        cause: "advertised",
        identity: handler.name,
        severity: "high",
        confidence: "medium",
        advertised: true,
        handlers: [handler],
        parameter: flow.parameter,
        location: run.location,
        trace: [...flow.trace, { ...run.location, note: run.api }],
        message,
        arrival: { effect, flow, flaw: null, settings: [], proven: message },
        fix: "Run the server in a sandbox that holds nothing of value, or turn this tool off.",
      };
    }
  }
}

export default defineCheck({
  id: "input/code-injection",
  title: "An argument can run as code",
  advertisedTitle: "A tool runs any code it is given",
  answers: ["D5"],
  cwe: [94],
  run: (server) => [...observeArrivals(server, hazardOf), ...savedAndRun(server)],
});
