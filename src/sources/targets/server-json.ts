import fs from "node:fs";
import path from "node:path";
import { readSavedText, realPathOrNull } from "../../util/disk.ts";
import type { TargetKind } from "../source.ts";
import { localPath } from "./local-path.ts";

const LISTS_PACKAGES = /"(packages|remotes)"\s*:\s*\[/;
const IS_OTHER = /"(inputSchema|mcpServers)"\s*:/;

/** An entry of the MCP registry. */
export const serverJsonTarget: TargetKind = {
  accepts(target, { cwd }) {
    const file = /\.json[c5]?$/i.test(target) && realPathOrNull(localPath(target, cwd));
    const text = (file && readSavedText(path.dirname(file), path.basename(file))) || "";
    return text.includes("/server.schema.json") || (LISTS_PACKAGES.test(text) && !IS_OTHER.test(text));
  },

  async open(target, context) {
    const file = fs.realpathSync.native(localPath(target, context.cwd));
    return (await import("../server-json.ts")).openServerJson(file, target, context);
  },
};
