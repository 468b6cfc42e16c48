// Where the user's pip or uv would look. A project's pyproject.toml, uv.toml and requirements are never asked.

import os from "node:os";
import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { statOrNull } from "../../util/disk.ts";
import { at, textAt, textsIn } from "../../util/json.ts";
import { parseIni } from "../formats/ini.ts";
import { parseToml } from "../formats/toml.ts";
import { isFresh, type Question, recall, remember } from "../lookups.ts";
import { baseAddress } from "../net/get.ts";
import { ask } from "../programs.ts";
import { readSettingsFile, settingsFolder } from "../settings-file.ts";

export interface IndexSettings {
  indexes: URL[];
  /** pip takes the best version on any index; uv, the first index that has the name. */
  strategy: "best" | "first";
  certificates: string | undefined;
  proxy: string | undefined;
}

interface Named {
  main: string | undefined;
  extra: string[];
}

const words = (text: string | undefined) => text?.split(/\s+/).filter(Boolean) ?? [];
const namesAny = ({ main, extra }: Named) => main !== undefined || extra.length > 0;

export async function readIndexSettings(flag: string | undefined, signal: AbortSignal): Promise<IndexSettings> {
  const { env } = process;
  const pip = pipSettings(env);
  const connection = { certificates: pip.get("cert") ?? env.REQUESTS_CA_BUNDLE, proxy: pip.get("proxy") };
  if (flag) return { ...connection, strategy: "first", indexes: [toIndex(flag, "--pypi-index")] };

  const [variables, ...files] = uvSettings(env);
  const pipInEnvironment = Boolean(env.PIP_INDEX_URL || env.PIP_EXTRA_INDEX_URL);
  const layers = namesAny(variables) || !pipInEnvironment ? [variables, ...files] : [];
  const uv = { main: layers.find((it) => it.main)?.main, extra: layers.flatMap((it) => it.extra) };
  const usesUv = namesAny(uv);
  if (!usesUv && /^(1|true|yes|on)$/i.test(pip.get("no-index") ?? "")) {
    throw new TargetError("Your pip settings say no-index. Give an index with --pypi-index.");
  }
  const main = uv.main ?? pip.get("index-url") ?? (await defaultIndex(signal));
  const addresses = usesUv ? [...uv.extra, main] : [main, ...words(pip.get("extra-index-url"))];
  const indexes = addresses.map((it) => toIndex(it, `An index in your ${usesUv ? "uv" : "pip"} settings`));
  return { ...connection, strategy: usesUv ? "first" : "best", indexes };
}

function toIndex(text: string, subject: string): URL {
  // uv lets an index have a name, and keeps its login in variables of that name.
  const [, name, address = text] = /^([\w.-]+)=(.*)$/.exec(text) ?? [];
  const url = baseAddress(address.trim());
  if (!url) throw new TargetError(`${subject} is not an http, https or file address. Correct it and try again.`);
  for (const part of name ? (["username", "password"] as const) : []) {
    const value = process.env[`UV_INDEX_${name}_${part}`.replace(/\W/g, "_").toUpperCase()];
    if (value) url[part] = encodeURIComponent(value);
  }
  return url;
}

/** What pip's or uv's help gives as the default. Starting pip is slow, so an answer with no login in it is kept. */
async function defaultIndex(signal: AbortSignal): Promise<string> {
  const question: Question = ["index", process.env.PATH ?? ""];
  const known = recall(question) as { address?: string; fetchedAt: number } | null;
  if (known?.address && isFresh(known)) return known.address;
  for (const [program, ...args] of [
    ["pip3", "download"],
    ["pip", "download"],
    ["uv", "pip", "install"],
  ] as const) {
    // Wide, or a long address would be broken across lines.
    const help = await ask(program, [...args, "--help"], { COLUMNS: "2000", NO_COLOR: "1" }, signal);
    const address = /\((?:default|by default:)\s+<?((?:https?|file):\/\/[^\s)>]+)/.exec(help ?? "")?.[1];
    if (!address) continue;
    if (!address.includes("@")) remember(question, { address, fetchedAt: Date.now() });
    return address;
  }
  throw new TargetError(
    "No Python package index is set, and there is no pip or uv to ask. Give one with --pypi-index.",
  );
}

/** The variables, over the `[install]` sections, over the `[global]` ones. */
function pipSettings(env: NodeJS.ProcessEnv): Map<string, string> {
  const files = pipFiles(env).map((file) => parseIni(readSettingsFile(file, "pip") ?? ""));
  const variables = Object.entries(env)
    .filter(([name]) => name.startsWith("PIP_"))
    .map(([name, value = ""]) => [name.slice("PIP_".length).toLowerCase().replaceAll("_", "-"), value] as const);
  const sections = ["global", "install"].flatMap((name) => files.flatMap((file) => [...(file.get(name) ?? [])]));
  return new Map([...sections, ...variables].filter(([, value]) => value));
}

/** The one that wins comes last. */
function pipFiles(env: NodeJS.ProcessEnv): string[] {
  const named = env.PIP_CONFIG_FILE;
  if (named === os.devNull || named === "nul") return [];
  const home = os.homedir();
  const isWindows = process.platform === "win32";
  const onMac = (base: string) =>
    process.platform === "darwin" ? [path.join(base, "Library", "Application Support")] : [];
  const inPip = (folder: string) => path.join(folder, "pip", isWindows ? "pip.ini" : "pip.conf");
  const system = isWindows
    ? [inPip(env.ProgramData ?? "C:\\ProgramData")]
    : [...[...systemFolders(env), ...onMac("/")].map(inPip), "/etc/pip.conf"];
  const own = [
    isWindows ? inPip(home) : path.join(home, ".pip", "pip.conf"),
    ...[settingsFolder(env), ...onMac(home)].map(inPip),
  ];
  return [...system, ...(named && statOrNull(named) ? [named] : own)];
}

/** The one that wins comes first. */
function uvSettings(env: NodeJS.ProcessEnv): [Named, ...Named[]] {
  const variables = {
    main: env.UV_DEFAULT_INDEX || env.UV_INDEX_URL || undefined,
    extra: [...words(env.UV_INDEX), ...words(env.UV_EXTRA_INDEX_URL)],
  };
  if (/^(1|true)$/i.test(env.UV_NO_CONFIG ?? "")) return [variables];
  const inUv = (folder: string) => path.join(folder, "uv", "uv.toml");
  const system =
    process.platform === "win32" ? [env.ProgramData ?? "C:\\ProgramData"] : [...systemFolders(env), "/etc"];
  const files = env.UV_CONFIG_FILE
    ? [env.UV_CONFIG_FILE]
    : [inUv(settingsFolder(env)), system.map(inUv).find(statOrNull)];
  return [variables, ...files.flatMap((file) => (file ? [fromUvToml(file)] : []))];
}

function fromUvToml(file: string): Named {
  const settings = parseToml(readSettingsFile(file, "uv") ?? "", file);
  const tables = Array.isArray(settings.index) ? settings.index.filter((it) => textAt(it, "url")) : [];
  const address = (table: unknown) => [textAt(table, "name"), textAt(table, "url")].filter(Boolean).join("=");
  const [main] = tables.filter((it) => at(it, "default")).map(address);
  const extra = tables.filter((it) => !at(it, "default") && !at(it, "explicit")).map(address);
  return {
    main: main ?? textAt(settings, "index-url") ?? textAt(settings, "pip", "index-url") ?? undefined,
    extra: [...extra, ...textsIn(settings["extra-index-url"])],
  };
}

const systemFolders = (env: NodeJS.ProcessEnv) =>
  (env.XDG_CONFIG_DIRS || "/etc/xdg").split(":").filter(path.isAbsolute);
