import { type Node, type ParseError, parseTree } from "jsonc-parser";
import { TargetError } from "../../model/errors.ts";
import { shown } from "../../util/messages.ts";

/** One JSON value in a file. The offsets in `tree` count from `start`. */
export interface Document {
  tree: Node;
  start: number;
}

/** The file as one value; else a value on each line, as in a log of stdio or an event stream. */
export function documentsIn(text: string, label: string): Document[] {
  // As copied from a chat or a README. Spaces keep every offset.
  const whole = parse(
    text.replace(/^```\w*$/gm, (fence) => " ".repeat(fence.length)),
    label,
  );
  if (whole.tree && whole.errors.length === 0) return [{ tree: whole.tree, start: 0 }];

  const documents: Document[] = [];
  for (const { 0: line, 1: json = "", index } of text.matchAll(/^(?:data: ?)?(\{.*\})[ \t]*$/gm)) {
    const { tree, errors } = parse(json, label);
    if (tree && errors.length === 0) documents.push({ tree, start: index + line.indexOf("{") });
  }
  const isMessage = ({ tree }: Document) => member(tree, "jsonrpc") !== undefined;
  // A line that is cut off may have been the one with the poisoned tool.
  const started = text.match(/^(?:data: ?)?\{/gm)?.length;
  if (documents.some(isMessage) && documents.length === started) return documents;
  if (text.trim() === "") throw new TargetError(`${shown(label)} is empty. Save the server's tools/list reply in it.`);
  const line = text.slice(0, whole.errors[0]?.offset).split("\n").length;
  throw new TargetError(`${shown(label)} is not valid JSON (line ${line}). Correct it, or save it again.`);
}

/** The last of that name, which is the one that a client's parser keeps. */
export function member(node: Node | undefined, name: string): Node | undefined {
  if (node?.type !== "object") return undefined;
  return node.children?.findLast((property) => property.children?.[0]?.value === name)?.children?.[1];
}

function parse(text: string, label: string): { tree: Node | undefined; errors: ParseError[] } {
  const errors: ParseError[] = [];
  try {
    return { tree: parseTree(text, errors, { allowTrailingComma: true }), errors };
  } catch {
    throw nestedTooDeeply(label);
  }
}

export function nestedTooDeeply(label: string): TargetError {
  return new TargetError(`${shown(label)} nests its values too deeply to be a list of tools. Check the file.`);
}
