// Which file of a package is started.
import path from "node:path";
import { binaryKind } from "../../../sources/binaries.ts";
import { interpreterLine } from "../../../sources/interpreter-line.ts";
import { isInside, realPathOrNull, statOrNull } from "../../../util/disk.ts";
import { entriesAt, type Fields, textAt } from "../../../util/json.ts";
import type { Start } from "../types.ts";

export const isTypeScript = (file: string) => /\.([cm]?ts|[jt]sx)$/.test(file);

/** The files of `bin`, by the names of their commands. */
export function commandsIn(manifest: Fields): Map<string, string> {
  const only = textAt(manifest, "bin");
  const listed = only ? [[textAt(manifest, "name") ?? "", only] as const] : entriesAt(manifest, "bin");
  return new Map(
    listed.flatMap(([written, file]) => {
      const name = path.posix.basename(written);
      return typeof file === "string" && /^\w[\w.-]{0,200}$/.test(name) ? [[name, path.posix.normalize(file)]] : [];
    }),
  );
}

/** What the manifest starts, the likeliest first: npx takes the command that has the package's name. */
export function declaredFiles(manifest: Fields): string[] {
  const commands = commandsIn(manifest);
  const named = commands.get(path.posix.basename(textAt(manifest, "name") ?? ""));
  const started = textAt(manifest, "scripts", "start")?.match(/[\w./@-]+\.[cm]?[jt]s\b/)?.[0];
  const files = [named, ...commands.values(), started, textAt(manifest, "main")];
  return [...new Set(files.flatMap((file) => (file ? path.posix.normalize(file) : [])))];
}

const stemOf = (file: string) =>
  file.replace(/^((src|source|dist|build|lib|out|esm|cjs)\/)+/, "").replace(/\.\w+$/, "");

/** The files that would run the server at `entry`, the best first. A build makes those for TypeScript. */
export function candidatesFor(entry: string | null, manifest: Fields): string[] {
  if (entry && !isTypeScript(entry)) return [entry];
  const declared = declaredFiles(manifest).filter((file) => !isTypeScript(file));
  if (!entry) return [...declared, "index.js"];
  const stem = stemOf(entry);
  return [...declared.filter((file) => stemOf(file) === stem), `dist/${stem}.js`, `build/${stem}.js`];
}

/** Null where it is missing. Scripts have written to `root`, so no link is followed out of `app`. */
export function startAt(app: string, file: string, inside: string): Start | null {
  const real = realPathOrNull(path.join(app, file));
  if (!real || !isInside(app, real) || !statOrNull(real)?.isFile()) return null;
  const [program = "node", ...flags] = interpreterLine(real) ?? [];
  const runner = path.posix.basename(program);
  const runsByItself = binaryKind(real) !== null || !/^(node|nodejs|bun|deno|tsx|ts-node|npx)$/.test(runner);
  const target = path.posix.join(inside, file);
  if (runsByItself) return { command: target, args: [], env: {} };
  return { command: "node", args: [...(runner === "node" ? flags : []), target], env: {} };
}
