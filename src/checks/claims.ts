import type { HandlerSummary } from "../model/review.ts";
import type { Handler, Json, ServerMap } from "../model/server-map.ts";
import { perObject } from "./memo.ts";
import { spaced } from "./wording.ts";

/** Enough for any honest description, and it bounds the patterns below. */
const MAX_TEXT = 4_000;

export type Power = "command" | "arguments" | "code" | "path" | "url" | "sql" | "template";

/** `name` is tried on the parameter's name, `text` on its schema text, `tool` on the tool's name and description. */
const POWERS: Record<Power, { name: RegExp; text: RegExp; tool: RegExp }> = {
  command: {
    name: /\b(commands?|cmds?|cmdline|script|shell|program|executable|binary|bin|interpreter)( (line|string|text|path|name))?$/,
    text: /\b(shell|bash|terminal|powershell) (command|script)|\b(command|script|program)s? to (run|execute|start)|\bexecutable\b|\bpath to .{0,30}\b(binary|interpreter)\b/i,
    tool: /\b(run|exec|execute)s? ((an?|any|the|arbitrary|given|shell|bash|terminal|system) )*(commands?|shell)\b|^(bash|shell|exec|terminal)\b/i,
  },
  arguments: {
    name: /\b(args|argv|arguments|flags|options|opts|switches|commands?|cmd|subcommand)$/,
    text: /\b(additional|extra|raw|command.line|cli) .{0,20}\b(arguments|args|flags|options)\b/i,
    tool: /\b(run|execute)s? (any|arbitrary) \w+ commands?\b/i,
  },
  code: {
    name: /\b(code|script|javascript|js|python|function|snippet|program)( (body|text|string|source))?$/,
    text: /\b(javascript|typescript|python|js|applescript|ruby) (code|expression|function|snippet|source)|\b(code|script) to (run|execute|evaluate)/i,
    tool: /\b(run|exec|execute|eval|evaluate)s? (\w+ ){0,2}(code|scripts?|javascript|js|python|applescript)\b|\brepl\b/i,
  },
  path: {
    name: /(path|file|filename|dir|directory|directories|folder|cwd|root)s?\b|\b(source|src|destination|dest|output|out|save to|location|workspace|repo|repository|uri)$/,
    text: /\b(path|director(y|ies)|folder|file ?name|file)s?\b/i,
    tool: /\b(path|file|director(y|ies)|folder)s?\b/i,
  },
  url: {
    name: /(url|uri|link|href|endpoint|host|hostname|domain|site|address|webhook|origin)s?\b/,
    text: /\b(url|uri|link|endpoint|host ?name|domain|web ?(site|page)|address)s?\b|https?:\/\//i,
    tool: /\b(url|uri|link|web ?(site|page)|http request)s?\b/i,
  },
  sql: {
    name: /\b(sql|cypher|kql|sparql|so[qs]l|statements?|ddl|where|clause)( (query|text|string))?$/,
    text: /\b(sql|cypher|kql|kusto|sparql|so[qs]l|influxql|ddl|clause)\b|\bselect (query|statement)/i,
    tool: /sql|\b(cypher|kql|kusto|sparql|so[qs]l|influxql)\b|\b(select|database|raw) (quer|statement)|\b(run|execute|read|write)s? (an? )?(query|statement)|^query\b/i,
  },
  template: { name: /\btemplate\b/, text: /\btemplate\b/i, tool: /\btemplates?\b/i },
};

function field(value: Json | undefined, key: string): Json | undefined {
  return value && typeof value === "object" && !Array.isArray(value) && Object.hasOwn(value, key)
    ? value[key]
    : undefined;
}

/** The schemas on the way down to a parameter, its own last. */
function schemasOf(handler: Handler, parameter: string): (Json | undefined)[] {
  let schema: Json | undefined = handler.inputSchema;
  return (parameter.match(/\[\]|[^.[\]{}]+/g) ?? []).map((key) => {
    schema = key === "[]" ? field(schema, "items") : field(field(schema, "properties"), key);
    return schema;
  });
}

/** The title, description and format of a parameter, or of the nearest object or array around it that has any. */
export function parameterText(handler: Handler, parameter: string): string {
  let text = "";
  for (const schema of schemasOf(handler, parameter)) {
    const own = ["title", "description", "format"]
      .map((name) => field(schema, name))
      .filter((part) => typeof part === "string");
    if (own.length) text = own.join(" ");
  }
  return text.slice(0, MAX_TEXT);
}

export const toolText = perObject((handler: Handler) =>
  [spaced(handler.name), handler.title, handler.description].filter(Boolean).join(". ").slice(0, MAX_TEXT),
);

/** A choice from a list, or a number, offers nothing free, whatever it is called. */
export function isClosed(handler: Handler, parameter: string): boolean {
  const schema = schemasOf(handler, parameter).at(-1);
  const type = field(schema, "type");
  return (
    Array.isArray(field(schema, "enum")) || /^(number|integer|boolean)$/.test(typeof type === "string" ? type : "")
  );
}

/** The parameter's own name or text says that it is a command, a path, a URL… */
export function parameterOffers(handler: Handler, parameter: string, power: Power): boolean {
  if (isClosed(handler, parameter)) return false;
  return POWERS[power].name.test(spaced(parameter)) || POWERS[power].text.test(parameterText(handler, parameter));
}

export function toolOffers(handler: Handler, power: Power): boolean {
  return POWERS[power].tool.test(toolText(handler));
}

/** Its very name says that it runs commands or code. */
export const isNamedToRun = ({ name }: Handler): boolean =>
  /^(bash|shell|exec)$|^(run|exec|execute|eval) (\w+ )?(command|shell|code|\w*script|python)$/.test(spaced(name));

export function offers(handler: Handler, parameter: string, power: Power): boolean {
  return parameterOffers(handler, parameter, power) || (toolOffers(handler, power) && !isClosed(handler, parameter));
}

const CONFINEMENT =
  /\b(only|must (be|stay)|restricted|confined|limited|sandboxed)\b[^.]{0,30}\b(within|inside|under|to) (the |an? |its )?(\w+ )?(allowed|permitted|workspace|sandbox|root|vault|project|base|configured)\b|\ballowed (director|folder|root|path)/i;

const toolConfines = perObject((handler: Handler) => CONFINEMENT.test(toolText(handler)));
const serverConfines = perObject(({ instructions }: ServerMap) =>
  CONFINEMENT.test(instructions?.slice(0, MAX_TEXT) ?? ""),
);

export function claimsConfinement(server: ServerMap, handler: Handler, parameter: string): boolean {
  return toolConfines(handler) || serverConfines(server) || CONFINEMENT.test(parameterText(handler, parameter));
}

/** A promise with no "if" attached: "read-only when configured" claims nothing of the defaults. */
export function claimsReadOnlySql(handler: Handler): boolean {
  if (typeof handler.annotations.readOnlyHint === "boolean") return handler.annotations.readOnlyHint;
  const text = toolText(handler);
  if (/\b(insert|update|delete|write)\b/i.test(text)) return false;
  // A condition takes back only the sentence that it is in.
  const isHedged = (sentence: string) => /\b(if|when|unless|mode)\b/i.test(sentence);
  const claims = (sentence: string) => /\bread.?only\b|\bonly select\b|\bselect (\w+ )?only\b/i.test(sentence);
  return text.split(/[.\n]\s/).some((sentence) => claims(sentence) && !isHedged(sentence));
}

const READS = /\b(get|list|read|search|find|show|view|describe|inspect|lookup|count|fetch)\b/;
const DESTROYS = /\b(delete|remove|drop|destroy|purge|erase|kill|uninstall|truncate|wipe|clear|reset)\b/;
const WRITES =
  /\b(create|write|update|edit|set|add|insert|save|send|post|put|move|rename|upload|download|export|install|apply|merge|push|replace|mark|generate|sync|run|execute|store)\b/;

/** What the annotations promise or, failing that, the first verb of the name. */
export function claimOf(handler: Handler): HandlerSummary["claim"] {
  const { readOnlyHint, destructiveHint, idempotentHint, openWorldHint } = handler.annotations;
  if (readOnlyHint === true) return "read-only";
  // Some SDKs write out the protocol's defaults for a tool that says nothing.
  const isSilent = destructiveHint === true && idempotentHint === false && openWorldHint === true;
  if (destructiveHint === true && !isSilent) return "destructive";
  if (readOnlyHint === false && !isSilent) return "writes";
  const name = spaced(handler.name);
  const at = (verbs: RegExp) => verbs.exec(name)?.index ?? Number.POSITIVE_INFINITY;
  // In `archive_list` the last word is the thing acted on. It is a verb only after a plural, as in `notes_list`.
  const endsInNoun = /[^s] (list|view|count)$/.test(name) && at(READS) > name.lastIndexOf(" ");
  if (!endsInNoun && at(READS) < Math.min(at(DESTROYS), at(WRITES)) && !/\b(and|or)\b/.test(name)) return "read-only";
  if (DESTROYS.test(name)) return "destructive";
  return WRITES.test(name) ? "writes" : null;
}

export function admitsChanges(text: string): boolean {
  return /\b(creat|writ|updat|edit|sav|stor|download|export|delet|remov|clear|mark|modif|generat|output|cach|clon|run|execut)(e|es|ed|s|ing|y|ies)?\b/i.test(
    text,
  );
}
