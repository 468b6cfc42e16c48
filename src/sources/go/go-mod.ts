/** A go.mod or a go.work. */
export interface GoMod {
  module: string | null;
  /** The version of each module that it requires. */
  requires: Map<string, string>;
  /** By `module`, or `module@version` for one version only. `version` is null where `path` is a folder. */
  replaces: Map<string, { path: string; version: string | null }>;
  /** The folders of a workspace's modules. */
  uses: string[];
  /** The versions that the author has withdrawn, as closed ranges. */
  retracts: [lowest: string, highest: string][];
}

const TOKEN = /\/\/.*|"[^"]*"|`[^`]*`|=>|[()[\],]|(?:(?!\/\/|=>)[^\s()[\],"`])+/g;

export function parseGoMod(text: string): GoMod {
  const file: GoMod = { module: null, requires: new Map(), replaces: new Map(), uses: [], retracts: [] };
  let block: string | undefined;
  for (const line of text.split("\n")) {
    const tokens = (line.slice(0, 4096).match(TOKEN) ?? []).filter((token) => !/^(\/\/|[[\],]$)/.test(token));
    const words = tokens.map((token) => token.replace(/^["`]|["`]$/g, ""));
    if (tokens[0] === ")") block = undefined;
    else if (tokens[1] === "(") block = tokens[2] === ")" ? undefined : tokens[0];
    else addDirective(file, block ? [block, ...words] : words);
  }
  return file;
}

function addDirective(file: GoMod, [verb, first, ...rest]: string[]): void {
  if (!first) return;
  if (verb === "module") file.module = first;
  if (verb === "use") file.uses.push(first);
  if (verb === "retract") file.retracts.push([first, rest[0] ?? first]);
  if (verb === "require" && rest[0]) file.requires.set(first, rest[0]);
  const arrow = rest.indexOf("=>");
  const [path, version = null] = rest.slice(arrow + 1);
  if (verb === "replace" && arrow >= 0 && path) {
    file.replaces.set(arrow > 0 ? `${first}@${rest[0]}` : first, { path, version });
  }
}

/** From a go.sum, or a record of the checksum database. */
export function checksumIn(text: string, module: string, version: string): string | null {
  const lines = text.split("\n").map((line) => line.trim().split(/\s+/));
  return lines.find(([name, at]) => name === module && at === version)?.[2] ?? null;
}

export function replacementOf({ requires, replaces }: GoMod, module: string) {
  return replaces.get(`${module}@${requires.get(module)}`) ?? replaces.get(module);
}
