// Servers that can be named but not analysed: compiled ones, and those in other languages.
import path from "node:path";
import type { Package } from "../model/package.ts";
import { emptyServerMap, type ServerMap } from "../model/server-map.ts";
import { readSavedText } from "../util/disk.ts";
import { shown } from "../util/messages.ts";
import { binaryKind } from "./binaries.ts";
import { ecosystemOf, languageOf } from "./code-files.ts";
import { interpreterLine } from "./interpreter-line.ts";
import { isProduct } from "./projects/find.ts";
import { loneFile, type Source } from "./source.ts";

export const ONLY_ANALYSED = "only JavaScript, TypeScript, Python and Go are analysed";

/** A language, its manifests, and how they name an MCP SDK. */
const SDKS: [language: string, manifest: RegExp, sdk: RegExp][] = [
  ["Rust", /^Cargo\.toml$/, /^[ \t]*(\[[\w.-]*dependencies\.)?(rmcp|rust-mcp-sdk|mcp[-_](sdk|core)(-rs)?)[ .=\]]/m],
  [
    "Java or Kotlin",
    /^(pom\.xml|build\.gradle(\.kts)?|libs\.versions\.toml)$/,
    /io\.modelcontextprotocol|-mcp-server-|starter-mcp-server/,
  ],
  ["C#", /\.csproj$/, /Include="ModelContextProtocol/],
  ["Ruby", /^Gemfile$|\.gemspec$/, /(gem|dependency)[ (]["'](fast-)?mcp["']/],
  ["PHP", /^composer\.json$/, /"(mcp\/sdk|php-mcp\/server|laravel\/mcp)" ?:/],
  ["Swift", /^Package\.swift$/, /modelcontextprotocol\/swift-sdk/],
  ["Dart", /^pubspec\.yaml$/, /^ +(dart_mcp|mcp_dart):/m],
];

function unreadServer(language: string, what: string, why: string): ServerMap {
  return { ...emptyServerMap(language), blindSpots: [{ what, why }] };
}

/** A real file that is compiled, or in another language. Null for one that can be analysed. */
export function unreadFile(file: string): Source | null {
  if (ecosystemOf(file)) return null;
  const name = shown(path.basename(file));
  const kind = binaryKind(file);
  const language = languageOf(file) ?? scriptLanguage(file);
  if (kind) {
    const why = `${name} is ${kind}, and compiled code is not analysed. Watch it run with --live, or review its source: a repository, or go:module.`;
    return { ...loneFile(file), known: unreadServer("binary", "the whole target", why) };
  }
  const why = `${name} is ${language} code, and ${ONLY_ANALYSED}. Read it yourself, or watch it run with --live.`;
  return language ? { ...loneFile(file), known: unreadServer(language, "the whole target", why) } : null;
}

/** By its `#!` line. Null where that starts JavaScript or Python, or there is none. */
function scriptLanguage(file: string): string | null {
  const program = path.posix.basename(interpreterLine(file)?.[0] ?? "node");
  if (/^(node(js)?|bunx?|deno|tsx|ts-node|npx|zx|(python|pypy)[\d.]*|uvx?|pipx)$/.test(program)) return null;
  return /^(ba|z|da|k)?sh$/.test(program) ? "Shell" : shown(program, 40);
}

/** One for each other language in which a manifest asks for an MCP SDK, so that a mixed repository does not pass whole. */
export function unreadProjects(main: Source, files: string[]): Source[] {
  const { root } = main.package;
  return SDKS.flatMap(([language, manifest, sdk]) => {
    const found = files.filter(
      (file) =>
        manifest.test(path.posix.basename(file)) && isProduct(file) && sdk.test(readSavedText(root, file) ?? ""),
    );
    const [first] = found;
    if (!first) return [];
    const folder = path.posix.dirname(first);
    const isInner = found.length === 1 && folder !== ".";
    const own = isInner ? files.filter((file) => file.startsWith(`${folder}/`)) : files;
    const identity = isInner && { name: path.posix.basename(folder), version: null };
    const pkg: Package = {
      ...main.package,
      ...identity,
      ecosystem: "unknown",
      files: own,
      dependencies: {},
      skipped: [],
    };
    const why = `${shown(first)} declares a server in ${language}, and ${ONLY_ANALYSED}. Read it yourself.`;
    return [{ ...main, package: pkg, known: unreadServer(language, `the ${language} server`, why) }];
  });
}
