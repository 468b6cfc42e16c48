import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { type DefaultTreeAdapterTypes as Dom, parse } from "parse5";

/** Markdown as GitHub's dialect reads it, with any HTML in it let through. */
export function markdownToHtml(markdown: string): string {
  const options = { allowDangerousHtml: true, allowDangerousProtocol: true };
  return micromark(markdown, { ...options, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
}

function* nodesIn(node: Dom.Node): Generator<Dom.Node> {
  yield node;
  if ("childNodes" in node) for (const child of node.childNodes) yield* nodesIn(child);
}

/** The text under a node, without that of the elements named in `skipped`. */
export function textOf(node: Dom.Node, skipped: string[] = []): string {
  if ("value" in node) return node.value;
  if (skipped.includes(node.nodeName)) return " ";
  return "childNodes" in node ? node.childNodes.map((child) => textOf(child, skipped)).join("") : "";
}

/** HTML as a browser reads it. */
export function parsed(html: string) {
  const faults: string[] = [];
  const document = parse(html, { onParseError: ({ code }) => faults.push(code) });
  const nodes = [...nodesIn(document)];
  const elements = nodes.filter((node) => "tagName" in node);
  const all = (selector: RegExp) => elements.filter(({ tagName }) => selector.test(tagName));
  return {
    document,
    faults,
    nodes,
    elements,
    texts: (selector: RegExp) => all(selector).map((element) => textOf(element)),
    rows: all(/^tr$/).map((row) => row.childNodes.filter((cell) => "tagName" in cell).map((cell) => textOf(cell))),
    values: (attribute: string) =>
      elements.flatMap(({ attrs }) => attrs.filter(({ name }) => name === attribute).map(({ value }) => value)),
  };
}
