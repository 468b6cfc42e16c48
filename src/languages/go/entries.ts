// The programs in a package that may be MCP servers.

import { posix } from "node:path";
import type { Package } from "../../model/package.ts";
import { BUILDS, isBuilt, isSourceName } from "./constraints.ts";
import type { GoPackage, Program } from "./program.ts";
import { MAKES_SERVER } from "./runtime/packages.ts";

const NEVER_BUILT = /(?:^|\/)(?:vendor|testdata|node_modules|[._][^/]*)\//;
const NOT_THE_PRODUCT =
  /(?:^|\/)(?:tests?|e2e|integration|fixtures|mocks?|examples?|samples?|demos?|docs?|hack|scripts?|benchmarks?|conformance|internal\/tools)\//;
const MAIN = /^[ \t]*func main\(\)/m;
const PROTOCOL = /"tools\/(?:list|call)"|\.(?:NewMCPServer|ServeStdio)\(/;

export interface Entry {
  /** The file that has `func main`, or for a library any of its files. */
  path: string;
  main: GoPackage;
  /** Tried only while no server has been found. */
  isFallback: boolean;
}

function speaksMcp(program: Program, main: GoPackage): boolean {
  return program
    .closureOf(main)
    .some(
      (pkg) =>
        [...pkg.missed.values()].some(({ hidesTools }) => hidesTools) ||
        pkg.files.some(
          ({ source, outline }) =>
            outline.imports.some(({ path }) => /mcp|modelcontext/i.test(path) && !program.imported(path, pkg)) ||
            PROTOCOL.test(source.text),
        ),
    );
}

export function findEntries(program: Program, { entry, files }: Package): Entry[] {
  const entryAt = (name: string, isFallback: boolean): Entry[] => {
    const path = program.files.pathOf(name);
    const main = program.package(posix.dirname(path), path);
    return main ? [{ path, main, isFallback }] : [];
  };
  if (entry !== undefined) return entryAt(entry, false);
  const sources = files.filter((name) => isSourceName(posix.basename(name)) && !NEVER_BUILT.test(name));
  const textOf = (name: string) => program.read(program.files.pathOf(name)) ?? "";
  const hasMain = (name: string) =>
    MAIN.test(textOf(name)) && BUILDS.some((build) => isBuilt(posix.basename(name), textOf(name), build));
  const isForLinux = (name: string) =>
    BUILDS[0] !== undefined && isBuilt(posix.basename(name), textOf(name), BUILDS[0]);
  const mains = sources.filter(hasMain);
  const likelihood = (name: string) => Number(/mcp|server/i.test(name)) - name.split("/").length / 10;
  const programs = mains
    .filter(
      (name) =>
        isForLinux(name) || !mains.some((other) => posix.dirname(other) === posix.dirname(name) && isForLinux(other)),
    )
    .sort((left, right) => likelihood(right) - likelihood(left))
    .flatMap((name) => entryAt(name, NOT_THE_PRODUCT.test(name)))
    .filter(({ main }) => speaksMcp(program, main));
  const own = programs.filter(({ isFallback }) => !isFallback);
  // A module with no program of its own may be a library that makes a server for its user to start.
  const registers = (name: string) =>
    !NOT_THE_PRODUCT.test(name) && MAKES_SERVER.test(textOf(name)) && !textOf(name).includes("\npackage main");
  const folders =
    own.length > 0 ? [] : [...new Map(sources.filter(registers).map((name) => [posix.dirname(name), name])).values()];
  return [
    ...own,
    ...folders.flatMap((name) => entryAt(name, true)),
    ...programs.filter(({ isFallback }) => isFallback),
  ];
}
