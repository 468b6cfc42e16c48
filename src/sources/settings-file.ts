import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { TargetError } from "../model/errors.ts";
import { statOrNull } from "../util/disk.ts";
import { decodeText } from "../util/encoding.ts";
import { fileProblem } from "../util/messages.ts";

/** One of the user's own files of settings. Null where there is none. */
export function readSettingsFile(file: string, tool: string): string | null {
  if (!statOrNull(file)?.isFile()) return null;
  try {
    return decodeText(fs.readFileSync(file));
  } catch (error) {
    // Going on without it would send a private package's name to the public registry.
    throw new TargetError(
      `The ${tool} settings in ${file} cannot be read: ${fileProblem(error)}. Check its permissions.`,
    );
  }
}

export function settingsFolder(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.APPDATA : env.XDG_CONFIG_HOME) || path.join(os.homedir(), ".config");
}
