import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { relativeWithSlashes, statOrNull } from "../../util/disk.ts";
import { shown, shownTarget } from "../../util/messages.ts";
import { isGitTarget, parseGitSpec } from "../git/spec.ts";
import { openAnyFolder, openFile } from "../part-of-package.ts";
import { standsForFolder } from "../projects/find.ts";
import type { Source, TargetKind } from "../source.ts";

export const gitTarget: TargetKind = {
  accepts: isGitTarget,

  async open(target, { git }) {
    const spec = parseGitSpec(target);
    const label = shownTarget(target);
    const { root, skipped, commit, folder } = await (await git()).fetchCommit(spec);
    const place = path.join(root, standsForFolder(path.join(root, folder)) ? path.dirname(folder) : folder);
    const stats = statOrNull(place);
    if (!stats) throw new TargetError(`${shown(label)} has no folder ${shown(folder)} at that commit. Check the path.`);

    const repository = /([^/:]+?)(\.git)?(\/\.git)?$/.exec(spec.url)?.[1] ?? "repository";
    const origin = { label, published: false, ceiling: root };
    const opened = stats.isFile()
      ? { main: await openFile(place, origin), members: [] }
      : await openAnyFolder(place, origin);
    const finish = (source: Source) => {
      const pkg = source.package;
      if (pkg.root === root && pkg.name === path.basename(root)) pkg.name = repository;
      pkg.version ??= commit.slice(0, 12);
      const prefix = pkg.root === root ? "" : `${shown(relativeWithSlashes(root, pkg.root))}/`;
      const own = skipped.filter(({ what }) => what.startsWith(prefix));
      pkg.skipped.unshift(...own.map((note) => ({ ...note, what: note.what.slice(prefix.length) })));
      return source;
    };
    return { main: finish(opened.main), members: opened.members.map((read) => () => finish(read())) };
  },
};
