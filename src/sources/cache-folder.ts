import os from "node:os";
import path from "node:path";
import { fileProblem } from "../util/messages.ts";

export function cacheFolder(env = process.env, platform = process.platform): string {
  if (env.MCPASSAY_CACHE) return path.resolve(env.MCPASSAY_CACHE);
  if (env.XDG_CACHE_HOME && path.isAbsolute(env.XDG_CACHE_HOME)) return path.join(env.XDG_CACHE_HOME, "mcpassay");
  if (platform === "darwin") return path.join(os.homedir(), "Library", "Caches", "mcpassay");
  if (platform !== "win32") return path.join(os.homedir(), ".cache", "mcpassay");
  return path.join(env.LOCALAPPDATA ?? path.join(os.homedir(), "AppData", "Local"), "mcpassay", "Cache");
}

/** Where V8's code for our own bundles is kept. A user with no home folder has none. */
export function compiledFolder(): string | undefined {
  try {
    return path.join(cacheFolder(), "compiled");
  } catch {
    return undefined;
  }
}

export const cacheProblem = (error: unknown): string =>
  `The cache at ${cacheFolder()} cannot be written: ${fileProblem(error)}. Set MCPASSAY_CACHE to another folder.`;
