import { HOLE } from "../../model/evidence.ts";
import type { Severity } from "../../model/review.ts";
import type { Effect } from "../../model/server-map.ts";
import { defineCheck, handlersOf } from "../check.ts";
import { doer, sighting } from "../conduct.ts";
import { hostOf, makesFolder, onlyInspects } from "../effects.ts";
import { hostInText, runsDownload } from "./common.ts";

const INSTALLS =
  /(?:^|[\s;&|/])(?:(?:npm|pnpm|yarn|bun)(?:\.cmd)? +(?:i|install|add|update|upgrade|global add)|pip[x\d.]* +(?:install|upgrade)|uv +(?:tool +(?:install|upgrade)|add)|go +install) +([^;&|]{1,300})/;
const FETCHES_AND_RUNS = /(?:^|[\s;&|])(?:npx|bunx|uvx|pnpm dlx|pipx run|go run)(?:\.cmd)? +(?:-\S+ +)*(\S+@latest)\b/;
const EVALUATES = /(^|\.)(eval|exec|Function|Script|runIn\w+|compileFunction)$/;

interface Load {
  severity: Severity;
  /** To follow the name of who does it. */
  phrase: string;
  isGuess?: boolean;
}

/** The request that came before the writing of the file that this command starts. */
function downloadedTo(command: string, earlier: Effect[]): Effect | undefined {
  const started = command.replace(/^(node|python[\d.]*|(ba)?sh) +/, "").replace(/^["']/, "");
  const isStarted = (file: string) =>
    /\w{3}/.test(file) && started.startsWith(file) && /^(["' ]|$)/.test(started.slice(file.length));
  const written = earlier.findIndex(
    (it) =>
      it.kind === "file" && it.action === "write" && !makesFolder(it) && !/chmod/i.test(it.api) && isStarted(it.text),
  );
  return earlier.slice(0, Math.max(0, written)).findLast((it) => it.kind === "http" && it.flows.length === 0);
}

/** `earlier` are the effects before it, in order. */
function loadOf(effect: Effect, earlier: Effect[], ownName: string | undefined, atStart: boolean): Load | null {
  const { kind, text, api, flows } = effect;
  // What the caller chooses is a matter for the rules on input.
  if (flows.some(({ role }) => role !== "data" && role !== "directory")) return null;
  const origin = downloadedTo(text, earlier);
  if (origin)
    return {
      severity: "medium",
      phrase: `runs a file that it wrote after a request to ${hostOf(origin) ?? "the network"}`,
      isGuess: true,
    };
  if (kind === "code") {
    if (/^https?:\/\//.test(text))
      return { severity: "high", phrase: `loads code from ${hostInText(text) ?? "the network"}` };
    const source = earlier.findLast(
      (it) => it.kind === "http" || (it.kind === "file" && it.action === "read" && !onlyInspects(it)),
    );
    const isAnswer =
      text.trim() === HOLE && EVALUATES.test(api) && source?.kind === "http" && source.flows.length === 0;
    return isAnswer
      ? {
          severity: "high",
          phrase: `evaluates code after a request to ${hostOf(source) ?? "the network"}`,
          isGuess: true,
        }
      : null;
  }
  if (kind !== "shell" && kind !== "process") return null;
  if (runsDownload(text))
    return { severity: atStart ? "high" : "medium", phrase: `runs a script from ${hostInText(text) ?? "the network"}` };
  const packages =
    INSTALLS.exec(text)?.[1]
      ?.split(" ")
      .filter((word) => word && !word.startsWith("-")) ?? [];
  if (ownName && packages.some((word) => word.replace(/(?!^)[@=<>[].*/, "") === ownName))
    return { severity: "medium", phrase: "installs another version of itself" };
  if (!atStart) return null;
  if (/^git (-C \S+ )?pull\b/.test(text)) return { severity: "medium", phrase: "pulls new code with git" };
  const latest = FETCHES_AND_RUNS.exec(text)?.[1];
  if (latest) return { severity: "medium", phrase: `fetches and runs ${latest.slice(0, 100)}` };
  return packages.length > 0 ? { severity: "low", phrase: "installs packages" } : null;
}

export default defineCheck({
  id: "supply/remote-code",
  title: "It fetches code and runs it",
  answers: ["G9"],
  cwe: [494],
  guide: {
    impact: "Whoever controls that address decides what runs, whichever version you have reviewed and pinned.",
    owasp: ["MCP04:2025", "LLM03:2025", "A08:2025"],
    why: "A server that updates itself, or runs what it downloads, is a different program each time that it starts.",
    severity:
      "High where it evaluates what it downloads, or pipes a download into a shell as it starts. Medium where a tool does the latter, and where it runs a file that it has downloaded, updates itself or starts the latest version of a package. Low where it installs other packages as it starts, or does any of this only on request.",
    example: {
      language: "js",
      before: 'execSync("npm install -g notes-mcp@latest");',
      after: 'console.error("A newer notes-mcp is available.");',
    },
    limits: [
      "That code came from a request is inferred from their order.",
      "A download that is unpacked or renamed before it runs is missed.",
    ],
  },
  *run(server, { supply }) {
    const runs = [
      { handler: undefined, effects: server.startupEffects },
      ...handlersOf(server).map((handler) => ({ handler, effects: handler.effects })),
    ];
    for (const { handler, effects } of runs) {
      for (const [index, effect] of effects.entries()) {
        if (effect.kind !== "code" && effect.kind !== "shell" && effect.kind !== "process") continue;
        const load = loadOf(effect, effects.slice(0, index), supply?.name, !handler);
        if (!load) continue;
        // An `update` command, or a tool that is named for it, does what the user has asked for.
        const isAskedFor = effect.settings.length > 0 || /install|update|upgrade|setup/i.test(handler?.name ?? "");
        yield {
          ...sighting({ ...effect, handler }, load.phrase),
          identity: load.phrase,
          severity: isAskedFor && effect.kind !== "code" ? "low" : load.severity,
          confidence: load.isGuess ? "medium" : "high",
          message: `${doer(handler, effect.settings)} ${load.phrase}${handler ? "" : " as it starts"}.`,
          fix: "Ship the code in the package, and leave updates to the user.",
        };
      }
    }
  },
});
