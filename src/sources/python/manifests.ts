// The files in which a Python project names itself and its dependencies. None of them is run.
import path from "node:path";
import { readSavedText } from "../../util/disk.ts";
import { at, entriesAt, type Fields, textAt, textsIn } from "../../util/json.ts";
import { parseIni } from "../formats/ini.ts";
import { parseTomlOrNull } from "../formats/toml.ts";
import { type Declared, fromPoetry, normalName, parseRequirement } from "./requirement.ts";

export interface Declaration {
  name: string | null;
  version: string | null;
  /** The first mention of a name counts, so optional ones come last. */
  declared: Declared[];
}

const MOST_INCLUDES = 10;

const requirementsIn = (lines: string[]) => lines.flatMap((line) => parseRequirement(line) ?? []);

/** A wheel's METADATA, or a source distribution's PKG-INFO. */
export function fromMetadata(text: string): Declaration {
  const [head = ""] = text.split(/\n\n/, 1);
  const lines = head.replace(/\n[ \t]+/g, " ").split("\n");
  const values = (field: string) =>
    lines.filter((it) => it.toLowerCase().startsWith(`${field}:`)).map((it) => it.slice(field.length + 1).trim());
  const isOptional = (line: string) => Number(/\bextra\b/.test(line.split(";")[1] ?? ""));
  const declared = requirementsIn(values("requires-dist").sort((a, b) => isOptional(a) - isOptional(b)));
  return { name: values("name")[0] ?? null, version: values("version")[0] ?? null, declared };
}

export function fromPyproject(pyproject: Fields): Declaration {
  const poetry = at(pyproject, "tool", "poetry");
  const optional = entriesAt(pyproject, "project", "optional-dependencies").flatMap(([, list]) => textsIn(list));
  return {
    name: textAt(pyproject, "project", "name") ?? textAt(poetry, "name"),
    version: textAt(pyproject, "project", "version") ?? textAt(poetry, "version"),
    declared: [
      ...requirementsIn(textsIn(at(pyproject, "project", "dependencies"))),
      ...entriesAt(poetry, "dependencies").flatMap(([name, asked]) => fromPoetryEntry(name, asked)),
      ...requirementsIn(optional),
    ],
  };
}

function fromPoetryEntry(name: string, asked: unknown): Declared[] {
  const last = Array.isArray(asked) ? asked.at(-1) : asked;
  const constraint = typeof last === "string" ? last : textAt(last, "version");
  if (name === "python") return [];
  return constraint === null
    ? [{ name: normalName(name), range: null }]
    : requirementsIn([name + fromPoetry(constraint)]);
}

export function fromSetupCfg(text: string): Declaration {
  const sections = parseIni(text);
  const version = sections.get("metadata")?.get("version");
  return {
    name: sections.get("metadata")?.get("name") ?? null,
    // `attr:` and `file:` point elsewhere.
    version: version && !version.includes(":") ? version : null,
    declared: requirementsIn(sections.get("options")?.get("install-requires")?.split("\n") ?? []),
  };
}

/** Only what is written out as literals in the call to `setup`. */
export function fromSetupPy(text: string): Declaration {
  const code = text.replace(/^[ \t]*#.*$/gm, "");
  const call = code.slice(Math.max(0, code.search(/\bsetup ?\(/)));
  const literal = (keyword: string) => new RegExp(`\\b${keyword} ?= ?["']([^"'\\n]+)["']`).exec(call)?.[1] ?? null;
  const start = /\binstall_requires ?= ?\[/.exec(call);
  const texts: string[] = [];
  const rest = start ? call.slice(start.index + start[0].length) : "";
  for (const [token] of rest.matchAll(/"[^"\n]*"|'[^'\n]*'|#.*|\]/g)) {
    if (token === "]") break;
    if (!token.startsWith("#")) texts.push(token.slice(1, -1));
  }
  return { name: literal("name"), version: literal("version"), declared: requirementsIn(texts) };
}

/** A requirements file and those that it includes. Its index options are the reviewed party's, and are passed over. */
export function fromRequirementsFile(root: string, first: string): Declared[] {
  const files = new Set([first]);
  const declared: Declared[] = [];
  for (const file of files) {
    for (const line of (readSavedText(root, file) ?? "").replaceAll("\\\n", " ").split("\n").map(uncommented)) {
      const included = /^(?:-r|--requirement)[ =]*(\S+)/.exec(line)?.[1];
      if (included && files.size < MOST_INCLUDES) files.add(path.join(path.dirname(file), included));
      declared.push(...requirementsIn(line.split(/\s--/, 1)));
    }
  }
  return declared;
}

/** The `# /// script` block of a lone script (PEP 723). */
export function fromScript(text: string): Declared[] {
  const lines = text.split("\n").map((line) => line.trimEnd());
  const start = lines.indexOf("# /// script");
  const end = lines.indexOf("# ///", start);
  if (start < 0 || end < 0) return [];
  const block = lines.slice(start + 1, end).map((line) => line.slice(2));
  return requirementsIn(textsIn(at(parseTomlOrNull(block.join("\n")), "dependencies")));
}

const uncommented = (line: string) => line.replace(/(^|\s)#.*/, "").trim();
