import fs from "node:fs";
import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { statOrNull } from "../../util/disk.ts";
import { shown } from "../../util/messages.ts";
import { binaryKind } from "../binaries.ts";
import { languageOf } from "../code-files.ts";
import { interpreterLine } from "../interpreter-line.ts";
import { checkFileSize } from "../limits.ts";
import { openFile } from "../part-of-package.ts";
import type { TargetKind } from "../source.ts";
import { localPath } from "./local-path.ts";

/** One file of code: the server starts there, and may import what lies around it. */
export const fileTarget: TargetKind = {
  accepts(target, { cwd }) {
    const file = localPath(target, cwd);
    if (!statOrNull(file)?.isFile()) return false;
    return path.extname(file) === "" || (languageOf(file) ?? binaryKind(file) ?? interpreterLine(file)) !== null;
  },

  async open(target, { cwd }) {
    const file = fs.realpathSync.native(localPath(target, cwd));
    fs.accessSync(file, fs.constants.R_OK);
    const tooLarge = !binaryKind(file) && checkFileSize(target, path.basename(file), fs.statSync(file).size);
    if (tooLarge) throw new TargetError(`${shown(target)} cannot be reviewed: ${tooLarge.why}. Name a source file.`);
    return { main: await openFile(file, { label: target, published: false, ceiling: null }), members: [] };
  },
};
