import type { Message } from "sarif";
import { leadingMarkdown } from "../markdown/inline.ts";

/**
 * SARIF reads `[text](target)` in a plain message as a link and `{0}` as a placeholder, and viewers may show the
 * message as Markdown.
 */
export function messageOf(...sentences: string[]): Message {
  const text = leadingMarkdown(sentences.filter(Boolean).flatMap((sentence) => [sentence, " "]));
  return { text: text.replaceAll("](", "] (").replace(/[{}]/g, "$&$&") || "No message." };
}
