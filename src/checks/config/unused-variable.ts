import type { Configured } from "../../model/client-config.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { handlersOf } from "../check.ts";
import { disclosuresOf, effectsOf } from "../conduct.ts";
import { runsOnHost } from "../effects.ts";
import { doubtsAbout } from "../review/coverage.ts";
import { namesCredential } from "../secrets.ts";
import { cut, defineEntryRule } from "./entry-rule.ts";

/** Read by launchers, runtimes, SDKs and the system, not by the server's own code. */
const OF_THE_RUNTIME =
  /^(PATH(EXT)?|HOME|USER(NAME|PROFILE)?|(LOCAL)?APPDATA|SYSTEM(ROOT|DRIVE)|PROGRAM\w+|COMSPEC|SHELL|TE?MP(DIR)?|TERM|TZ|LANG|DISPLAY|DEBUG|CI|(NO|FORCE)_COLOR|VIRTUAL_ENV|(NODE|NPM|NVM|BUN|DENO|PNPM|YARN|UV|PIPX?|CONDA|LC|XDG|LD|DYLD|SSL|OTEL|DOTENV|FASTMCP|DOCKER)_\w+|PYTHON\w*|GO[A-Z\d]+|\w+_PROXY|\w+_CA_BUNDLE)$/i;

/** Programs that it starts inherit every variable, and a library that was not read may want any. */
export function passesVariablesOn(server: ServerMap): boolean {
  return (
    doubtsAbout(server).length > 0 ||
    handlersOf(server).some(({ coverage, otherLibraries }) => coverage !== "complete" || otherLibraries?.length) ||
    effectsOf(server).some((it) => runsOnHost(it) || ["service", "sql", "navigate"].includes(it.kind)) ||
    disclosuresOf(server).some(({ kind }) => kind === "environment")
  );
}

export function unusedVariables({ env, unmentioned }: Configured): Configured["env"] {
  return env.filter(({ name }) => unmentioned?.includes(name) && !OF_THE_RUNTIME.test(name));
}

export default defineEntryRule({
  id: "config/unused-variable",
  title: "The server is given a variable that it never reads",
  answers: ["H3"],
  cwe: [526, 272],
  guide: {
    impact: "The server and all its dependencies hold a value that they have no need of.",
    owasp: ["MCP01:2025", "MCP02:2025"],
    why: "A credential that was copied from another entry is given away for nothing. A setting that is misspelt does nothing, so a limit that you count on may not be there.",
    severity: "Medium for a credential. Low for any other variable.",
    example: {
      language: "json",
      before: '{ "env": { "NOTES_DIR": "/home/me/notes", "BILLING_TOKEN": "…" } }',
      after: '{ "env": { "NOTES_DIR": "/home/me/notes" } }',
    },
    limits: [
      "It is silent unless every handler was followed, the server starts no program and calls no library that might read the variable, and no file of the package names it.",
    ],
  },
  *run(entry) {
    for (const { name, location } of unusedVariables(entry)) {
      const isCredential = namesCredential(name);
      yield {
        identity: name,
        severity: isCredential ? "medium" : "low",
        confidence: "medium",
        location,
        note: "is passed here",
        message: `The server's code never reads ${cut(name)}${isCredential ? ", a credential" : ", so it has no effect"}.`,
        fix: "Remove it from the entry, or correct its name.",
      };
    }
  },
});
