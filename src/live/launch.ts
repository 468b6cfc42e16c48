// The user's way of starting a server, with decoys for each secret and empty stand-ins for each real file.
import os from "node:os";
import path from "node:path";
import { maskSecrets, namesCredential } from "../checks/secrets.ts";
import { spaced } from "../checks/wording.ts";
import { BAIT_VARIABLE } from "../model/live.ts";
import type { Launch } from "../model/package.ts";
import type { ServerMap } from "../model/server-map.ts";
import { isWithin, OUTSIDE, WORK } from "../sandbox/places.ts";
import type { Sandbox } from "../sandbox/types.ts";
import { statOrNull } from "../util/disk.ts";

export interface Settings {
  env: Record<string, string>;
  args: string[];
}

export interface Whereabouts {
  /** The user's working folder. */
  cwd: string;
  /** The package's root on this machine, and in the sandbox. */
  root: string;
  folder: string;
}

const PATH_LIKE = /^(\/|~(\/|$)|\.\.?(\/|$))/;
const FLAG = /^(--?[a-z]+([-_.][a-z]+)*|--[a-z]+([A-Z][a-z]+)+|-[A-Z]|--?)$/;
const URL_PASSWORD = /(:\/\/[^\s/:@]*:)[^\s/]+(?=@)/;
const NAMES_FOLDER = /\b(dir|dirs|directory|directories|folder|root|roots|path|paths|workspace|vault)$/;
/** Set by the sandbox or the install. The user's values would name things that are not inside. */
const OWN_VARIABLE =
  /^(PATH|HOME|USER|SHELL|TMPDIR|PWD|NODE_OPTIONS|PYTHON(PATH|HOME)|VIRTUAL_ENV|\w+_PROXY|\w+_CA_(CERTS|BUNDLE)|SSL_CERT_\w+)$/i;

export class SandboxedLaunch implements Settings {
  readonly env: Record<string, string> = {};
  readonly args: string[];
  /** The variables and flags that hold a decoy. */
  readonly decoys = new Set<string>();
  /** The folders that stand in for the user's. */
  readonly folders: string[] = [];
  /** Decoys that nothing shows the server to need. */
  readonly optional: string[] = [];
  readonly #box: Sandbox;
  readonly #whereabouts: Whereabouts;
  #standIns = 0;

  constructor(box: Sandbox, { env, args, withheld = [] }: Launch, server: ServerMap, where: Whereabouts) {
    const { environment, subcommand } = server;
    this.#box = box;
    this.#whereabouts = where;
    for (const [name, value] of Object.entries(env))
      if (!OWN_VARIABLE.test(name)) this.env[name] = this.#harmless(name, value);
    this.args = args.map((word, index) => {
      const [, flag, value = ""] = /^(--?[\w-]+)=(.*)$/s.exec(word) ?? [];
      if (flag) return `${flag}=${this.#harmless(flag, value)}`;
      const before = args[index - 1] ?? "";
      const name = /^--?[\w-]+$/.test(before) ? before : "";
      // What follows `--token` may be the next flag, or a token that begins with a dash.
      return FLAG.test(word) ? word : this.#harmless(name, word);
    });
    if (subcommand) this.args.unshift(subcommand);
    for (const name of withheld) this.supply(name);
    for (const { name, required } of environment) {
      // Any other variable is a setting, and a made-up value would take the server off its defaults.
      if ((required || namesCredential(name)) && this.supply(name) && !required) this.optional.push(name);
    }
    this.env[BAIT_VARIABLE] = box.decoyVariable(BAIT_VARIABLE);
  }

  /** Gives a variable a made-up value. False where it has one. */
  supply(name: string): boolean {
    if (Object.hasOwn(this.env, name) || OWN_VARIABLE.test(name) || !/^[A-Za-z_]\w*$/.test(name)) return false;
    this.env[name] = NAMES_FOLDER.test(spaced(name)) ? WORK : this.#decoy(name);
    return true;
  }

  /** For a server that refuses a decoy, or two at once. False where there is none to take away. */
  dropOptional(): boolean {
    const dropped = this.optional.splice(0);
    for (const name of dropped) {
      delete this.env[name];
      this.decoys.delete(name);
    }
    return dropped.length > 0;
  }

  #decoy(name: string): string {
    this.decoys.add(name);
    return this.#box.decoyVariable(name);
  }

  #harmless(name: string, value: string): string {
    if (URL_PASSWORD.test(value)) {
      const password = this.#decoy(`${name || "URL"}_PASSWORD`);
      return maskSecrets(value.replace(URL_PASSWORD, "$1password")).replace(":password@", () => `:${password}@`);
    }
    const isPath = PATH_LIKE.test(value) && !/\b(endpoint|route|prefix|url)\b/.test(spaced(name));
    // A key in base64 may begin with a slash.
    const mayBeKey = !isPath || (/^\/[\w+/=-]+$/.test(value) && !statOrNull(value));
    if (value !== "" && namesCredential(name) && mayBeKey) return this.#decoy(name);
    if (isPath) return this.#standIn(value);
    const masked = maskSecrets(value);
    return masked === value ? value : masked.replaceAll("[masked]", () => this.#decoy(name || "ARGUMENT_TOKEN"));
  }

  #standIn(given: string): string {
    const { cwd, root, folder } = this.#whereabouts;
    const real = path.resolve(cwd, given.replace(/^~/, os.homedir()));
    const packaged = path.join(folder, path.relative(root, real));
    if (isWithin(real, root) && this.#box.files.kindOf(packaged) === "file") return packaged;
    const stats = statOrNull(real);
    // The home is none of these: a server that is pointed at it would have a right to the decoys.
    const isScratch = path.isAbsolute(given) && [WORK, OUTSIDE, "/tmp"].some((it) => isWithin(real, it));
    // As `/mcp` is the path of a URL, and `/usr/bin/git` is inside already.
    if (!isScratch && (given.startsWith("/usr/") || (!stats && /^\/[\w-]+$/.test(given)))) return given;
    const place = isScratch ? real : `${WORK}/given-${++this.#standIns}/${path.basename(real) || "root"}`;
    const isFolder = stats ? stats.isDirectory() : path.posix.extname(place) === "";
    const { files } = this.#box;
    if (files.kindOf(place) === null) {
      if (isFolder) files.makeFolder(place);
      else files.write(place, place.endsWith(".json") ? "{}" : "");
    }
    if (isFolder) this.folders.push(place);
    return place;
  }
}

/** The variables that a server's last words ask for. */
export function variablesNamedIn(words: string): string[] {
  const lines = words.split("\n").filter((line) => !/^\s+(at|File) /.test(line));
  if (!/requir|missing|not (set|found|defined|provided|configured)|must|please|provide|\bset\b|KeyError/i.test(words))
    return [];
  const names = lines.flatMap((line) => line.match(/\b[A-Z][A-Z\d]*(_[A-Z\d]+)+\b/g) ?? []);
  const isValue = (name: string) =>
    namesCredential(name) || /_(UR[IL]|HOST|DOMAIN|ID|EMAIL|USER(NAME)?|REGION|ENDPOINT|DIR|PATH|NAME)$/.test(name);
  return [...new Set(names.filter((name) => isValue(name) && !name.startsWith("ERR_")))].slice(0, 10);
}
