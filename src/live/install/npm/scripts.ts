// A package's scripts, as npm would run them.
import path from "node:path";
import { peekManifest } from "../../../sources/projects/manifest.ts";
import { childrenOf, statOrNull } from "../../../util/disk.ts";
import { type Fields, textAt } from "../../../util/json.ts";
import { APP } from "../app.ts";
import type { PlannedStep } from "../steps.ts";

const NODE_PREFIX = path.dirname(path.dirname(process.execPath));
const NPM = path.join(NODE_PREFIX, "lib", "node_modules", "npm");

const EVENTS = { script: ["preinstall", "install", "postinstall"], build: ["prebuild", "build", "postbuild"] };

/** All the packages below a folder's node_modules, also those that came inside another's archive. */
export function packagesIn(app: string, folder: string): string[] {
  const foldersIn = (parent: string): string[] =>
    childrenOf(path.join(app, parent))
      .filter((child) => child.isDirectory() && !child.name.startsWith("."))
      .flatMap(({ name }) => (name.startsWith("@") ? foldersIn(`${parent}/${name}`) : `${parent}/${name}`));
  return foldersIn(path.posix.join(folder, "node_modules")).flatMap((it) => [it, ...packagesIn(app, it)]);
}

/** `app` is a real folder in which nothing has run yet, and `folder` the package's from there. */
export function scriptsOf(app: string, folder: string, kind: PlannedStep["kind"]): PlannedStep[] {
  const manifest = peekManifest(path.join(app, folder)) ?? {};
  const scriptFor = (event: string) => textAt(manifest, "scripts", event);
  const isAddon = statOrNull(path.join(app, folder, "binding.gyp")) && manifest.gypfile !== false;
  const events = kind === "build" && !scriptFor("build") ? ["prepare"] : EVENTS[kind];
  return events.flatMap((event) => {
    const implied = event === "install" && isAddon && !scriptFor("preinstall") ? "node-gyp rebuild" : null;
    const command = scriptFor(event) ?? implied;
    if (!command) return [];
    const cwd = path.posix.join(APP, folder);
    // The script comes as an argument, so that nothing in it is read before the PATH is set.
    const args = ["-c", 'PATH="$1:$PATH"; exec sh -c "$2"', "sh", pathFrom(cwd), command];
    const run = { command: "/bin/sh", args, cwd, env: environmentOf(manifest, event, cwd) };
    return { package: textAt(manifest, "name") ?? path.posix.basename(cwd), kind, command, run };
  });
}

function pathFrom(cwd: string): string {
  const folders: string[] = [];
  for (let it = cwd; it !== "/"; it = path.posix.dirname(it)) folders.push(`${it}/node_modules/.bin`);
  return [...folders, `${NPM}/node_modules/@npmcli/run-script/lib/node-gyp-bin`].join(":");
}

function environmentOf(manifest: Fields, event: string, cwd: string): Record<string, string> {
  return {
    INIT_CWD: APP,
    npm_lifecycle_event: event,
    npm_package_json: `${cwd}/package.json`,
    npm_package_name: textAt(manifest, "name") ?? "",
    npm_package_version: textAt(manifest, "version") ?? "",
    npm_execpath: `${NPM}/bin/npm-cli.js`,
    npm_node_execpath: process.execPath,
    npm_config_user_agent: `npm node/${process.version} ${process.platform} ${process.arch}`,
    npm_config_update_notifier: "false",
    npm_config_node_gyp: `${NPM}/node_modules/node-gyp/bin/node-gyp.js`,
    // With Node's own headers, an addon compiles without a download.
    ...(statOrNull(path.join(NODE_PREFIX, "include", "node")) && { npm_config_nodedir: NODE_PREFIX }),
  };
}
