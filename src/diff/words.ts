// Changes to what the model reads: descriptions, schemas, annotations and instructions.
import { printable } from "../checks/secrets.ts";
import { canonicalJson, sortedSet } from "../lock/canonical.ts";
import { changedFields, idOf, sameInstructions } from "../lock/definitions.ts";
import type { Change } from "../model/diff.ts";
import { LIST_NAMES, type ListName } from "../model/live.ts";
import type { Definition, Definitions } from "../model/lock.ts";
import { at, entriesAt, isFields, textAt, textsIn } from "../util/json.ts";
import { quoted } from "./capabilities.ts";
import { keyOf, type Snapshot } from "./snapshot.ts";

export const KIND_OF = {
  tools: "tool",
  prompts: "prompt",
  resources: "resource",
  resourceTemplates: "resource",
} as const;

/** Exact between two listings. Code that is indented anew says the same. */
type Form = "wire" | "code" | "mixed";

const textOf = (value: unknown) => (typeof value === "string" ? value : value == null ? "" : canonicalJson(value));
const squeezed = (value: unknown) =>
  textOf(value)
    .replace(/\s+|\\n/g, " ")
    .replace(/ +/g, " ")
    .trim();

function changed(what: string, tools: string[], message: string, values?: [unknown, unknown]): Change {
  const texts = values && printable({ before: textOf(values[0]), after: textOf(values[1]) });
  return { area: "definition", change: "changed", needsApproval: true, what, tools, message, ...texts };
}

const withoutDescription = (schema: unknown) => (isFields(schema) ? { ...schema, description: undefined } : schema);

function schemaChanges(name: string, old: Definition, now: Definition, form: Form): Change[] {
  const [before, after] = [old, now].map((it) => new Map(entriesAt(it, "inputSchema", "properties"))) as [
    Map<string, unknown>,
    Map<string, unknown>,
  ];
  const changes: Change[] = [];
  const note = (verb: string, names: string[]) => {
    if (names.length > 0) changes.push(changed("inputSchema", [name], `\`${name}\` ${verb} ${quoted(names, 8)}.`));
  };
  const onlyIn = (all: Iterable<string>, other: { has(name: string): boolean }) =>
    [...all].filter((it) => !other.has(it));
  note("now takes", onlyIn(after.keys(), before));
  note("no longer takes", onlyIn(before.keys(), after));
  const shared = [...after.keys()].filter((it) => before.has(it));
  for (const parameter of shared) {
    const [a, b] = [before.get(parameter), after.get(parameter)];
    const of = `\`${parameter}\` in \`${name}\``;
    const texts: [unknown, unknown] = [at(a, "description"), at(b, "description")];
    if (squeezed(texts[0]) !== squeezed(texts[1]))
      changes.push(changed("inputSchema", [name], `The description of ${of} changed.`, texts));
    const rules: [unknown, unknown] = [withoutDescription(a), withoutDescription(b)];
    if (form !== "mixed" && squeezed(rules[0]) !== squeezed(rules[1]))
      changes.push(changed("inputSchema", [name], `The schema of ${of} changed.`, rules));
  }
  const required = (it: Definition) =>
    new Set(textsIn(at(it, "inputSchema", "required")).filter((x) => shared.includes(x)));
  note("now requires", onlyIn(required(now), required(old)));
  note("no longer requires", onlyIn(required(old), required(now)));
  return changes;
}

function definitionChanges(kind: ListName, old: Definition, now: Definition, form: Form): Change[] {
  const name = textAt(now, "name") ?? idOf(kind, now) ?? "";
  const fields = sortedSet([...changedFields(kind, old, now), ...changedFields(kind, now, old)]);
  return fields.flatMap((field) => {
    const values: [unknown, unknown] = [at(old, field), at(now, field)];
    if (form !== "wire" && squeezed(values[0]) === squeezed(values[1])) return [];
    if (form === "mixed" && (values.includes(undefined) || !/^(title|description|inputSchema)$/.test(field))) return [];
    const detailed = field === "inputSchema" ? schemaChanges(name, old, now, form) : [];
    if (detailed.length > 0 || (field === "inputSchema" && form === "mixed")) return detailed;
    return changed(field, [name], `The ${field} of \`${name}\` changed.`, values);
  });
}

/** The same change in many tools, as from a shared schema, is one. */
function merged(changes: Change[]): Change[] {
  const groups = new Map<string, Change[]>();
  for (const change of changes) {
    const [tool = ""] = change.tools;
    const id = JSON.stringify([change.message.replace(`\`${tool}\``, ""), change.before, change.after]);
    groups.set(id, [...(groups.get(id) ?? []), change]);
  }
  return [...groups.values()].map((group) => {
    const first = group[0] as Change;
    const tools = group.flatMap((it) => it.tools);
    const each = tools.length > 1 && first.message.startsWith("`") ? `each of ${quoted(tools)}` : quoted(tools);
    return { ...first, tools, message: first.message.replace(`\`${tools[0]}\``, () => each) };
  });
}

function formsOf(old: Snapshot, now: Snapshot): [Definitions | null, Definitions | null, Form] {
  if (old.listed && now.listed) return [old.listed, now.listed, "wire"];
  if (old.declared && now.declared) return [old.declared, now.declared, "code"];
  return [old.declared ?? old.pinned, now.declared ?? now.pinned, "mixed"];
}

/** Of what both sides have. */
export function wordChanges(old: Snapshot, now: Snapshot): Change[] {
  const [before, after, form] = formsOf(old, now);
  if (!before || !after) return [];
  const [oldWords, newWords] = [old, now].map(
    ({ profile }) => new Map(profile.handlers.map((it) => [keyOf(it), it.words])),
  );
  const changes = LIST_NAMES.flatMap((kind) => {
    const earlier = new Map(before[kind].map((it) => [idOf(kind, it), it]));
    const same = new Set(before[kind].map((it) => canonicalJson(it)));
    return after[kind].flatMap((definition) => {
      const known = earlier.get(idOf(kind, definition));
      if (!known || same.has(canonicalJson(definition))) return [];
      if (form !== "mixed") return definitionChanges(kind, known, definition, form);
      // A listing and the code never agree to the letter, so the hashes say whether anything changed.
      const name = textAt(definition, "name") ?? "";
      const key = keyOf({ kind: KIND_OF[kind], name });
      if (oldWords?.get(key) === newWords?.get(key) || !oldWords?.has(key)) return [];
      const found = definitionChanges(kind, known, definition, form);
      return found.length > 0
        ? found
        : changed("definition", [name], `The schema or annotations of \`${name}\` changed.`);
    });
  });
  const isSame = {
    wire: sameInstructions(before, after.instructions),
    code: squeezed(before.instructions) === squeezed(after.instructions),
    mixed: old.profile.instructions === now.profile.instructions,
  }[form];
  const texts: [unknown, unknown] = [before.instructions, after.instructions];
  return [
    ...(isSame ? [] : [changed("instructions", [], "The server's instructions changed.", texts)]),
    ...merged(changes),
  ];
}
