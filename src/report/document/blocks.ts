// The written review as a tree, which Markdown and HTML both print. Its strings are raw: each writer escapes them all.

export type Tone = "grave" | "bad" | "warn" | "good" | "unsure" | "quiet";

/** A string is prose, in which `backticks` mark code. */
export type Inline =
  | string
  | { kind: "code"; text: string }
  | { kind: "strong"; text: string }
  | { kind: "badge"; text: string; tone: Tone }
  /** `to` is never reviewed text. */
  | { kind: "link"; text: string; to: string };

export type Text = Inline | Inline[];

export type Fact = [label: string, value: Text];

export interface Step {
  place: Text;
  note: string;
  code: string | null;
}

export interface Section {
  kind: "section";
  title: Text;
  blocks: Block[];
  id?: string;
  /** A page shows only the title and this, until the reader opens it. */
  teaser?: Text;
}

export type Block =
  | Section
  | { kind: "paragraph" | "aside"; text: Text }
  | { kind: "facts"; rows: Fact[] }
  | { kind: "table"; headings: string[]; rows: Text[][] }
  | { kind: "list"; items: Text[] }
  | { kind: "steps"; steps: Step[] }
  | { kind: "listing"; code: string; language: string };

export const code = (text: string): Inline => ({ kind: "code", text });
export const strong = (text: string): Inline => ({ kind: "strong", text });
export const badge = (text: string, tone: Tone): Inline => ({ kind: "badge", text, tone });
export const link = (text: string, to: string): Inline => ({ kind: "link", text, to });

export const inlinesOf = (text: Text): Inline[] => (Array.isArray(text) ? text : [text]);
export const isEmpty = (text: Text): boolean =>
  inlinesOf(text).every((inline) => (typeof inline === "string" ? inline : inline.text) === "");

export function joined(texts: Text[], separator: string): Inline[] {
  const present = texts.filter((text) => !isEmpty(text));
  return present.flatMap((text, index) => [...(index > 0 ? [separator] : []), ...inlinesOf(text)]);
}

/** The first `limit` names as code, and how many are left. */
export function names(all: string[], limit: number): Inline[] {
  if (all.length <= limit + 1) return joined(all.map(code), ", ");
  return [...joined(all.slice(0, limit).map(code), ", "), ` and ${all.length - limit} more`];
}

// Each of these gives no block where it has nothing to say.

export function paragraph(text: Text): Block[] {
  return isEmpty(text) ? [] : [{ kind: "paragraph", text }];
}

/** A paragraph of less weight: a key to a table, a caveat. */
export function aside(text: Text): Block[] {
  return isEmpty(text) ? [] : [{ kind: "aside", text }];
}

export function facts(all: Fact[]): Block[] {
  const rows = all.filter(([, value]) => !isEmpty(value));
  return rows.length > 0 ? [{ kind: "facts", rows }] : [];
}

export function table(headings: string[], rows: Text[][]): Block[] {
  return rows.length > 0 ? [{ kind: "table", headings, rows }] : [];
}

export function list(items: Text[]): Block[] {
  return items.length > 0 ? [{ kind: "list", items }] : [];
}

export function steps(all: Step[]): Block[] {
  return all.length > 0 ? [{ kind: "steps", steps: all }] : [];
}

export function listing(text: string, language = ""): Block[] {
  return text.trim() ? [{ kind: "listing", code: text, language }] : [];
}

export function section(title: Text, blocks: Block[], more: Pick<Section, "id" | "teaser"> = {}): Section[] {
  return blocks.length > 0 ? [{ kind: "section", title, blocks, ...more }] : [];
}
