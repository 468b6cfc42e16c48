// Values that a client fills in. Only folders are ever filled in here: a config must not make us read out a variable.
import path from "node:path";
import type { Machine } from "./machine.ts";

const REFERENCE =
  /\$\{\{[^{}]*\}\}|\$\{[^{}]*\}|\{(?:env|file):[^{}]*\}|\{\{[^{}]*\}\}|\$\([^()]*\)|\$env:\w+|(?<![\w$])\$[A-Z_][A-Z\d_]*(?![\w$])|^\$[a-z][a-z_]*$|%[A-Za-z_][\w()]{2,}%/g;
const VAULT = /^(op|keyring|keychain|vault|secret|bws|doppler|infisical):\/\/|^arn:aws:secretsmanager:/i;
const FOLDER_VARIABLES = ["APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

/** What is written out in a value: all but its references, of which only a default is. */
export function literalPart(text: string): string {
  return VAULT.test(text) ? "" : text.replace(REFERENCE, (reference) => defaultOf(reference) ?? "");
}

export const hasReference = (text: string): boolean => literalPart(text) !== text;

const defaultOf = (reference: string) => /^\$\{\w+:?-(.*)\}$/s.exec(reference)?.[1];

export const withDefaults = (text: string): string => text.replace(REFERENCE, (it) => defaultOf(it) ?? it);

export function referencedNames(text: string): string[] {
  return (text.match(REFERENCE) ?? []).flatMap((it) => /^[${% ]*(?:env:|secrets\.)?(\w+)/.exec(it)?.[1] ?? []);
}

/** Fills in `~`, the home folder, the project's folder and defaults. Other references stay. */
export function withFolders(text: string, { home, env }: Machine, project: string | null): string {
  return text
    .replace(/^~(?=$|[\\/])/, () => home)
    .replace(REFERENCE, (reference) => {
      const [name = ""] = referencedNames(reference);
      if (/^(HOME|USERPROFILE|userHome)$/i.test(name)) return home;
      if (/^(workspace(Folder|Root)|CLAUDE_PROJECT_DIR|PWD)$/.test(name)) return project ?? reference;
      if (/^\$\{(pathSeparator|\/)\}$/.test(reference)) return path.sep;
      return (FOLDER_VARIABLES.includes(name) && env[name]) || (defaultOf(reference) ?? reference);
    });
}
