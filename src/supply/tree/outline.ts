export interface Outline {
  value: string;
  children: Map<string, Outline>;
}

const ENTRY = /^(?:"([^"]*)"(?=:? |:?$)|'([^']*)'|(.+?)(?=:$|: )|(\S+)):? *(.*)$/;

/**
 * Keys by their indentation, which is all that Yarn's and pnpm's lockfiles use. A YAML parser would take seconds
 * over a large one, and cannot read Yarn 1's.
 */
export function outlineOf(text: string): Outline {
  const root: Outline = { value: "", children: new Map() };
  const open = [{ depth: -1, node: root }];
  for (const line of text.split("\n")) {
    const content = line.trim().slice(0, 8192);
    const entry = /^(#|-|$)/.test(content) ? null : ENTRY.exec(content);
    if (!entry) continue;
    const depth = line.length - line.trimStart().length;
    while ((open.at(-1)?.depth ?? -1) >= depth) open.pop();
    const node = { value: entry[5]?.replace(/^(["'])(.*)\1$/, "$2") ?? "", children: new Map() };
    open.at(-1)?.node.children.set(entry.slice(1, 5).join(""), node);
    open.push({ depth, node });
  }
  return root;
}

export function below(node: Outline | undefined, ...keys: string[]): Outline | undefined {
  return keys.reduce((inner, key) => inner?.children.get(key), node);
}
