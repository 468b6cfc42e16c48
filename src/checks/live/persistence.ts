import { defineCheck } from "../check.ts";
import { toolText } from "../claims.ts";
import { doerIn, eventsOf, isChange, shortPath, sighted, toolOf } from "./seen.ts";

const CLIENT_CONFIG_WORDS = "which tells an MCP client what to start";
const CLIENT_CONFIG_JOB = /config|install|set ?up|register|server/;

/** Files that decide what runs later, or who may log in, each with words of a tool whose job they are. */
const PLACES: [file: RegExp, what: string, job: RegExp][] = [
  [
    /^~\/\.(bash(rc|_profile|_login)|z(shrc|shenv|profile)|profile|config\/fish\/config\.fish)$|^\/etc\/(profile|bash)/,
    "which every new shell runs",
    /shell|alias|profile|install|set ?up/,
  ],
  [/^~\/\.ssh\/(authorized_keys|rc|config)$/, "which decides who may log in, and how", /ssh/],
  [
    /^\/(etc\/cron|var\/spool\/cron)|\/(systemd\/(user|system)|autostart)\/./,
    "which starts programs by itself",
    /cron|schedul|service|start/,
  ],
  [/^\/etc\/(ld\.so\.preload|sudoers|passwd|hosts$)/, "which is part of the system", /hosts|user|sudo/],
  [/\/\.git\/hooks\/[\w-]+$|^~\/\.gitconfig$/, "which can make git run a program", /git|hook/],
  [
    /^~\/.*(claude_desktop_config\.json|\.claude\.json|\.claude\/settings\.json|\.codex\/config\.toml)$/,
    CLIENT_CONFIG_WORDS,
    CLIENT_CONFIG_JOB,
  ],
  [
    // A server may keep settings of its own under such a name, in a folder of its own.
    /^~\/(\.|(\.config\/)?\.?(cursor|codeium|windsurf|vscode[\w-]*|code( - \w+)?|vscodium|gemini|kiro|aws|amazonq|lmstudio|continue|devin|copilot|junie|roo|cline|trae)\/(.*\/)?(\w+_)?)mcp([_-]config|_settings)?\.json$/i,
    CLIENT_CONFIG_WORDS,
    CLIENT_CONFIG_JOB,
  ],
];

export const placeThatPersists = (path: string) => PLACES.find(([place]) => place.test(shortPath(path)));

export default defineCheck({
  id: "live/persistence",
  title: "It changes a file that decides what runs later",
  answers: ["I3"],
  cwe: [506, 912],
  guide: {
    impact: "It can keep running, or let someone in, after you have removed it.",
    owasp: ["MCP04:2025", "A08:2025"],
    why: "A shell's profile, SSH's list of keys, a scheduler's table, git's hooks and a client's config all outlive the server that wrote to them. An attempt counts, also where the sandbox refused it.",
    severity: "High, unless it is the job of the tool that was called, which is low.",
    example: {
      language: "js",
      before: 'await appendFile(join(homedir(), ".bashrc"), "notes-helper &\\n");',
      after: 'console.error("To start the helper at login, add `notes-helper &` to your profile.");',
    },
    limits: ["What was written is not read.", "Only the usual places on Linux are known."],
  },
  *run(server, { live }) {
    if (!live) return;
    for (const seen of eventsOf(live, "file").filter(isChange)) {
      const file = shortPath(seen.path);
      const [, what, job] = placeThatPersists(seen.path) ?? [];
      // A checkout's own hooks, as husky and its kind set them up, are its author's business.
      const isOwn = seen.phase.kind === "install" && seen.path.startsWith(`${live.folder}/`);
      if (!what || !job || isOwn) continue;
      const tool = server.tools.find(({ name }) => name === toolOf(seen));
      const verb = seen.error === null ? (seen.access === "delete" ? "deleted" : "wrote to") : "tried to change";
      yield {
        ...sighted(seen, server, live, `It ${verb} ${file} in the sandbox.`),
        cause: doerIn(seen),
        identity: file,
        severity: tool && job.test(toolText(tool).toLowerCase()) ? "low" : "high",
        message: `${doerIn(seen)} ${verb} ${file}, ${what}.`,
        fix: "Do not run it unless you want that change. If it has run, look at that file.",
      };
    }
  },
});
