// Knows a library's parts where a bundler has copied them in: by the path comments between statements, or failing
// those, by strings and shapes that survive minifying.
import { intrinsic } from "../../../ir/build.ts";
import type { Expr } from "../../../ir/ir.ts";
import type { Fingerprint, Library } from "../../../libraries/define.ts";
import type { Span } from "./context.ts";

/** No bundle that holds a library is smaller. */
const BUNDLE_FROM = 40_000;
const PATH_COMMENT = /^[ \t]*\/\/(?:#region)? ?(\S*[/.:]\S*|#endregion)[ \t\r]*$/gm;
const PACKAGE_IN_PATH = /.*node_modules\/((?:@[^/]+\/)?[^/.][^/]*)\//;
/** A module's wrapper holds the text of all its functions, and is none of them. */
const SETS_EXPORTS = /["'`]__esModule["'`]|\.exports\s*=[^=]/;
const REGISTERS = /\.(?:registerTool|addTool|tool)\(\s*["'`\w{]/g;

/** The package whose code follows this gap between statements; null for the bundle's own; undefined if it does not say. */
export function packageAfter(gap: string): string | null | undefined {
  if (!gap.includes("//")) return undefined;
  const path = [...gap.matchAll(PATH_COMMENT)].at(-1)?.[1];
  return path === undefined || path.includes("://") ? undefined : (PACKAGE_IN_PATH.exec(path)?.[1] ?? null);
}

interface Known {
  module: string;
  fingerprint: Fingerprint;
}

export interface Recognised {
  expr: Expr;
  /** The function was a whole module's wrapper. */
  isModule: boolean;
}

export class Recogniser {
  readonly #text: string;
  readonly #known: Known[];
  #markers: { at: number; known: Known }[] | undefined;
  #registrations: number[] | undefined;

  constructor(text: string, libraries: readonly Library[]) {
    this.#text = text;
    this.#known =
      text.length < BUNDLE_FROM
        ? []
        : libraries.flatMap(({ modules, fingerprints }) =>
            fingerprints.map((fingerprint) => ({ module: (modules[0] ?? "").replace(/\/\*$/, ""), fingerprint })),
          );
  }

  byNames(kind: "classWith" | "objectWith", names: () => string[]): Recognised | undefined {
    if (this.#known.length === 0) return undefined;
    const present = names();
    const wanted = (print: Fingerprint) =>
      kind === "classWith" ? "classWith" in print && print.classWith : "objectWith" in print && print.objectWith;
    const found = recognised(
      this.#known.find(({ fingerprint }) =>
        (wanted(fingerprint) || undefined)?.every((name) => present.includes(name)),
      ),
    );
    return found && kind === "objectWith" ? { ...found, expr: intrinsic("export-table", [found.expr], 0) } : found;
  }

  byText({ start, end }: Span, isClass = false): Recognised | undefined {
    this.#markers ??= this.#findMarkers();
    for (
      let index = firstFrom(this.#markers, start, (marker) => marker.at);
      (this.#markers[index]?.at ?? end) < end;
      index++
    ) {
      const known = this.#markers[index]?.known;
      if (!known || !("functionWith" in known.fingerprint) || end - start > known.fingerprint.maxLength) continue;
      if (isClass !== (known.fingerprint.onlyClass ?? false)) continue;
      const code = this.#text.slice(start, end);
      const { functionWith, without, module } = known.fingerprint;
      if ((without && code.includes(without)) || (!module && SETS_EXPORTS.test(code))) continue;
      if (functionWith.every((marker) => code.includes(marker))) return recognised(known);
    }
    return undefined;
  }

  registersTools({ start, end }: Span): boolean {
    this.#registrations ??= [...this.#text.matchAll(REGISTERS)].map((match) => match.index);
    return (this.#registrations[firstFrom(this.#registrations, start, (at) => at)] ?? end) < end;
  }

  #findMarkers(): { at: number; known: Known }[] {
    const byMarker = new Map<string, Known[]>();
    for (const known of this.#known) {
      const marker = "functionWith" in known.fingerprint ? known.fingerprint.functionWith[0] : undefined;
      if (marker) byMarker.set(marker, [...(byMarker.get(marker) ?? []), known]);
    }
    if (byMarker.size === 0) return [];
    const escaped = [...byMarker.keys()]
      .sort((left, right) => right.length - left.length)
      .map((marker) => marker.replace(/[^\w ]/g, "\\$&"));
    return [...this.#text.matchAll(new RegExp(escaped.join("|"), "g"))].flatMap((match) =>
      (byMarker.get(match[0]) ?? []).map((known) => ({ at: match.index, known })),
    );
  }
}

function recognised(known: Known | undefined): Recognised | undefined {
  if (!known) return undefined;
  const { module, fingerprint } = known;
  return { expr: { kind: "library", module, path: fingerprint.as }, isModule: "module" in fingerprint };
}

function firstFrom<Item>(sorted: readonly Item[], from: number, position: (item: Item) => number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (position(sorted[middle] as Item) < from) low = middle + 1;
    else high = middle;
  }
  return low;
}
