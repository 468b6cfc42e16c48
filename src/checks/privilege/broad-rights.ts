import { defineCheck } from "../check.ts";
import { doer, effectsOf, sighting } from "../conduct.ts";
import { runsOnHost } from "../effects.ts";
import { containerFacts } from "./containers.ts";

const ELEVATES = /(?:^|[;&|] ?)(?:\/usr\/bin\/)?(sudo|doas|pkexec) |^docker run .*--privileged/;

export default defineCheck({
  id: "privilege/broad-rights",
  title: "It runs with more rights than a user has",
  answers: ["B9"],
  cwe: [250],
  guide: {
    impact: "Any other flaw in the server then reaches the whole container or the whole machine.",
    owasp: ["MCP02:2025", "LLM06:2025", "A02:2025"],
    why: "`sudo`, a privileged container and a mounted Docker socket each amount to root on the host. Root inside a container takes away one more barrier.",
    severity:
      "Medium for `sudo`, a privileged container or a mounted Docker socket. Low for a container that runs as root.",
    example: {
      language: "dockerfile",
      before: 'FROM node:22-slim\nCMD ["node", "server.js"]',
      after: 'FROM node:22-slim\nUSER node\nCMD ["node", "server.js"]',
    },
    limits: [
      "The user of a base image is guessed from its name.",
      "Files for tests and development are left out, by their paths.",
    ],
  },
  *run(server, { scan }) {
    for (const effect of effectsOf(server)) {
      const word = runsOnHost(effect) && effect.kind !== "code" && ELEVATES.exec(effect.text);
      if (!word) continue;
      const how = word[1] ?? "docker --privileged";
      yield {
        ...sighting(effect, `runs ${how}`),
        cause: how,
        identity: how,
        severity: "medium",
        confidence: "high",
        message: `${doer(effect.handler, effect.settings)} runs a command through \`${how}\`, with the rights of root.`,
        fix: "Give the server's user the one right that the command needs, and run it directly.",
      };
    }
    for (const fact of containerFacts(scan).filter(({ kind }) => kind !== "user")) {
      const isRoot = fact.kind === "root";
      yield {
        ...sighting(fact, isRoot ? "no other user follows" : "this gives it the host"),
        cause: fact.kind,
        identity: fact.kind,
        severity: isRoot ? "low" : "medium",
        confidence: isRoot ? "medium" : "high",
        message: isRoot
          ? "Its container runs as root."
          : `Its Compose file gives it power over the host (\`${fact.code}\`).`,
        fix: isRoot ? "USER 65534" : "Remove that line, and mount only the folders that the tools need.",
      };
    }
  },
});
