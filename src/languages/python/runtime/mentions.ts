// The names that a function's text uses, whichever way it runs.
import type { FunctionDef } from "../../../ir/ir.ts";

export interface Mentions {
  variables: Set<string>;
  attributes: Set<string>;
  /** The attributes that it assigns, and the names of the containers that it adds to. */
  changed: Set<string>;
  raises: boolean;
  /** Its constant texts, as they are written. The first is left out if it is a docstring. */
  texts: string[];
  /** It can reach what its names do not show. */
  reachesOut: boolean;
}

/** The modules whose members only work over their arguments. */
export const COMPUTES =
  /^(re|regex|json|math|string|html|textwrap|unicodedata|datetime|time|typing|typing_extensions|itertools|functools|collections(\.abc)?|dataclasses|enum|abc|copy|pydantic|uuid|base64|urllib\.parse)$/;

const TEXT_OR_COMMENT =
  /#.*|(?<!\w)([a-z]{0,2})("""(?:\\[\s\S]|[^\\])*?"""|'''(?:\\[\s\S]|[^\\])*?'''|"(?:\\[\s\S]|[^\\"\n])*"|'(?:\\[\s\S]|[^\\'\n])*')/gi;
const DOCSTRING = /:\n[ \t]+r?"""[\s\S]*?"""/;
const NAMED_ATTRIBUTE = /\b(?:get|has)attr\(([\w.]+), *["'](\w+)["']/g;
/** With two arguments it is the method of a text. A path's takes one, and moves a file. */
const REPLACES_TEXT = /(?<!\bos)\.replace\((?=[^()]{0,200},)/g;
const IMPORT = /^[ \t]*(?:import +([\w.]+) *$|from +([\w.]+) +import\b)/gm;
const NAME = /(\.\s*)?(?<![\p{ID_Continue}])([\p{ID_Start}_]\p{ID_Continue}*)/gu;
const CHANGE =
  /\.(\w+) *(?:[-+|]?=(?!=)|:[^=\n]{1,80}= )|\b(\w+)(?:\[[^\n]{0,120}\] *[-+|]?=(?!=)|(?:\[[^\n]{0,120}\])?\.(?:append|appendleft|extend|insert|add|update|setdefault)\()/g;
const REACHES_OUT =
  /^(import|global|nonlocal|open|eval|exec|compile|[gs]etattr|globals|locals|vars|input|print|exit|quit|breakpoint|__import__|__builtins__)$/;
const REFLECTS = /^__(?!(init|post_init|name|class|doc)__$)\w+__$/;

/** What is in the braces of an f-string is code. The rest of a text, and a comment, is not. */
function codeOf(text: string): string {
  return text.replace(NAMED_ATTRIBUTE, "($1.$2").replace(TEXT_OR_COMMENT, (_, prefix = "", quoted = "") => {
    const start = /[ft]/i.test(prefix) ? quoted.indexOf("{") : -1;
    return start === -1 ? " " : ` ${quoted.slice(start)} `;
  });
}

const known = new WeakMap<FunctionDef, Mentions>();

export function mentionsOf(def: FunctionDef): Mentions {
  const mentions = known.get(def) ?? mentionsIn(def.source.text.slice(def.at, def.end ?? def.at));
  known.set(def, mentions);
  return mentions;
}

export function mentionsIn(text: string): Mentions {
  const code = codeOf(text)
    .replace(REPLACES_TEXT, "(")
    .replace(IMPORT, (line, whole, from) => (COMPUTES.test(whole ?? from) ? "" : line));
  const [variables, attributes] = [new Set<string>(), new Set<string>()];
  // A class pattern reads attributes without a dot.
  const hasPatterns = /^[ \t]*case /m.test(code);
  for (const [, dot, written = ""] of code.replace(/^(async +)?def +\w+/, "").matchAll(NAME)) {
    const name = written.normalize("NFKC");
    if (!dot) variables.add(name);
    if (dot || hasPatterns) attributes.add(name);
  }
  return {
    variables,
    attributes,
    changed: new Set([...code.matchAll(CHANGE)].map(([, field, container]) => field ?? container ?? "")),
    texts: [...text.replace(DOCSTRING, "").matchAll(TEXT_OR_COMMENT)].flatMap(([, , quoted]) => quoted ?? []),
    raises: variables.has("raise") || variables.has("assert"),
    reachesOut:
      [...variables].some((name) => REACHES_OUT.test(name)) || [...attributes].some((name) => REFLECTS.test(name)),
  };
}
