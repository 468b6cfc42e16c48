import fs from "node:fs";
import path from "node:path";
import type { ArtifactLocation, Location as SarifLocation } from "sarif";
import type { Location } from "../../model/evidence.ts";
import type { Subject } from "../../model/review.ts";
import { messageOf } from "./message.ts";

export const CHECKOUT = "%SRCROOT%";

/** The way from the top of the Git checkout to `folder`, with `/`. Outside a checkout, `folder` is the top. */
export function placeInCheckout(folder: string): string {
  const start = path.resolve(folder);
  for (let top = start; ; top = path.dirname(top)) {
    if (fs.existsSync(path.join(top, ".git"))) return path.relative(top, start).split(path.sep).join("/");
    if (top === path.dirname(top)) return "";
  }
}

/** Where the files of one review are: in the checkout, or under a base of their own. */
export interface Root {
  base: string;
  folder: string;
  /** Given for a finding in a client's config, each of whose files has a root of its own. */
  workingFolder?: string;
}

export function rootOf(subject: Subject, index: number, workingFolder: string): Root {
  const folder =
    subject.path === null || path.win32.isAbsolute(subject.path) ? ".." : path.posix.join(workingFolder, subject.path);
  return /^\.\.(\/|$)/.test(folder) ? { base: `PACKAGE${index + 1}`, folder: "" } : { base: CHECKOUT, folder };
}

export const HOME = "HOME";
export const DISK = "DISK";

/** A client's config is named from the working folder, from `~/`, or whole. Gives its file from that root. */
function inConfig(file: string, workingFolder: string): Root & { file: string } {
  if (file.startsWith("~/")) return { base: HOME, folder: "", file: file.slice(2) };
  return path.win32.isAbsolute(file)
    ? { base: DISK, folder: "", file }
    : { base: CHECKOUT, folder: workingFolder, file };
}

/** Always relative: each part is encoded, so that no file's name can give it a scheme or a host. */
function artifactOf(given: string, root: Root): ArtifactLocation {
  const { base, folder, file } =
    root.workingFolder === undefined ? { ...root, file: given } : inConfig(given, root.workingFolder);
  const parts = path.posix.join(".", folder, file).split("/");
  return { uri: parts.map((part) => encodeURIComponent(part.toWellFormed())).join("/"), uriBaseId: base };
}

export function locationOf({ file, line, column }: Location, root: Root, note = ""): SarifLocation {
  const region = { startLine: Math.max(1, line), startColumn: Math.max(1, column), endLine: Math.max(1, line) };
  return {
    physicalLocation: { artifactLocation: artifactOf(file, root), region },
    ...(note && { message: messageOf(note) }),
  };
}
