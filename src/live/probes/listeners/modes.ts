// The map knows which settings turn a listener on, but not with what value. These are the values that servers use.
import { spaced } from "../../../checks/wording.ts";
import type { Transport } from "../../../model/server-map.ts";
import type { Settings } from "../../launch.ts";

const PORT = "8931";
const MODE_NAMES: Partial<Record<Transport["kind"], string[]>> = {
  sse: ["sse", "http"],
  "streamable-http": ["http", "streamable-http", "streamable"],
};

const isWord = (setting = "") => /^[a-z][\w-]*$/.test(setting);
const isSwitch = (words: string) => /\b(enabled?|use|allow|unsafe)\b/.test(words);

/** Null where the name suggests a switch. */
function guessFor(setting: string, mode: string): string | null {
  const words = spaced(setting);
  if (/\b(port|p)$/.test(words)) return PORT;
  if (/\b(addr|address|listen|bind)$/.test(words)) return `127.0.0.1:${PORT}`;
  return /\b(transport|mode|protocol|t)( type| mode)?$|\btype$/.test(words) && !isSwitch(words) ? mode : null;
}

function settingsFor(names: string[], mode: string): Settings {
  const settings: Settings = { env: {}, args: [] };
  for (const [index, name] of names.entries()) {
    const value = guessFor(name, mode);
    if (name === "arguments") settings.args.push(...(names.length === 1 ? [mode] : []));
    else if (name.endsWith("=")) settings.args.push(name + (value ?? mode));
    else if (name.startsWith("-"))
      settings.args.push(name, ...(value === null || isWord(names[index + 1]) ? [] : [value]));
    else if (isWord(name)) settings.args.push(name);
    else if (/^\w+$/.test(name)) settings.env[name] = value ?? "true";
  }
  return settings;
}

/** The launches that may open the listener, likeliest first. Empty where its setting is no variable, flag or word. */
export function modesOf(transports: Transport[]): Settings[] {
  if (transports.some(({ conditional }) => !conditional)) return [{ env: {}, args: [] }];
  const all = transports
    .filter(({ settings }) => settings.length > 0 && !settings.some((name) => name.includes(" ")))
    .flatMap(({ kind, settings }) => (MODE_NAMES[kind] ?? ["http"]).map((mode) => settingsFor(settings, mode)));
  return [...new Map(all.map((settings) => [JSON.stringify(settings), settings])).values()];
}

export const asWords = ({ env, args }: Settings): string[] => [
  ...Object.entries(env).map(([name, value]) => `${name}=${value}`),
  ...args,
];
