import os from "node:os";
import path from "node:path";

export function cacheFolder(env = process.env, platform = process.platform): string {
  if (env.MCPASSAY_CACHE) return path.resolve(env.MCPASSAY_CACHE);
  if (env.XDG_CACHE_HOME && path.isAbsolute(env.XDG_CACHE_HOME)) return path.join(env.XDG_CACHE_HOME, "mcpassay");
  if (platform === "darwin") return path.join(os.homedir(), "Library", "Caches", "mcpassay");
  if (platform !== "win32") return path.join(os.homedir(), ".cache", "mcpassay");
  return path.join(env.LOCALAPPDATA ?? path.join(os.homedir(), "AppData", "Local"), "mcpassay", "Cache");
}
