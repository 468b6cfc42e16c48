import fs from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { mayAddressModel } from "../checks/description/addressee.ts";
import { listed } from "../checks/wording.ts";
import type { Package } from "../model/package.ts";
import { emptyScan, type FileRole, type Scan, type ShippedText } from "../model/scan.ts";
import { readOrNull } from "../util/disk.ts";
import { decodeExactly } from "../util/encoding.ts";
import { placesIn } from "../util/places.ts";
import { commentsIn } from "./comments.ts";
import {
  isCode,
  isContainerFile,
  isDotenv,
  isInExample,
  isKeyStore,
  isMedia,
  isReadme,
  proseKindOf,
  roleOf,
} from "./file-kinds.ts";
import { findSecrets } from "./secrets/find.ts";

const MB = 1024 * 1024;

export const SCAN_LIMITS = {
  readBytes: 128 * MB,
  textCharacters: 2 * MB,
  containerCharacters: 65_536,
  secretsInFile: 50,
  /** Random-looking words, each of which takes some work. */
  candidates: 200_000,
};

const PAUSE_AFTER_MS = 10;
const BINARY = "they are binary";
const MANIFESTS = ["package.json", "pyproject.toml", "setup.py", "go.mod"];

/** Reads each file of a package once. Where a limit is reached, the files that matter least are the ones left out. */
export async function scanPackage(pkg: Package, limits = SCAN_LIMITS): Promise<Scan> {
  const scan = emptyScan();
  const leftOut = new Map<string, string[]>();
  const leaveOut = (file: string, why: string) => leftOut.get(why)?.push(file) ?? leftOut.set(why, [file]);
  let pausedAt = 0;
  const budget = { bytes: limits.readBytes, candidates: limits.candidates };

  for (const file of byImportance(filesOf(pkg, scan))) {
    // The child and the registries must not wait for an answer until the last file is done.
    if (performance.now() - pausedAt > PAUSE_AFTER_MS) {
      await setImmediate();
      pausedAt = performance.now();
    }
    const bytes = budget.bytes > 0 ? readOrNull(path.join(pkg.root, file)) : null;
    if (!bytes) {
      leaveOut(
        file,
        budget.bytes > 0 ? "they could not be read" : `the limit of ${limits.readBytes / MB} MB was reached`,
      );
      continue;
    }
    budget.bytes -= bytes.length;
    const text = textOf(file, bytes);
    if (text === null) {
      if (isKeyStore(file)) scan.secrets.push(keyStore(file));
      else leaveOut(file, BINARY);
      continue;
    }
    scan.searched.push(file);
    const placeOf = placesIn(file, text);
    const sightings = await findSecrets(file, text, limits.secretsInFile, budget);
    if (budget.candidates < 0) leaveOut(file, "the package holds too many random-looking words to judge them all");
    const role = sightings.length ? roleIn(pkg.root, file) : "code";
    for (const { offset, ...secret } of sightings) {
      const isExample = role === "code" && secret.knownBy !== "issuer" && isInExample(file, text, offset);
      scan.secrets.push({ ...secret, role: isExample ? "document" : role, location: placeOf(offset) });
    }
    if (sightings.length >= limits.secretsInFile)
      leaveOut(file, `only the first ${limits.secretsInFile} in a file are listed`);
    if (isContainerFile(file)) scan.containers.push({ file, text: text.slice(0, limits.containerCharacters) });
    for (const shipped of textsIn(file, text)) scan.texts.push(shipped);
  }

  for (const [why, names] of leftOut) scan.skipped.push({ what: `secrets in ${listed(names)}`, why });
  scan.cutShort = [...leftOut].some(([why, names]) => why !== BINARY && names.some((it) => roleOf(it) !== "sample"));
  keepTextsWithin(limits.textCharacters, scan);
  return scan;
}

/** The neighbours of a script that belongs to no package are the user's own files. */
function filesOf({ entry, files }: Package, scan: Scan): string[] {
  if (!entry || MANIFESTS.some((manifest) => files.includes(manifest))) return files;
  if (files.length > 1) {
    scan.skipped.push({
      what: `secrets and comments in the files beside ${entry}`,
      why: "name the folder to include them",
    });
  }
  return [entry];
}

function byImportance(files: string[]): string[] {
  const rank = (file: string) => {
    if (/\.(map|d\.[cm]?ts)$/.test(file)) return 3;
    return { code: 0, settings: 1, untracked: 1, document: 1, sample: 2 }[roleOf(file)];
  };
  return files
    .filter((file) => !isMedia(file))
    .map((file) => ({ file, rank: rank(file) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ file }) => file);
}

/** Null for a binary file. Code is text whatever it holds, or one stray byte would hide it. */
function textOf(file: string, bytes: Buffer): string | null {
  if (/^(fffe|feff)/.test(bytes.toString("hex", 0, 2))) return decodeExactly(bytes).slice(1);
  if (!isCode(file) && !isDotenv(file) && !proseKindOf(file) && bytes.subarray(0, 4096).includes(0)) return null;
  return bytes.toString("utf8", bytes[0] === 0xef && bytes[1] === 0xbb ? 3 : 0);
}

function keyStore(file: string): Scan["secrets"][number] {
  const location = { file, line: 1, column: 1 };
  return { kind: "a key store", values: [], name: null, encoding: null, knownBy: "hint", role: roleOf(file), location };
}

/** A developer's own .env lies in the checkout and is not in Git's index, which holds each path whole. */
function roleIn(root: string, file: string): FileRole {
  const role = roleOf(file);
  const index = path.join(root, ".git", "index");
  if (role !== "settings" || !isDotenv(file) || !fs.existsSync(index) || !fs.lstatSync(index).isFile()) return role;
  return readOrNull(index)?.includes(`${file}\0`) === false ? "untracked" : role;
}

function* textsIn(file: string, text: string): Generator<ShippedText> {
  const kind = proseKindOf(file);
  if (kind) yield { kind, location: { file, line: 1, column: 1 }, text };
  if (!isCode(file) || roleOf(file) === "sample") return;
  const placeOf = placesIn(file, text);
  for (const comment of commentsIn(file, text)) {
    if (mayAddressModel(comment.text)) yield { kind: "comment", location: placeOf(comment.offset), text: comment.text };
  }
}

function keepTextsWithin(limit: number, scan: Scan): void {
  const rank = ({ kind, location }: ShippedText) =>
    kind === "agent" ? 0 : isReadme(location.file) ? 1 : kind === "comment" ? 2 : 3;
  const cut: string[] = [];
  let left = limit;
  scan.texts = scan.texts
    .sort((a, b) => rank(a) - rank(b))
    .filter(({ text, location }) => {
      if (text.length > left) return !cut.push(location.file);
      left -= text.length;
      return true;
    });
  if (cut.length === 0) return;
  scan.skipped.push({
    what: `text addressed to a model in ${listed(cut)}`,
    why: `it is past the limit of ${limit / MB} MB of documents and comments`,
  });
}
