// Turns the approved folders into mounts that a server cannot rearrange, in this run or for the next.
import fs from "node:fs";
import path from "node:path";
import { isWithin } from "../places.ts";
import type { ConfinedOptions, Mount } from "../types.ts";

type Placed = Required<Mount>;

const existing = (files: string[]) => files.filter((file) => fs.existsSync(file)).map((file) => path.resolve(file));

/** The folders strictly between the two, and then `file`, as paths from `folder`. */
const stepsTo = (folder: string, file: string) =>
  path
    .relative(folder, file)
    .split("/")
    .map((_, index, parts) => parts.slice(0, index + 1).join("/"));

/** The real place of each link that is followed on the way to a file that exists. */
function linksOnWayTo(file: string): string[] {
  const links: string[] = [];
  const parts = file.split("/");
  for (let at = "/"; parts.length > 0; ) {
    const next = path.join(at, parts.shift() ?? "");
    if (fs.lstatSync(next).isSymbolicLink()) {
      const target = fs.readlinkSync(next);
      links.push(next);
      parts.unshift(...target.split("/"));
      if (path.isAbsolute(target)) at = "/";
    } else at = next;
  }
  return links;
}

export function approvedMounts(options: ConfinedOptions): { mounts: Mount[]; emptied: string[] } {
  const [read, write] = [existing(options.read), existing(options.write)];
  const isIn = (folders: string[]) => (link: string) => folders.some((it) => isWithin(link, fs.realpathSync(it)));
  const own = (files: string[], access: Mount["access"]) =>
    files.flatMap((source) => {
      const links = linksOnWayTo(source);
      // There it may be the server's own work from an earlier run, and lead anywhere.
      if (links.some(isIn(write))) return [];
      // Nothing can be mounted on a link that another mount shows, so it is given what it leads to.
      const above = read.filter((folder) => folder !== source && isWithin(source, folder));
      return { source, target: links.some(isIn(above)) ? fs.realpathSync(source) : source, access };
    });
  const given: Placed[] = [
    ...own(read, "read"),
    ...own(write, "write"),
    ...(options.mounts ?? []).map(({ source, target = source, access }) => ({ source, target, access })),
  ];
  const pins: Placed[] = [];

  /** Where these mounts show a file. A mount point cannot be renamed, so each folder on the way becomes one. */
  const placesOf = (file: string, mounts: Placed[]) =>
    mounts.flatMap(({ source, target, access }) => {
      const [folder, real] = [fs.realpathSync(source), fs.realpathSync(file)];
      if (!isWithin(real, folder)) return [];
      for (const step of access === "write" ? stepsTo(folder, real).slice(0, -1) : []) {
        pins.push({ source: path.join(folder, step), target: path.join(target, step), access });
      }
      return [path.join(target, path.relative(folder, real))];
    });

  const real = given.filter(({ source }) => fs.existsSync(source));
  const writable = real.filter(({ access }) => access === "write");
  const kept = read
    .filter((file) => !write.includes(file))
    .flatMap((source) => placesOf(source, writable).map((target): Placed => ({ source, target, access: "read" })));
  const hidden = existing(options.hidden ?? []);
  const isFolder = (file: string) => fs.statSync(file).isDirectory();
  const emptied = hidden.filter(isFolder).flatMap((folder) => placesOf(folder, real));
  const covered = hidden.filter((file) => !isFolder(file)).flatMap((file) => placesOf(file, real));

  // A pin must not open up what lies in a folder that is kept read-only or emptied.
  const closed = [...kept.map(({ target }) => target), ...emptied];
  const mounts = [
    ...pins.filter(({ target }) => !closed.some((folder) => isWithin(target, folder))),
    ...given,
    ...kept,
    ...covered.map((target): Placed => ({ source: "/dev/null", target, access: "read" })),
  ].filter(({ target }) => !emptied.includes(target));
  return { mounts: [...new Map(mounts.map((mount) => [mount.target, mount])).values()], emptied };
}
