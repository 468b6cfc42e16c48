// Finds a file's top-level declarations without parsing it, so that only those that are used are ever parsed.

export interface Span {
  start: number;
  end: number;
}

export interface Outlined extends Span {
  kind: "func" | "type" | "var" | "const";
  names: string[];
  /** The name of a method's type. */
  receiver?: string;
  /** The patterns of a `go:embed` line above it. */
  embeds?: string[];
}

export interface Outline {
  packageName: string | undefined;
  imports: { path: string; alias: string | undefined }[];
  /** The span of a `var` or a `type` leaves out its keyword. Constants stay in their group, which `iota` needs. */
  declarations: Outlined[];
  /** False where brackets or quotes do not pair up, or something is no declaration. */
  sound: boolean;
}

const NAME = "[\\p{L}_][\\p{L}\\p{N}_]*";
const KEYWORD = /(package|import|func|type|var|const)\b\s*/y;
const FUNCTION = new RegExp(`func\\s*(?:\\(\\s*(?:${NAME}(?=[\\s*]))?[\\s*]*(${NAME})[^)]*\\)\\s*)?(${NAME})`, "uy");
const NAMES = new RegExp(`${NAME}(?:\\s*,\\s*${NAME})*`, "uy");
const IMPORT = new RegExp(`^(${NAME}|\\.)?\\s*["\`]([^"\`]+)`, "u");
const ENDS_STATEMENT = /[\w)\]}"'`\u0080-\uffff]/;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Where the quoted text that opens at `at` closes, or -1. */
function closingQuote(text: string, at: number): number {
  const quote = text[at];
  if (quote === "`") return text.indexOf("`", at + 1);
  for (let index = at + 1; index < text.length && text[index] !== "\n"; index++) {
    if (text[index] === quote) return index;
    if (text[index] === "\\") index++;
  }
  return -1;
}

/** Splits at the ends of statements outside any bracket. */
function statementsIn(text: string, within: Span, outline: Outline): Span[] {
  const spans: Span[] = [];
  let [depth, start, last] = [0, -1, -1];
  const close = (): void => {
    if (start !== -1) spans.push({ start, end: last + 1 });
    start = -1;
  };
  for (let at = within.start; at < within.end; at++) {
    const character = text[at];
    if (character === " " || character === "\t" || character === "\r") continue;
    if (character === "\n" || character === ";") {
      if (depth === 0 && (character === ";" || ENDS_STATEMENT.test(text[last] ?? ""))) close();
      // A bracket that is never closed must not swallow the functions below it.
      if (depth > 0 && within.start === 0 && text.startsWith("}\n\nfunc ", at - 2) && text[at - 3] === "\n") {
        outline.sound = false;
        depth = 0;
        close();
      }
      continue;
    }
    if (character === "/" && (text[at + 1] === "/" || text[at + 1] === "*")) {
      const isLine = text[at + 1] === "/";
      const end = text.indexOf(isLine ? "\n" : "*/", at + 2);
      at = end === -1 ? within.end : isLine ? end - 1 : end + 1;
      continue;
    }
    if (start === -1) start = at;
    if (character === '"' || character === "'" || character === "`") {
      const end = closingQuote(text, at);
      if (end === -1) outline.sound = false;
      else at = end;
    } else if (character === "(" || character === "[" || character === "{") depth++;
    else if (character === ")" || character === "]" || character === "}") {
      if (depth === 0) outline.sound = false;
      else depth--;
    }
    last = at;
  }
  if (depth > 0) outline.sound = false;
  close();
  return spans;
}

export function outlineOf(text: string): Outline {
  const outline: Outline = { packageName: undefined, imports: [], declarations: [], sound: true };
  const namesOf = ({ start }: Span) => matchAt(NAMES, text, start)?.[0].split(/\s*,\s*/) ?? [];
  let previous = 0;
  for (const span of statementsIn(text, { start: 0, end: text.length }, outline)) {
    const [head = "", keyword] = matchAt(KEYWORD, text, span.start) ?? [];
    const rest = { start: span.start + head.length, end: span.end };
    const isGroup = keyword !== "func" && text[rest.start] === "(";
    const specs = isGroup ? statementsIn(text, { start: rest.start + 1, end: rest.end - 1 }, outline) : [rest];
    if (keyword === "package") outline.packageName ??= namesOf(rest)[0];
    else if (keyword === "import") {
      for (const { start, end } of specs) {
        const [, alias, path] = IMPORT.exec(text.slice(start, end)) ?? [];
        if (path) outline.imports.push({ path, alias });
      }
    } else if (keyword === "func") {
      const [, receiver, name] = matchAt(FUNCTION, text, span.start) ?? [];
      if (name) outline.declarations.push({ ...span, kind: "func", names: [name], receiver });
      else outline.sound = false;
    } else if (keyword === "const")
      outline.declarations.push({ ...span, kind: "const", names: specs.flatMap(namesOf) });
    else if (keyword === "var" || keyword === "type") {
      for (const spec of specs) {
        const embeds = [...text.slice(previous, spec.start).matchAll(/\/\/go:embed (.+)/g)].flatMap(([, line = ""]) =>
          line.replaceAll('"', "").trim().split(/\s+/),
        );
        outline.declarations.push({
          ...spec,
          kind: keyword,
          names: namesOf(spec),
          ...(embeds.length > 0 && { embeds }),
        });
        previous = spec.end;
      }
    } else outline.sound = false;
    previous = span.end;
  }
  if (outline.packageName === undefined) outline.sound = false;
  return outline;
}
