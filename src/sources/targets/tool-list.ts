import fs from "node:fs";
import path from "node:path";
import { readStart, statOrNull } from "../../util/disk.ts";
import { decodeText } from "../../util/encoding.ts";
import type { TargetKind } from "../source.ts";
import { localPath } from "./local-path.ts";

/** What a server answered to `tools/list`, saved to a file. */
export const toolListTarget: TargetKind = {
  accepts(target, { cwd }) {
    const file = localPath(target, cwd);
    if (!statOrNull(file)?.isFile()) return false;
    if (/\.(json[cl]?|ndjson)$/i.test(file)) return true;
    const isPlain = ["", ".txt", ".log", ".out"].includes(path.extname(file).toLowerCase());
    return isPlain && /^\s*([[{]|(event|data|id):)/.test(decodeText(readStart(file)));
  },

  async open(target, { cwd }) {
    const { readToolList } = await import("../tool-list/read.ts");
    return { main: readToolList(fs.realpathSync.native(localPath(target, cwd)), target), members: [] };
  },
};
