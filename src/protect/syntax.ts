// Small edits of a JSON, TOML or YAML text that leave its comments and layout as they are.
import type { Format } from "../clients/document.ts";
import { itemsOf, membersOf, type Node } from "../clients/tree.ts";
import type { Json } from "../model/server-map.ts";

type Edit = [start: number, end: number, put: string];

const COMMENT = String.raw`(?:\/\/|#)[^\r\n]*|\/\*[\s\S]*?\*\/`;
const UP_TO_COMMA = new RegExp(`^(?:\\s|${COMMENT})*?,`);
const REST_OF_LINE = /^[ \t]*(,?)[ \t]*(?:(?:\/\/|#)[^\r\n]*|\/\*[^\r\n]*?\*\/[ \t]*)?(?=[\r\n]|$)/;

/** Each method gives the text after one edit. Its nodes must be those of this text. */
export class Syntax {
  readonly #text: string;
  readonly #format: Format;
  readonly #lineEnd: string;

  constructor(text: string, format: Format) {
    this.#text = text;
    this.#format = format;
    this.#lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  }

  replace(node: Node, value: Json): string {
    const afterKey = node.keys?.[0]?.[1];
    // YAML's blocks start on the next line, and its null may be no text at all.
    if (this.#format === "yaml" && afterKey && (typeof node.value === "object" || this.#startsLine(node.start)))
      return this.#edited([afterKey, Math.max(this.#endOf(node), afterKey + 1), `: ${this.#written(value)}`]);
    return this.#edited([node.start, this.#endOf(node), this.#written(value)]);
  }

  rename(member: Node, key: string): string {
    return this.#edited(...(member.keys ?? []).map(([start, end]): Edit => [start, end, this.#key(key)]));
  }

  /** Puts it after the member `after`, or else last. */
  add(map: Node, key: string, value: Json, after?: string): string {
    const pair = this.#pair(key, value);
    const members = membersOf(map).filter(([, it]) => this.#format !== "toml" || !this.#isTable(it));
    const anchor = (members.find(([name]) => name === after) ?? members.at(-1))?.[1];
    if (!anchor && this.#isBracketed(map)) return this.#edited([map.start + 1, map.start + 1, pair]);
    const end = this.#endOf(anchor ?? map);
    const rest = REST_OF_LINE.exec(this.#text.slice(end, end + 4096));
    const lineEnd = end + (rest?.[0].length ?? 0);
    const start = anchor?.keys?.[0]?.[0];
    const prefix = start === undefined ? "" : this.#before(start);
    if (!this.#isBracketed(map)) {
      const indent = this.#format === "yaml" ? prefix.replace(/[^\uFEFF]/g, " ") : prefix;
      return this.#edited([lineEnd, lineEnd, this.#lineEnd + indent.replace("\uFEFF", "") + pair]);
    }
    if (!rest || prefix.trim() !== "") return this.#edited([end, end, `, ${pair}`]);
    const hasComma = UP_TO_COMMA.test(this.#text.slice(end, map.end));
    if (hasComma && !rest[1]) return this.#edited([end, end, `, ${pair}`]);
    return this.#edited(
      [end, end, hasComma ? "" : ","],
      [lineEnd, lineEnd, `${this.#lineEnd}${prefix}${pair}${rest[1]}`],
    );
  }

  /** A table or a block goes line by line, so that its comments stay. */
  remove(map: Node, member: Node): string {
    const [, inner] = (this.#isTable(member) && membersOf(member)[0]) || [];
    if (inner) return this.remove(member, inner);
    const start = member.keys?.[0]?.[0] ?? member.start;
    const siblings = membersOf(map).map(([, it]) => it);
    if (this.#isBracketed(map)) return this.#cut(start, member, map, siblings);
    const next = siblings[siblings.indexOf(member) + 1]?.keyStart;
    // The first member of an item in a YAML list shares its line with the dash.
    if (this.#format === "yaml" && !this.#startsLine(start) && next) return this.#edited([start, next, ""]);
    return this.#edited(this.#withLine(start - this.#before(start).length, this.#endOf(member)));
  }

  /** Puts them on a line of their own where each item has one. The list must not be empty. */
  prepend(list: Node, values: Json[]): string {
    const { start } = itemsOf(list)[0] ?? list;
    const items = values.map((value) => this.#written(value));
    const newLine = this.#lineEnd + this.#before(start);
    if (!this.#isBracketed(list)) return this.#edited([start, start, items.join(newLine) + newLine]);
    return this.#edited([start, start, `${items.join(", ")},${this.#startsLine(start) ? newLine : " "}`]);
  }

  /** Drops the first `count` items, or only the first where comments lie between them. One more must follow. */
  shift(list: Node, count: number): string {
    const items = itemsOf(list);
    const [first = list, kept = list] = [items[0], items[count]];
    const gaps = items.slice(0, count).map((it, at) => this.#text.slice(it.end, items[at + 1]?.start));
    if (gaps.every((gap) => /^[\s,-]*$/.test(gap))) return this.#edited([first.start, kept.start, ""]);
    if (this.#isBracketed(list)) return this.#cut(first.start, first, list, items);
    return this.#edited(this.#withLine(first.start - this.#before(first.start).length, first.end));
  }

  /** Takes a member or an item out of its brackets, with one comma. */
  #cut(start: number, node: Node, holder: Node, siblings: Node[]): string {
    const commaAfter = ({ end }: Node) => {
      const upTo = UP_TO_COMMA.exec(this.#text.slice(end, holder.end))?.[0];
      return upTo === undefined ? null : end + upTo.length - 1;
    };
    const before = siblings[siblings.indexOf(node) - 1];
    const comma = commaAfter(node) ?? (before ? commaAfter(before) : null);
    if (comma === null) return this.#edited(this.#withLine(start, node.end));
    if (comma === node.end) {
      const spaces = /^ */.exec(this.#text.slice(comma + 1, holder.end))?.[0].length ?? 0;
      return this.#edited(this.#withLine(start, comma + 1 + spaces));
    }
    if (comma < start && /^, *$/.test(this.#text.slice(comma, start))) return this.#edited([comma, node.end, ""]);
    return this.#edited([comma, comma + 1, ""], this.#withLine(start, node.end));
  }

  /** The removal of a stretch, and of its line too where nothing else is on it. */
  #withLine(start: number, end: number): Edit {
    const rest = /^[ \t]*(?=[\r\n]|$)/.exec(this.#text.slice(end, end + 4096));
    if (!rest || !this.#startsLine(start)) return [start, end, ""];
    const lineStart = start - this.#before(start).length;
    const previous = /(\r\n?|\n)$/.exec(this.#text.slice(Math.max(0, lineStart - 2), lineStart))?.[0] ?? "";
    return [lineStart - previous.length, end + rest[0].length, ""];
  }

  /** What its line holds before it. */
  #before(offset: number): string {
    const lineStart = Math.max(...["\n", "\r"].map((end) => this.#text.lastIndexOf(end, offset - 1))) + 1;
    return this.#text.slice(lineStart, offset);
  }

  #startsLine = (offset: number) => this.#before(offset).trim() === "";

  /** A block of YAML takes in the line ends and comments that follow it. */
  #endOf(node: Node): number {
    const last = this.#isBracketed(node) ? undefined : (itemsOf(node).at(-1) ?? membersOf(node).at(-1)?.[1]);
    if (last && this.#format === "yaml") return this.#endOf(last);
    return node.start + this.#text.slice(node.start, node.end).trimEnd().length;
  }

  #isBracketed = (node: Node) => this.#text[node.start] === (Array.isArray(node.value) ? "[" : "{");
  #isTable = (node: Node) => node.value instanceof Map && !this.#isBracketed(node);

  #key(key: string): string {
    const isPlain = /^[A-Za-z_][\w-]*$/.test(key) && !/^(true|false|null|yes|no|on|off|y|n)$/i.test(key);
    return this.#format !== "json" && isPlain ? key : this.#written(key);
  }

  #pair(key: string, value: Json): string {
    return `${this.#key(key)}${this.#format === "toml" ? " =" : ":"} ${this.#written(value)}`;
  }

  /** On one line. All three formats take JSON's strings, but for the controls that JSON leaves as they are. */
  #written(value: Json): string {
    if (Array.isArray(value)) return `[${value.map((it) => this.#written(it)).join(", ")}]`;
    if (value !== null && typeof value === "object") {
      const pairs = Object.entries(value).map(([key, it]) => this.#pair(key, it));
      return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
    }
    const escaped = (it: string) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029\ufeff]/g, escaped);
  }

  /** Of two insertions at one place, the first comes first. */
  #edited(...edits: Edit[]): string {
    return edits
      .toSorted(([a], [b]) => a - b)
      .reduceRight((text, [start, end, put]) => text.slice(0, start) + put + text.slice(end), this.#text);
  }
}
