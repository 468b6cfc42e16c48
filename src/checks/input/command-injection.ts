import type { Flow, Handler } from "../../model/server-map.ts";
import { defineCheck } from "../check.ts";
import { offers, parameterOffers, parameterText, toolText } from "../claims.ts";
import { fixFor } from "../fixes.ts";
import { commandLineOf } from "../judges/command-line.ts";
import { ABSENT, EFFECTIVE, flawed, isHarmless, type Judge, waysOf } from "../judges/judgement.ts";
import { anywhere, probingJudge } from "../judges/probing.ts";
import { UNATTENDED_AGENT } from "../judges/programs.ts";
import { lexerFor, shellDanger } from "../judges/shell.ts";
import { lexShell, type ShellLine } from "../judges/shell-lexer.ts";
import { spaced } from "../wording.ts";
import { type Arrival, type Hazard, observeArrivals } from "./arrival.ts";
import { breaksOuterShell, commandWordOf, insideWord, interpreted, outerShellJudge } from "./command-word.ts";

const PLACES = {
  bare: ["unquoted", "`;` or `$(…)` in it runs any command"],
  double: ["inside double quotes", "`$(…)` in it runs any command"],
  single: ["inside single quotes", "a `'` in it ends them and runs any command"],
  heredoc: ["inside a here-document", "a line in it can end that and run any command"],
} as const;

const CMD = "`cmd`";
const CMD_PLACES = {
  ...PLACES,
  bare: ["unquoted", "`&` in it runs any command"],
  double: ["inside double quotes", 'a `"` in it ends them and runs any command'],
} as const;

const PROGRAM_NAME = { probes: anywhere("x"), isLive: () => true };

/** A name that must exist on disk is harder to choose freely. */
function mustExist({ flow }: Arrival): boolean {
  return waysOf(flow.cases).every((facts) => facts.some(({ test, holds }) => test.kind === "exists" && holds));
}

const startsCommand = ({ words, quote }: ShellLine) =>
  quote === "bare" && words.at(-1) === "" && commandLineOf(words.slice(0, -1)).program === null;

const saysShell = (tool: Handler, parameter: string) =>
  parameterOffers(tool, parameter, "command") &&
  /\b(shell|bash|any command|arbitrary)\b/i.test(`${toolText(tool)} ${parameterText(tool, parameter)}`);

/** The same call takes any command from another argument, so this one gains the caller little. */
function isBesideOpenCommand({ handler, effect, flow }: Arrival): boolean {
  const isOpenCommand = ({ parameter, role, storedBy, steps, cases }: Flow) =>
    parameter !== flow.parameter &&
    role === "text" &&
    !storedBy &&
    steps.length === 0 &&
    parameterOffers(handler, parameter, "command") &&
    waysOf(cases).every((facts) => facts.every(({ test }) => test.kind === "empty"));
  return effect.flows.some(
    (other) => isOpenCommand(other) && (startsCommand(lexShell(other.before)) || saysShell(handler, other.parameter)),
  );
}

function shellHazard(arrival: Arrival, line: ShellLine, judge: Judge, shell: string): Hazard {
  const { server, owner, effect, flow } = arrival;
  const { words, quote } = line;
  const { program } = commandLineOf(words.slice(0, -1));
  const whole = startsCommand(line);
  const named = parameterOffers(owner, flow.parameter, "command");
  const isScript =
    whole &&
    (parameterOffers(owner, flow.parameter, "code") || /\bscript\b/i.test(parameterText(owner, flow.parameter)));
  const open = saysShell(owner, flow.parameter) || (whole && offers(owner, flow.parameter, "command")) || isScript;
  // `git <command>` promises one program: still a flaw, but of a tool known to run commands.
  const forwards = quote === "bare" && (named || parameterOffers(owner, flow.parameter, "arguments"));
  const [place, allows] = (shell === CMD ? CMD_PLACES : PLACES)[quote];
  return {
    judge,
    arrives: whole ? `is run by ${shell}` : `reaches ${shell} ${place}`,
    allows: whole ? "the caller can run any command" : allows,
    severity:
      (forwards && !whole) || effect.traits.includes("remote") || isBesideOpenCommand(arrival) ? "high" : "critical",
    advertised: open ? "high" : undefined,
    confidence: mustExist(arrival) ? "medium" : "high",
    fix: fixFor(server, whole ? "program" : "shell", flow.parameter, program ?? undefined),
  };
}

function programHazard({ server, owner, effect, flow }: Arrival, prefix: string): Hazard {
  // As in asking a program for its version: the caller picks among those installed, and cannot tell one what to do.
  const hasFixedWords = effect.kind === "process" && /^\uFFFC( [^\uFFFC]+)$/.test(effect.text);
  const asName = probingJudge(
    flow.steps,
    prefix
      ? { probes: anywhere("/../x"), isLive: (pieces) => pieces.some((value) => value.includes("/../")) }
      : PROGRAM_NAME,
  );
  const judge: Judge = (facts) => {
    if (isHarmless(facts, flow.steps)) return EFFECTIVE;
    const onName = facts.filter(
      ({ test, holds, steps }) =>
        holds && (test.kind === "equals" || test.kind === "member") && steps.at(-1)?.kind === "path-name",
    );
    return onName.length
      ? flawed("only the base name is checked, so a program of that name in any folder runs", onName, {
          limit: "medium",
        })
      : asName(facts);
  };
  return {
    judge,
    arrives: "names the program that is started",
    allows: "the caller can run any program",
    severity: prefix || hasFixedWords ? "high" : "critical",
    advertised: offers(owner, flow.parameter, "command") ? "high" : undefined,
    confidence: prefix || parameterOffers(owner, flow.parameter, "path") ? "medium" : "high",
    fix: fixFor(server, "program", flow.parameter),
  };
}

/** An agent that asks no one before it acts does what its prompt says. */
function agentHazard({ owner, effect, flow }: Arrival): Hazard | null {
  const isPrompt = /\b(prompt|task|instructions?|message|query|question)$/.test(spaced(flow.parameter));
  const option = effect.kind === "process" && isPrompt ? UNATTENDED_AGENT.exec(effect.text)?.[0] : undefined;
  if (!option) return null;
  return {
    judge: (facts) => (isHarmless(facts, flow.steps) ? EFFECTIVE : ABSENT),
    arrives: `is the prompt of an agent that is started with \`${option}\``,
    allows: "the caller can have any command run",
    severity: "high",
    advertised: /\b(agent|commands?|terminal|shell|execut\w+)\b/i.test(toolText(owner)) ? "high" : undefined,
    fix: `Start the agent without \`${option}\`, or only in a sandbox that holds nothing of value.`,
  };
}

function hazardOf(arrival: Arrival): Hazard | null {
  const { server, effect, flow } = arrival;
  if (effect.kind === "shell" && flow.role === "text" && breaksOuterShell(arrival)) {
    const lex = lexerFor(effect);
    return shellHazard(arrival, lex(flow.before), outerShellJudge(arrival), lex === lexShell ? "a shell" : CMD);
  }
  const inner = interpreted(arrival, "shell");
  if (inner) {
    const { interpreter, word } = inner;
    const start = interpreter.name === "adb shell" && word.earlier.at(-1) !== "shell" ? "program " : "";
    const judge = probingJudge(flow.steps, insideWord(word, shellDanger));
    const hazard = shellHazard(
      arrival,
      lexShell(start + word.prefix),
      judge,
      `the shell behind \`${interpreter.name}\``,
    );
    const fix = fixFor(server, "remoteShell", flow.parameter);
    return interpreter.remote ? { ...hazard, severity: "high", fix } : { ...hazard, fix };
  }
  const word = commandWordOf(arrival);
  return word && !word.earlier.length && !word.prefix.includes("=")
    ? programHazard(arrival, word.prefix)
    : agentHazard(arrival);
}

export default defineCheck({
  id: "input/command-injection",
  title: "An argument can run as a command",
  advertisedTitle: "A tool runs any command it is given",
  answers: ["D1"],
  cwe: [78],
  run: (server) => observeArrivals(server, hazardOf),
});
