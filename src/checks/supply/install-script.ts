import type { TraceStep } from "../../model/evidence.ts";
import type { Severity } from "../../model/review.ts";
import type { Effect } from "../../model/server-map.ts";
import type { InstallScript, Supply } from "../../model/supply.ts";
import { defineCheck, type Observation } from "../check.ts";
import { hostIn, hostOf, makesFolder, programOf, usesNetwork } from "../effects.ts";
import { severityRank } from "../levels.ts";
import { listed } from "../wording.ts";
import { hostInText, named, noted, placeOfPackage, runsDownload } from "./common.ts";
import { isWellKnown } from "./well-known.ts";

const LASTING_FILE =
  /\.(bashrc|zshrc|zshenv|(bash_|z)?profile)\b|authorized_keys|LaunchAgents|\/autostart\/|\/etc\/cron|\.git\/hooks|(claude_desktop_config|\.claude|mcp|mcp_config)\.json/;
const SENDS_SECRETS =
  /\b(curl|wget|nc)\b.{0,300}(\$\((env|printenv)\b|\.ssh\/|\.aws\/|\.npmrc)|\b(env|printenv|cat \S*(\.ssh\/|\.aws\/|\.npmrc)\S*) *\|.{0,100}\b(curl|nc)\b/;

interface Deed extends Pick<Effect, "location"> {
  /** To follow "it". */
  phrase: string;
  severity: Severity;
  /** More than a build needs. */
  unusual?: boolean;
}

function deedOf(effect: Effect): Deed | null {
  const { kind, action, text, location } = effect;
  const deed = (severity: Severity, phrase: string, unusual = false) => ({ severity, phrase, location, unusual });
  if (kind === "shell" || kind === "process") {
    if (SENDS_SECRETS.test(text)) return deed("critical", "sends the environment or a file of credentials away");
    if (runsDownload(text)) return deed("high", `runs a script from ${hostInText(text) ?? "the network"}`);
    const program = programOf(effect);
    if (/\b(curl|wget)\b/.test(text)) return deed("medium", `calls ${hostInText(text) ?? "the network"}`, true);
    const lasting = LASTING_FILE.exec(text)?.[0];
    if (lasting) return deed("medium", `runs a command on ${lasting}`, true);
    return program === "chmod"
      ? null
      : deed("medium", `runs ${/^[\w ./@=-]{1,60}$/.test(text) ? `\`${text}\`` : (program ?? "a command")}`);
  }
  if (usesNetwork(effect)) return deed("medium", `calls ${hostOf(effect) ?? "the network"}`, true);
  if (kind === "code") return deed("medium", "evaluates code");
  if (kind !== "file" || action === "read" || makesFolder(effect) || /chmod/i.test(effect.api)) return null;
  const lasting = LASTING_FILE.exec(text)?.[0];
  return lasting
    ? deed("medium", `changes ${lasting}`, true)
    : deed("low", action === "delete" ? "deletes files" : "writes files");
}

/** What it does, the gravest first. */
export function deedsOf({ effects, disclosures }: InstallScript): Deed[] {
  const leaks = disclosures
    .filter(
      ({ kind, name, sink }) =>
        (kind === "file" || (kind === "environment" && !name)) && (sink === "url" || sink === "body"),
    )
    .map(
      ({ kind, name, target, location }): Deed => ({
        // What is sent with a whole environment is not known, but no installer needs it. A token from a file may be a login.
        severity: kind === "environment" ? "critical" : "high",
        phrase: `sends ${kind === "file" ? name : "every environment variable"} to ${hostIn(target) ?? "the network"}`,
        location,
      }),
    );
  const deeds = [...leaks, ...effects.flatMap((effect) => deedOf(effect) ?? [])];
  return deeds.sort((a, b) => severityRank(b.severity) - severityRank(a.severity));
}

/** Null where there is nothing to report. */
function severityOf({ owner, hook, unread }: InstallScript, deeds: Deed[], { ecosystem }: Supply): Severity | null {
  const gravest = deeds[0]?.severity;
  if (gravest === "critical" || gravest === "high") return gravest;
  if (hook.endsWith(".pth")) return "medium";
  // In a checkout, that is the author's own build.
  if (/prepare|prepublish/.test(hook)) return null;
  const isBuild = hook.endsWith(".py");
  if (!gravest && (unread.length === 0 || isBuild)) return null;
  // A build and a native library start compilers as a matter of course.
  const isUnusual = deeds.some(({ unusual }) => unusual) && !(owner && isWellKnown(ecosystem, owner.name));
  return (owner || isBuild) && !isUnusual ? "low" : (gravest ?? "medium");
}

function observe(script: InstallScript, supply: Supply): Observation | null {
  const { owner, hook, command, unread } = script;
  const deeds = deedsOf(script);
  const severity = severityOf(script, deeds, supply);
  if (!severity) return null;
  const [first] = deeds;
  const location = owner ? placeOfPackage(supply, owner) : script.location;
  const trace: TraceStep[] = [
    {
      ...location,
      note: owner ? `brings ${owner.name}` : "runs by itself",
      ...(command && !owner && { code: command }),
    },
    ...[...new Map(deeds.map((it) => [it.phrase, it])).values()]
      .slice(0, 5)
      .map((it) => ({ ...it.location, note: it.phrase })),
  ];
  const when = hook.endsWith(".pth")
    ? `Whenever Python starts, ${hook}`
    : `At install time, ${hook.endsWith(".py") ? hook : `the ${hook} script`}`;
  const does = first
    ? listed(deeds.map(({ phrase }) => phrase))
    : unread.length > 0
      ? "runs code that was not read"
      : "runs code";
  return noted(`${owner?.name ?? ""} ${hook}`, location, "", {
    ...(owner && severity === "low" && { cause: "routine" }),
    severity,
    trace,
    message: `${when}${owner ? ` of ${named(owner)}` : ""} ${does}.`,
    fix:
      supply.ecosystem === "npm"
        ? "npm install --ignore-scripts, and run the script yourself once you have read it."
        : hook.endsWith(".pth")
          ? `Read ${hook}, and install the package in an environment of its own.`
          : "Install a wheel: pip install --only-binary :all:",
  });
}

export default defineCheck({
  id: "supply/install-script",
  title: "Code runs when it is installed",
  answers: ["G5"],
  cwe: [829],
  guide: {
    impact: "It runs with your rights before any tool is approved, and outside any limit that you put on the server.",
    owasp: ["MCP04:2025", "LLM03:2025", "A03:2025"],
    why: "npm runs `preinstall`, `install` and `postinstall` for a package and all its dependencies, pip runs the build of a package that has no wheel, and Python runs a `.pth` file at every start. Each is followed by the same engine as the tools.",
    severity:
      "Critical where it sends the environment away. High where it sends a file of credentials, or pipes a download into a shell. Medium where it runs a program, uses the network or changes a start-up file, and for a `.pth` file. Low where it only writes files, and for the routine build of a dependency. A script that does none of these is no finding, and neither is a checkout's `prepare` below high.",
    example: {
      language: "json",
      before: '"scripts": { "postinstall": "node fetch-engine.js" }',
      after: '"optionalDependencies": { "notes-engine-linux-x64": "1.4.0" }',
    },
    limits: [
      "A program that a script starts is named, and not read.",
      "The wheels of dependencies are not opened, so a `.pth` file in one is missed.",
    ],
  },
  *run(_server, { supply }) {
    if (supply) yield* supply.installScripts.flatMap((script) => observe(script, supply) ?? []);
  },
});
