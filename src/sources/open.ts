import { TargetError } from "../model/errors.ts";
import { shown, shownTarget } from "../util/messages.ts";
import type { OpenedTarget, SourceContext, TargetKind } from "./source.ts";
import { archiveTarget } from "./targets/archive.ts";
import { bundleTarget } from "./targets/bundle.ts";
import { fileTarget } from "./targets/file.ts";
import { folderTarget } from "./targets/folder.ts";
import { gitTarget } from "./targets/git.ts";
import { goTarget } from "./targets/go.ts";
import { npmTarget } from "./targets/npm.ts";
import { pypiTarget } from "./targets/pypi.ts";
import { serverJsonTarget } from "./targets/server-json.ts";
import { toolListTarget } from "./targets/tool-list.ts";
import { explainUnknownTarget } from "./targets/unknown.ts";

/** The first that accepts a target opens it. */
const KINDS: TargetKind[] = [
  npmTarget,
  pypiTarget,
  goTarget,
  gitTarget,
  bundleTarget,
  serverJsonTarget,
  folderTarget,
  archiveTarget,
  toolListTarget,
  fileTarget,
];

export async function openTarget(target: string, context: SourceContext): Promise<OpenedTarget> {
  // An unset shell variable must not turn into a review of the current folder.
  if (target.trim() === "") throw new TargetError("The target is empty. Give a path or npm:name.");
  const kind = KINDS.find((candidate) => candidate.accepts(target, context));
  if (!kind) throw new TargetError(explainUnknownTarget(target, context.cwd));
  context.onProgress(`Reading ${shown(shownTarget(target))}`);
  return kind.open(target, context);
}
