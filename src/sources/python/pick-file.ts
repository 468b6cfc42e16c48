import { eq, gt } from "@renovatebot/pep440";
import { allows, pinnedIn } from "./requirement.ts";
import type { IndexFile } from "./simple-api.ts";

export interface Release {
  file: IndexFile;
  /** How many more wheels it has, for other systems or Pythons. */
  otherWheels: number;
}

const SYSTEMS: Record<string, RegExp> = { linux: /^(many)?linux/, darwin: /^macosx/, win32: /^win/ };
const PROCESSORS: Record<string, RegExp> = { x64: /(x86_64|amd64|universal2)$/, arm64: /(aarch64|arm64|universal2)$/ };

/** What pip would install: the newest in range, a pre-release only if asked for or alone, a yanked one only if pinned. */
export function pickRelease(files: IndexFile[], range: string, machine: Machine = process): Release | null {
  const current = files.filter((file) => !file.yanked);
  for (const among of pinnedIn(range) ? [current, files] : [current]) {
    // Parsing a version is slow, and a project may have thousands of files.
    const inRange = [...new Set(among.map((file) => file.version))].filter((version) => allows(range, version));
    const wantsPrerelease = /(^|,)[>=~]=?[\d.]*\d[._-]?(a|b|c|rc|pre|dev)/i.test(range);
    const stable = wantsPrerelease ? [] : inRange.filter((it) => /^[\d.]+$/.test(it) || allows("", it, false));
    const version = (stable.length > 0 ? stable : inRange).reduce<string | null>(
      (best, it) => (best && !gt(it, best) ? best : it),
      null,
    );
    const spellings = new Set(inRange.filter((it) => version && (it === version || eq(it, version))));
    const release = among.filter((file) => spellings.has(file.version));
    const [file] = release.toSorted((a, b) => fitOf(b, machine) - fitOf(a, machine) || byNumbers(b.name, a.name));
    if (file)
      return {
        file,
        otherWheels: new Set(release.filter(isWheel).map(({ name }) => name)).size - Number(isWheel(file)),
      };
  }
  return null;
}

type Machine = Pick<NodeJS.Process, "platform" | "arch">;

const isWheel = ({ name }: IndexFile) => name.endsWith(".whl");

/** Of wheels that fit alike, this puts a later build, or one for a later Python, ahead. */
function byNumbers(left: string, right: string): number {
  const padded = (name: string) => name.replace(/\d+/g, (digits) => `~${digits.padStart(9, "0")}`);
  return padded(left) < padded(right) ? -1 : Number(padded(left) > padded(right));
}

/** pip prefers this machine's own wheel to a pure one, so a harmless pure one must not stand in for it. */
function fitOf(file: IndexFile, { platform, arch }: Machine): number {
  if (!isWheel(file)) return 1;
  const [python = "", , platforms = ""] = file.name.slice(0, -".whl".length).split("-").slice(-3);
  if (!/(py|cp)3/.test(python)) return 0;
  if (platforms.split(".").some((it) => SYSTEMS[platform]?.test(it) && PROCESSORS[arch]?.test(it))) return 3;
  return platforms === "any" ? 2 : 0;
}
