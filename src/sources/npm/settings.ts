import os from "node:os";
import path from "node:path";
import { parse } from "ini";
import { TargetError } from "../../model/errors.ts";
import { realPathOrNull } from "../../util/disk.ts";
import { readSettingsFile } from "../settings-file.ts";

/** By their names in an .npmrc. */
export type NpmSettings = Record<string, unknown>;

const DEFAULT_REGISTRY = "https://registry.npmjs.org/";

/** The environment over the user's .npmrc over the global one. A project's .npmrc may be the reviewed party's. */
export function readNpmSettings(env = process.env): NpmSettings {
  const variables = settingsInEnvironment(env);
  const user = readNpmrc(pathSetting(variables, "userconfig") ?? path.join(os.homedir(), ".npmrc"), env);
  const own = { ...user, ...variables };
  const prefix = pathSetting(own, "prefix") ?? defaultPrefix(env);
  return { ...readNpmrc(pathSetting(own, "globalconfig") ?? path.join(prefix, "etc", "npmrc"), env), ...own };
}

/** Ends with a slash. */
export function registryFor(name: string, settings: NpmSettings): URL {
  const scoped = `${name.split("/")[0]}:registry`;
  const key = name.startsWith("@") && textSetting(settings, scoped) ? scoped : "registry";
  const address = (textSetting(settings, key) ?? DEFAULT_REGISTRY).replace(/\/?$/, "/");
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new TargetError(`Your npm setting "${key}" is not an http or https address. Correct it with npm config.`);
}

export function textSetting(settings: NpmSettings, key: string): string | undefined {
  const value = settings[key];
  const text = Array.isArray(value) ? value.join(",") : value;
  return typeof text === "string" && !["", "null", "false"].includes(text) ? text : undefined;
}

export function pathSetting(settings: NpmSettings, key: string): string | undefined {
  return textSetting(settings, key)?.replace(/^~(?=[\\/])/, () => os.homedir());
}

function settingsInEnvironment(env: NodeJS.ProcessEnv): NpmSettings {
  const settings: NpmSettings = {};
  for (const [variable, value] of Object.entries(env)) {
    const key = /^npm_config_(.+)$/i.exec(variable)?.[1];
    if (key && value) settings[key.startsWith("//") ? key : key.replace(/(?!^)_/g, "-").toLowerCase()] = value;
  }
  // npx and npm run copy the project's .npmrc into the environment; take its settings out again.
  const project = textSetting(settings, "local-prefix");
  if (project && realPathOrNull(project) !== realPathOrNull(os.homedir())) {
    const keys = Object.keys(readNpmrc(path.join(project, ".npmrc"), env));
    for (const key of keys) delete settings[key];
    // Each of these leads to a file, and npm exports what it found there too.
    if (keys.some((key) => ["userconfig", "globalconfig", "prefix"].includes(key))) return {};
  }
  return settings;
}

function readNpmrc(file: string, env: NodeJS.ProcessEnv): NpmSettings {
  const text = readSettingsFile(file, "npm") ?? "";
  const expand = (value: string) =>
    value.replace(/\$\{([^${}?]+)(\?)?\}/g, (whole, name, optional) => env[name] ?? (optional ? "" : whole));
  return Object.fromEntries(
    Object.entries(parse(text)).map(([key, value]) => [expand(key), typeof value === "string" ? expand(value) : value]),
  );
}

function defaultPrefix(env: NodeJS.ProcessEnv): string {
  if (env.PREFIX) return env.PREFIX;
  if (process.platform !== "win32") return path.dirname(path.dirname(process.execPath));
  return env.APPDATA ? path.join(env.APPDATA, "npm") : path.dirname(process.execPath);
}
