// Where the user's go would look. Nothing in a reviewed folder is asked.

import os from "node:os";
import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { baseAddress } from "../net/get.ts";
import { ask } from "../programs.ts";
import { matchesName } from "../projects/folder-pattern.ts";
import { readSettingsFile, settingsFolder } from "../settings-file.ts";

export interface Proxy {
  place: URL | "direct" | "off";
  /** After `|` the next is tried on any error; after `,` only where this one lacks the module. */
  fallsBackOnError: boolean;
}

export interface GoSettings {
  proxies: Proxy[];
  /** The name of the checksum database, with its address where the user gives one. */
  checksums: { name: string; address: URL | null } | null;
  /** Patterns of the modules that no proxy, and no checksum database, may hear of. */
  noProxy: string;
  noChecksums: string;
}

/** The variables, over the file that `go env -w` writes. */
export function goVariables(env = process.env): Record<string, string | undefined> {
  const file = env.GOENV || path.join(configFolder(env), "go", "env");
  const lines = file === "off" ? [] : (readSettingsFile(file, "Go") ?? "").split("\n");
  const saved = lines.flatMap((line) => {
    const [, name, value = ""] = /^\s*(\w+)=(.*)$/.exec(line) ?? [];
    return name ? [[name, value.trim()]] : [];
  });
  return Object.fromEntries([...saved, ...Object.entries(env)].filter(([, value]) => value));
}

export async function readGoSettings(flag: string | undefined, signal: AbortSignal): Promise<GoSettings> {
  const own = goVariables();
  const isComplete = (flag || own.GOPROXY) && own.GOSUMDB;
  const quiet = { GOTOOLCHAIN: "local", GOWORK: "off" };
  const answer = isComplete ? null : await ask("go", ["env", "GOPROXY", "GOSUMDB"], quiet, signal);
  const [defaultProxy, defaultDatabase] = answer?.split(/\r?\n/) ?? [];
  const list = flag || own.GOPROXY || defaultProxy;
  if (!list) throw new TargetError("No Go module proxy is set, and there is no go to ask. Give one with --go-proxy.");
  const [key, address = ""] = (own.GOSUMDB ?? defaultDatabase ?? "").split(/\s+/);
  return {
    proxies: parseProxies(list, flag ? "--go-proxy" : "GOPROXY"),
    checksums: key && key !== "off" ? { name: key.split("+")[0] ?? key, address: baseAddress(address) } : null,
    // A proxy that is named for this run is meant for this module.
    noProxy: flag ? "" : (own.GONOPROXY ?? own.GOPRIVATE ?? ""),
    noChecksums: own.GONOSUMDB ?? own.GOPRIVATE ?? "",
  };
}

function parseProxies(list: string, subject: string): Proxy[] {
  const proxies = [...list.matchAll(/([^,|\s][^,|]*)([,|]?)/g)].map(([, entry = "", separator]): Proxy => {
    const text = entry.trim();
    const isBareHost = /[.:/]/.test(text) && !text.includes(":/") && !path.isAbsolute(text);
    const place = text === "direct" || text === "off" ? text : baseAddress(isBareHost ? `https://${text}` : text);
    if (place) return { place, fallsBackOnError: separator === "|" };
    throw new TargetError(`${subject} holds something other than addresses, direct and off. Correct it and try again.`);
  });
  if (proxies.length === 0) throw new TargetError(`${subject} names no proxy. Correct it and try again.`);
  return proxies;
}

/** GOPRIVATE's patterns: each is held against as many leading parts of the path as it has itself. */
export function matchesModule(patterns: string, module: string): boolean {
  const parts = module.split("/");
  // `?` and `[a-z]` are widened to `*`: the safe mistake is to keep a name private.
  const globs = patterns.split(",").map((it) =>
    it
      .trim()
      .replace(/\/$/, "")
      .replace(/\?|\[[^\]]*\]/g, "*"),
  );
  return globs.some((glob) => glob.split("/").every((it, i) => i < parts.length && matchesName(it, parts[i] ?? "")));
}

function configFolder(env: NodeJS.ProcessEnv): string {
  if (process.platform === "darwin") return path.join(os.homedir(), "Library", "Application Support");
  return settingsFolder(env);
}
