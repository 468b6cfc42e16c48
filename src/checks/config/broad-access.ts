import type { Configured, Container } from "../../model/client-config.ts";
import type { Severity } from "../../model/review.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { askPerson, failOn, notChecked, pass } from "../answers/answer.ts";
import { spaced } from "../wording.ts";
import { cut, defineEntryRule, placeOfWord, type Sighting } from "./entry-rule.ts";
import { breadthOf } from "./folders.ts";

const NAMES_FOLDER = /\b(allow\w*|roots?|dirs?|director(y|ies)|folders?|paths?|workspaces?|vault|repo\w*)\b/;
/** These say where something is, or what is refused. They grant nothing. */
const GRANTS_NOTHING =
  /^(path|home|node path|python ?path)$|\b(url|uri|http|sse|api|route|endpoint|prefix|separator|delimiter|cookie|deny|denied|block\w*|exclude\w*|ignore\w*|xdg|cache|log|tmp|temp|config|cwd|ssh|key)\b|^(base|mount|mcp) path$/;

const OPTIONS: [option: RegExp, Severity, gives: string][] = [
  [/^(privileged|use-api-socket)=true$/, "high", "all the rights of root on the host"],
  [
    /^cap-add=(cap_)?(all|sys_(admin|module|ptrace|rawio)|dac_read_search)$/i,
    "high",
    "a right that lets it leave the container",
  ],
  [/^(pid|ipc|userns)=host$/, "medium", "a way to the host's other processes"],
  [/^security-opt=(seccomp|apparmor)[=:]unconfined$/, "medium", "system calls that a container is denied"],
  [/^device=\/dev\/(sd|nvme|vd|mem|disk)/, "high", "the host's disk or memory"],
  [/^network=host$/, "medium", "the host's network, and so every service on its loopback"],
  [
    /^publish=(0\.0\.0\.0:)?[\d-]+(:[\d-]+)?(\/\w+)?$|^publish-all=true$/,
    "medium",
    "a port that the whole network can reach",
  ],
];

const powerOf = ({ name, value }: Container["options"][number]) =>
  OPTIONS.find(([option]) => option.test(`${name}=${value.text}`));

/** A setting may list several folders. */
const foldersIn = (text: string) =>
  [text, ...text.split(/[,;"[\]]|(?<!^[a-z]|env|file):(?!\/\/)/i)].filter(() => !/^(?!file)\w+:\/\//.test(text));

export function broadFolder(name: string, text: string) {
  const words = spaced(name);
  return GRANTS_NOTHING.test(words) ? undefined : foldersIn(text).flatMap((it) => breadthOf(it) ?? [])[0];
}

function* foldersOf(entry: Configured, server: ServerMap): Generator<Sighting> {
  const { line } = entry;
  // In a container these are the container's own paths.
  if (!line || line.container || line.code.kind === "remote") return;
  const inArguments = line.args.map((word, index) => {
    const [, flag, attached] = /^(--?[\w-]+)=(.*)$/s.exec(word.text) ?? [];
    const before = line.args[index - 1]?.text ?? "";
    const name = flag ?? (before.startsWith("-") ? before : "");
    return { name, text: attached ?? word.text, location: placeOfWord(entry, word) };
  });
  const inVariables = entry.env.filter(
    ({ name }) => NAMES_FOLDER.test(spaced(name)) && !entry.unmentioned?.includes(name),
  );
  const followed = server.tools.length > 0 && server.tools.every(({ coverage }) => coverage === "complete");
  const hasUse =
    !followed || server.tools.some(({ effects, otherLibraries }) => effects.length || otherLibraries?.length);
  for (const { name, text, location } of [...inArguments, ...inVariables]) {
    const breadth = broadFolder(name, text);
    if (!breadth) continue;
    yield {
      identity: `folder ${breadth.what}`,
      severity: breadth.isGrave && hasUse ? "high" : "medium",
      location,
      note: "is given here",
      code: text,
      message: `The server is given ${breadth.what} (${cut(text)}).`,
      fix: "Name only the folders that you want the model to work in.",
    };
  }
}

function* containerOf(entry: Configured, { mounts, options }: Container): Generator<Sighting> {
  for (const { source, readOnly } of mounts) {
    const breadth = breadthOf(source.text);
    if (!breadth) continue;
    yield {
      identity: `mount ${breadth.what}`,
      severity: breadth.isGrave ? "high" : "medium",
      location: placeOfWord(entry, source),
      note: "is mounted",
      code: source.text,
      message: `The container is given ${breadth.what} (${cut(source.text)}${readOnly ? ", read-only" : ""}).`,
      fix: "Mount only the folders that you want the model to work in, with :ro where it only reads.",
    };
  }
  for (const option of options) {
    const [, severity, gives] = powerOf(option) ?? [];
    if (!severity) continue;
    const written = `--${option.name}${option.value.text === "true" ? "" : ` ${cut(option.value.text)}`}`;
    yield {
      identity: written,
      severity,
      location: placeOfWord(entry, option.value),
      note: "is set here",
      message: `${written} gives the container ${gives}.`,
      fix: option.name.startsWith("publish")
        ? "Publish it on loopback, as -p 127.0.0.1:PORT:PORT."
        : `Remove ${written}.`,
    };
  }
}

export default defineEntryRule({
  id: "config/broad-access",
  title: "The server is given far more than its job needs",
  answers: ["H4"],
  cwe: [250, 732],
  guide: {
    impact: "Any text that steers the model can then reach your keys, your other configs or the whole machine.",
    owasp: ["MCP02:2025", "LLM06:2025", "A01:2025"],
    why: "A server that keeps to its folders protects nothing when the folder is your home. A container with the Docker socket, the host's disk or `--privileged` confines nothing.",
    severity:
      "High for a whole disk, a home folder, private keys, the Docker socket or a privileged container. Medium for system folders, the host's network or processes, a port on all interfaces, and `sudo`. Low for Deno's `--allow-all`.",
    example: {
      language: "json",
      before: '{ "command": "npx", "args": ["-y", "files-mcp@2.0.0", "/"] }',
      after: '{ "command": "npx", "args": ["-y", "files-mcp@2.0.0", "/home/me/notes"] }',
    },
    limits: ["It knows folders by their names, and does not follow links.", "Compose files are not read."],
  },
  *run(entry, server) {
    yield* foldersOf(entry, server);
    // Docker is often started with sudo, which adds nothing to the container's rights.
    if (entry.line?.container) return yield* containerOf(entry, entry.line.container);
    for (const word of entry.line?.grants ?? []) {
      const isOption = word.text.startsWith("-");
      yield {
        identity: word.text,
        severity: isOption ? "low" : "medium",
        location: placeOfWord(entry, word),
        note: "is set here",
        message: isOption ? `${word.text} turns off Deno's sandbox.` : "The server is started with the rights of root.",
        fix: isOption ? "Allow only the folders, hosts and variables that it needs." : "Start it as yourself.",
      };
    }
  },
  answer(entry, { findings }) {
    const unasked = entry.approvals.find(({ kind }) => kind === "default");
    if (unasked)
      return (
        failOn(findings) ??
        askPerson(`Should ${entry.client} call tools without asking? It does, unless ${unasked.setting} is set.`, [
          entry,
        ])
      );
    const code = entry.line?.code;
    if (code?.kind === "unknown")
      return failOn(findings) ?? notChecked(`What it is given could not be told: ${code.why}.`);
    return (
      failOn(findings) ??
      pass("No broad folder, mount or approval, and no address without TLS, was found in the entry.", [entry])
    );
  },
});
