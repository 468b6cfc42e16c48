import fs from "node:fs";
import path from "node:path";
import type { Context } from "./context.ts";
import { errorLine } from "./messages.ts";

/** The config in the user's home, if there is one that no target could have written. */
export function userConfig(targets: string[], { env, cwd, stderr }: Context): string | undefined {
  const home = env.HOME ?? env.USERPROFILE;
  const folders = [
    env.XDG_CONFIG_HOME,
    process.platform === "win32" && env.APPDATA,
    home && path.join(home, ".config"),
  ];
  const folder = folders.find((it) => it && path.isAbsolute(it));
  const file = folder && path.join(folder, "mcpassay", "config.json");
  if (!file || !fs.existsSync(file)) return undefined;

  const real = fs.realpathSync(file);
  const holder = targets.find((target) => {
    const local = path.resolve(cwd, target);
    const inside = fs.existsSync(local) && path.join(fs.realpathSync(local), path.sep);
    return inside && (real.startsWith(inside) || file.startsWith(path.join(local, path.sep)));
  });
  if (holder === undefined) return file;
  stderr.write(
    errorLine(`${file} lies inside the target ${holder}, so it is not used. Name it with --config to use it.`),
  );
  return undefined;
}
