import fs from "node:fs";
import path from "node:path";
import type { Location } from "../../model/evidence.ts";
import type { Package } from "../../model/package.ts";
import { languageOf } from "../../sources/code-files.ts";
import { gitBlobId } from "../../util/git-blob.ts";

const OUTPUT =
  /(^|\/)(dist|build|out|esm|cjs|bundled?|_?vendor(ed)?|static|assets|public|_?generated|\.\w+)\/|\.(min|bundle)\.\w+$|(^|\/)_*(version|build_info)_*\.\w+$|_pb2(_grpc)?\.py$/;
const VERSION_NUMBER = /(["'`])v?\d+\.\d+[\w.+-]{0,40}\1/g;

const isCode = (file: string) => (languageOf(file) !== null || file.endsWith(".pth")) && !/\.d\.[cm]?ts$/.test(file);
const stemOf = (file: string) => path.posix.basename(file).replace(/\.\w+$/, "");

/** As git names a file's content, and as it would with the line ends of the other system. */
function idsOf(file: string): string[] {
  const bytes = fs.readFileSync(file);
  const forms = bytes.includes("\r\n")
    ? [bytes, Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1")]
    : [bytes];
  return forms.map(gitBlobId);
}

/** Sorts a package's code by what the repository holds of it. `prefix` is where the package lies there. */
export function sortFiles({ root, files }: Package, theirs: Map<string, string>, folder: string | null) {
  const code = files.filter(isCode);
  const ours = new Map(
    [...code, ...files.filter((it) => /^(package\.json|readme\.md)$/i.test(it))].map((file) => [
      file,
      idsOf(path.join(root, file)),
    ]),
  );
  const prefix = likeliestPrefix(ours, theirs, folder);
  const known = new Set(theirs.values());
  // The same content elsewhere in the repository must not stand in for a file that differs in its own place.
  const isSame = (file: string) =>
    ours.get(file)?.some((id) => (theirs.has(prefix + file) ? theirs.get(prefix + file) === id : known.has(id)));
  const others = code.filter((file) => !isSame(file));
  const sources = new Set([...theirs.keys()].filter((file) => /\.([cm]?ts|[jt]sx)$/.test(file)).map(stemOf));
  const isJs = (file: string) => /\.[cm]?js$/.test(file);
  const isAllBuilt = code.filter(isJs).every((file) => !theirs.has(prefix + file));
  const isBuilt = (file: string) =>
    OUTPUT.test(file) || (isJs(file) && !theirs.has(prefix + file) && (isAllBuilt || sources.has(stemOf(file))));
  const written = others.filter((file) => !isBuilt(file));
  return {
    prefix,
    same: code.length - others.length,
    differing: written.filter((file) => theirs.has(prefix + file)),
    added: written.filter((file) => !theirs.has(prefix + file)),
    built: others.filter(isBuilt),
  };
}

function likeliestPrefix(
  ours: Map<string, string[]>,
  theirs: Map<string, string>,
  folder: string | null,
): string | null {
  const votes = new Map<string, number>();
  for (const [file, id] of theirs) {
    const parts = file.split("/");
    for (const [depth] of parts.entries()) {
      const own = ours.get(parts.slice(depth).join("/"));
      const prefix = parts
        .slice(0, depth)
        .map((it) => `${it}/`)
        .join("");
      if (own)
        votes.set(
          prefix,
          (votes.get(prefix) ?? (folder && prefix.startsWith(`${folder}/`) ? 2 : 0)) + (own.includes(id) ? 3 : 1),
        );
    }
  }
  return [...votes].sort((a, b) => b[1] - a[1] || a[0].length - b[0].length)[0]?.[0] ?? null;
}

/** Null where only a version number differs, which a release often writes in. `theirs` is null where it was not fetched. */
export function firstDifference({ root }: Package, file: string, theirs: string | null): Location | null {
  const linesOf = (text: string) => text.replace(VERSION_NUMBER, "$1$1").trimEnd().split(/\r?\n/);
  const [left, right] = [linesOf(fs.readFileSync(path.join(root, file), "utf8")), linesOf(theirs ?? "")];
  const index = left.findIndex((line, at) => line !== right[at]);
  return index < 0 && left.length === right.length
    ? null
    : { file, line: index < 0 ? left.length : index + 1, column: 1 };
}
