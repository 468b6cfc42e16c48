// A `docker run` line that gives a server only what it was seen to need.

import path from "node:path";
import { unreadLibraries } from "../../checks/answers/answer.ts";
import { effectsOf } from "../../checks/conduct.ts";
import { isSwitchedOff } from "../../checks/config/entry-rule.ts";
import { breadthOf } from "../../checks/config/folders.ts";
import { unusedVariables } from "../../checks/config/unused-variable.ts";
import { changeOf, programOf, runsOnHost, usesNetwork } from "../../checks/effects.ts";
import { doubtsAbout } from "../../checks/review/coverage.ts";
import { MASK } from "../../checks/secrets.ts";
import { listed } from "../../checks/wording.ts";
import type { LaunchLine } from "../../model/client-config.ts";
import type { Package } from "../../model/package.ts";
import type { Recommendation } from "../../model/review.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { statOrNull } from "../../util/disk.ts";
import type { Setup } from "../configured.ts";
import { SOME_FOLDER } from "./entry.ts";

const HOME = "/opt/server";
const CONFINED = "docker run --rm -i --read-only --cap-drop ALL --security-opt no-new-privileges --tmpfs /tmp";
const OF_THE_HOST = /^(PATH|HOME|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|PYTHONPATH|(NODE|UV|NPM|DOCKER|LD|DYLD)_\w+)$/i;
const FILE_DATABASE = /sqlite|duckdb/i;

/** One word, for a POSIX shell and for PowerShell alike. They escape a quote differently, so text with one is left out. */
export function quoted(text: string): string {
  if (/^[\w%+=:./-][\w@%+=:./-]*$/.test(text) && text !== "--%") return text;
  return /['\u2018-\u201B\p{C}\p{Zl}\p{Zp}]/u.test(text) ? `'${MASK}'` : `'${text}'`;
}

/** `command` is the package's executable. Null where the line would not be a sound one. */
export function containerAdvice(
  setup: Setup,
  server: ServerMap,
  pkg: Package,
  command: string | null,
): Recommendation | null {
  const { line } = setup.configured;
  if (line?.container && line.code.kind === "image") return narrowed(line, line.code.name);
  const plan = line && server.entry !== null && planOf(line, pkg, server.entry, command);
  if (!plan || server.transports.some(({ kind, conditional }) => kind !== "stdio" && !conditional)) return null;

  const offered = effectsOf(server).filter(({ handler }) => !handler || !isSwitchedOff(handler, server));
  const programs = offered.filter(runsOnHost).map((effect) => programOf(effect) ?? "programs");
  const isUnclear = doubtsAbout(server).length > 0 || unreadLibraries(server).length > 0 || programs.length > 0;
  const isOnline = offered.some((it) => usesNetwork(it) || (it.kind === "sql" && !FILE_DATABASE.test(it.api)));
  const writesFiles = offered.some((it) => (it.kind === "file" && changeOf(it)) || FILE_DATABASE.test(it.api));
  const mounts = new Mounts(writesFiles || isUnclear);
  const args = setup.launch.args.map((word) => mounts.inside(word));
  const unused = unusedVariables(setup.configured).map(({ name }) => name);
  const variables = [...new Set([...Object.keys(setup.launch.env), ...(setup.launch.withheld ?? [])])]
    .filter((name) => /^[A-Za-z_]\w*$/.test(name) && !OF_THE_HOST.test(name) && !unused.includes(name))
    .map((name) => {
      const value = setup.launch.env[name] ?? "";
      const inside = mounts.inside(value);
      return inside === value ? name : `${name}=${inside}`;
    });

  const user = process.getuid?.() ? `${process.getuid?.()}:${process.getgid?.()}` : "1000:1000";
  const words = [
    ...["--user", user, "-e", "HOME=/tmp", ...(isOnline || isUnclear ? [] : ["--network", "none"])],
    ...[`${plan.source}:${HOME}:ro`, ...mounts.options].flatMap((mount) => ["-v", mount]),
    ...variables.flatMap((variable) => ["-e", variable]),
    ...[plan.image, ...plan.start, ...args],
  ];
  const install = plan.install && [
    "docker",
    "run",
    "--rm",
    "-v",
    `${plan.source}:${HOME}`,
    plan.image,
    ...plan.install,
  ];
  const why = [
    install ? "Run the first line once, and start the server with the second." : "Start the server with this line.",
    isOnline
      ? "It needs the network."
      : isUnclear
        ? "Whether it needs the network could not be told: try --network none."
        : "It needs no network.",
    writesFiles && mounts.options.length === 0 && "It writes files, and the entry names no folder: mount one for them.",
    variables.some((it) => !it.includes("=")) && "Keep the entry's variables: -e passes each on by its name.",
    args.some((it) => it.includes(MASK)) && `Put your own value back for each ${MASK}.`,
    programs.length > 0 && `It starts ${listed(programs)}, which the image must hold.`,
  ];
  const snippet = [
    ...(install ? [install.map(quoted).join(" ")] : []),
    `${CONFINED} ${words.map(quoted).join(" ")}`,
  ].join("\n");
  return { title: "Confine it in a container", why: why.filter(Boolean).join(" "), language: "sh", snippet };
}

/** `source` is the volume or folder that holds the code. With no network at the start, it has to be installed before. */
function planOf({ code }: LaunchLine, { name, version, root }: Package, entry: string, command: string | null) {
  if (code.kind === "local" && /\.[cm]?js$/.test(entry) && isMountable(root) && !breadthOf(root))
    return { image: "node:22-slim", source: root, install: null, start: ["node", `${HOME}/${entry}`] };
  if (code.kind !== "package" || !version || !/^[\w.+!-]+$/.test(version)) return null;
  const source = `mcpassay-${name}-${version}`.replace(/[^\w.]+/g, "-");
  const start = code.module ? [`${HOME}/bin/python`, "-m", code.module] : [`${HOME}/bin/${command}`];
  const spec = code.target.replace(/^\w+:|(?<=.)@.*/g, "");
  if (code.target.startsWith("go:")) {
    const install = ["env", `GOBIN=${HOME}`, "go", "install", `${spec}@${version}`];
    return {
      image: "golang:1",
      source,
      install,
      start: [`${HOME}/${path.posix.basename(spec.replace(/\/v\d+$/, ""))}`],
    };
  }
  if (!code.module && !/^\w[\w.-]*$/.test(command ?? "")) return null;
  if (code.target.startsWith("npm:"))
    return {
      image: "node:22-slim",
      source,
      start,
      install: ["npm", "install", "-g", "--prefix", HOME, `${code.name}@${version}`],
    };
  if (!code.target.startsWith("pypi:")) return null;
  const script = `python -m venv ${HOME} && ${HOME}/bin/pip install ${code.name}==${version}`;
  return { image: "python:3.13-slim", source, start, install: ["sh", "-c", script] };
}

const isMountable = (file: string) => !file.slice(2).includes(":");

class Mounts {
  readonly options: string[] = [];
  readonly #writable: boolean;

  constructor(writable: boolean) {
    this.#writable = writable;
  }

  /** Mounts what an argument or a variable names, and gives it as the container has to be given it. */
  inside(word: string): string {
    const [, flag = "", file = word] = /^(--[\w-]+=)(.*)$/s.exec(word) ?? [];
    if (!/^(\/(?!\/)|[a-z]:[\\/])/i.test(file) || !isMountable(file)) return word;
    if (breadthOf(file)) return flag + this.#mount(SOME_FOLDER);
    const isOwnFile = statOrNull(file) !== null || !path.isAbsolute(file);
    if (isOwnFile) return flag + this.#mount(file);
    // A file that the server has yet to make.
    const folder = path.dirname(file);
    if (!statOrNull(folder) || folder === path.dirname(folder)) return word;
    return `${flag}${this.#mount(breadthOf(folder) ? SOME_FOLDER : folder)}/${path.basename(file)}`;
  }

  #mount(file: string): string {
    const inside = file.replace(/^([a-z]):/i, "/mnt/$1").replaceAll("\\", "/");
    const option = `${file}:${inside}${this.#writable ? "" : ":ro"}`;
    if (!this.options.includes(option)) this.options.push(option);
    return inside;
  }
}

/** The entry's own line, with only its variables, its narrow mounts and its limits. */
function narrowed({ container, args }: LaunchLine, image: string): Recommendation | null {
  const options = container?.options ?? [];
  const isBroad = (text: string) =>
    container?.mounts.some(({ source }) => text.includes(source.text) && breadthOf(source.text));
  const kept = options.filter(({ name, value: { text } }) => {
    if (name === "volume" || name === "mount") return !isBroad(text);
    return (
      /^(env|env-file|user|workdir|entrypoint|platform|add-host|memory|cpus|pids-limit)$/.test(name) ||
      (name === "network" && text !== "host")
    );
  });
  if (options.some(({ name }) => name === "read-only")) return null;
  const words = [
    ...kept.flatMap(({ name, value: { text } }) => [
      `--${name}`,
      text.includes(MASK) && name === "env" ? text.replace(/=.*/s, "") : text,
    ]),
    ...[image, ...args.map(({ text }) => text)],
  ];
  const dropped = options.filter((it) => !kept.includes(it) && !/^(rm|interactive|cap-drop)$/.test(it.name));
  const left =
    dropped.length > 0
      ? ` It leaves out ${listed(
          dropped.map(({ name, value: { text } }) => (text === "true" ? `--${name}` : `--${name} ${text}`)),
          6,
        )}.`
      : "";
  return {
    title: "Confine its container",
    why: `Its code was not read, so try this line first. Add --network none if it calls no service.${left}`,
    language: "sh",
    snippet: `${CONFINED} ${words.map(quoted).join(" ")}`,
  };
}
