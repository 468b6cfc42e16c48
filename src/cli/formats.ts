import type { Report } from "../model/review.ts";
import type { TerminalOptions } from "../report/terminal.ts";

type Renderer = (report: Report, options: TerminalOptions & { cwd: string }) => string;

/** A run loads only the renderer that it needs. */
export const RENDERERS = {
  terminal: async () => (await import("../report/terminal.ts")).renderTerminal,
  markdown: async () => (await import("../report/markdown.ts")).renderMarkdown,
  json: async () => (await import("../report/json.ts")).renderJson,
  sarif: async () => (await import("../catalogue.ts")).renderSarif,
  html: async () => (await import("../report/html.ts")).renderHtml,
} satisfies Record<string, () => Promise<Renderer>>;

export type Format = keyof typeof RENDERERS;

export const FORMATS = Object.keys(RENDERERS) as Format[];

const ENDINGS: [RegExp, Format][] = [
  [/\.sarif(\.json)?$/i, "sarif"],
  [/\.json$/i, "json"],
  [/\.html?$/i, "html"],
  [/\.(md|markdown)$/i, "markdown"],
];

export const formatOfFile = (name = ""): Format => ENDINGS.find(([ending]) => ending.test(name))?.[1] ?? "terminal";
