// Writes node_modules. Links are made last, and only here, so that no file can be written through one.
import fs from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { SOURCE_LIMITS } from "../../../model/source-limits.ts";
import { checkEntryCount, checkUnpackedSize } from "../../../sources/limits.ts";
import { listFiles } from "../../../sources/listing.ts";
import { peekManifest } from "../../../sources/projects/manifest.ts";
import { isInside, statOrNull } from "../../../util/disk.ts";
import { shown } from "../../../util/messages.ts";
import { copyFiles } from "../app.ts";
import { isPrivate } from "../private-files.ts";
import { InstallError, type Job } from "../types.ts";
import type { Published, Registry } from "./registry.ts";
import { commandsIn } from "./start.ts";
import type { Placed } from "./tree.ts";

/** Changes whenever the package's files do. */
export function identityOf({ folder, origin }: Placed): unknown {
  if (origin.kind !== "installed") return [folder, origin.kind === "sibling" ? origin.folder : origin.release.digest];
  const stamps = listFiles(origin.root, folder).files.map((file) => {
    const stats = statOrNull(path.join(origin.root, file));
    return [file, stats?.size, stats?.ctimeMs];
  });
  return [folder, stamps];
}

export async function writeModules(tree: Placed[], app: string, registry: Registry, job: Job): Promise<void> {
  const archives = await Promise.all(
    tree.map(({ origin }) => (origin.kind === "registry" ? registry.archive(origin.release) : null)),
  );
  let bytes = 0;
  for (const [index, { folder, origin }] of tree.entries()) {
    // Gives way, so that the time limit and Ctrl-C are heard.
    await setImmediate();
    if (job.signal.aborted) throw new InstallError("The install was stopped.");
    const archive = archives[index];
    if (origin.kind === "registry" && archive) bytes += await extract(archive, origin.release, path.join(app, folder));
    if (origin.kind === "installed") {
      const files = listFiles(origin.root, folder).files.filter((file) => !isPrivate(origin.root, file));
      copyFiles(origin.root, files, path.join(app, folder));
    }
    if (bytes > SOURCE_LIMITS.installBytes) throw tooLarge();
  }
  const packages = tree.filter(({ origin }) => origin.kind !== "sibling");
  const links = [
    ...packages.flatMap(({ folder }) => commandLinks(path.join(app, folder))),
    ...tree.flatMap(({ folder, origin }) =>
      origin.kind === "sibling" ? [{ link: path.join(app, folder), to: path.join(app, origin.folder) }] : [],
    ),
  ];
  for (const { link, to } of links) {
    if (fs.lstatSync(link, { throwIfNoEntry: false })) continue;
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(path.relative(path.dirname(link), to), link);
  }
}

const tooLarge = () =>
  new InstallError(
    "The dependencies unpack to more than the limit for an install. Bundle the server, and name that file.",
  );

/** Regular files only. Gives their size. */
export async function extract(archive: string, { name, version }: Published, folder: string): Promise<number> {
  const { extract } = await import("tar/extract");
  const label = `${name}@${version}`;
  let [bytes, entries] = [0, 0];
  fs.mkdirSync(folder, { recursive: true });
  try {
    extract({
      file: archive,
      cwd: folder,
      strip: 1,
      sync: true,
      noMtime: true,
      preserveOwner: false,
      filter(_, entry) {
        bytes += entry.size;
        checkUnpackedSize(label, bytes);
        checkEntryCount(label, ++entries);
        entry.mode = (entry.mode ?? 0) & 0o111 ? 0o755 : 0o644;
        return "type" in entry && entry.type.endsWith("File");
      },
    });
  } catch (error) {
    if (!(error instanceof Error && "tarCode" in error)) throw error;
    throw new InstallError(`The dependency ${label} cannot be unpacked: ${shown(error.message)}. Tell its author.`);
  }
  return bytes;
}

function commandLinks(folder: string): { link: string; to: string }[] {
  const modules = folder.slice(0, folder.lastIndexOf("/node_modules/") + "/node_modules".length);
  return [...commandsIn(peekManifest(fs.realpathSync.native(folder)) ?? {})].flatMap(([name, file]) => {
    const to = path.join(folder, file);
    if (!isInside(folder, to) || !statOrNull(to)?.isFile()) return [];
    fs.chmodSync(to, 0o755);
    return { link: path.join(modules, ".bin", name), to };
  });
}
