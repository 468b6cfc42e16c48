import fs from "node:fs";
import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { megabytes, SOURCE_LIMITS } from "../../model/source-limits.ts";
import { readSavedText, readTextInside } from "../../util/disk.ts";
import { entriesAt, type Fields, isFields, parseOrNull } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";

/** A package.json. Any field may be of any type. */
export type Manifest = Fields;

/** The manifest of a package under review; null where it has none. `label` names the package in an error. */
export function readManifest(folder: string, label: string): Manifest | null {
  const text = readManifestText(folder, "package.json", label, readTextInside);
  if (text === null) return null;
  const subject = `The package.json of ${shown(label)}`;
  let manifest: unknown;
  try {
    manifest = JSON.parse(text);
  } catch (error) {
    if (text.includes("\0")) throw new TargetError(`${subject} is not UTF-8 text. Save it as UTF-8.`);
    throw new TargetError(`${subject} is not valid JSON${placeOf(error, text)}. Correct it and try again.`);
  }
  if (!isFields(manifest)) throw new TargetError(`${subject} is not a JSON object. Correct it and try again.`);
  return manifest;
}

/** Null where there is no such file. One that is there and cannot be read is an error. */
export function readManifestText(
  folder: string,
  name: string,
  label: string,
  read: typeof readTextInside = readSavedText,
): string | null {
  if (!fs.lstatSync(path.join(folder, name), { throwIfNoEntry: false })) return null;
  const text = read(folder, name, SOURCE_LIMITS.manifestBytes);
  if (text !== null) return text;
  const size = megabytes(SOURCE_LIMITS.manifestBytes);
  throw new TargetError(
    `The ${name} of ${shown(label)} cannot be read. It must be a readable file of the package, under ${size}.`,
  );
}

function placeOf(error: unknown, text: string): string {
  const position = /at position (\d+)/.exec(String(error))?.[1];
  return position ? ` (line ${text.slice(0, Number(position)).split("\n").length})` : "";
}

/** The manifest of a folder nearby, whose faults are not the target's. */
export function peekManifest(folder: string): Manifest | null {
  const manifest = parseOrNull(readTextInside(folder, "package.json", SOURCE_LIMITS.manifestBytes));
  return isFields(manifest) ? manifest : null;
}

/** What a manifest asks for, by name. Later sections win, as they do in npm. */
export function declaredDependencies(manifest: Manifest, options: { development: boolean }): Map<string, string> {
  const sections = ["peerDependencies", "dependencies", "optionalDependencies"];
  if (options.development) sections.unshift("devDependencies");
  const declared = sections.flatMap((section) => entriesAt(manifest, section));
  return new Map(declared.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}
