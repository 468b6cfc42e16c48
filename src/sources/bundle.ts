// An MCP bundle (`.mcpb`, formerly `.dxt`): a server with its dependencies, and a manifest.json that starts it.
import path from "node:path";
import type { Launch } from "../model/package.ts";
import { statOrNull } from "../util/disk.ts";
import { at, entriesAt, type Fields, textAt, textsIn } from "../util/json.ts";
import { shown } from "../util/messages.ts";
import { ecosystemOf } from "./code-files.ts";
import { readJsonFile } from "./formats/jsonc.ts";
import { listFiles } from "./listing.ts";
import { type PackageFolder, readPackage } from "./package-folder.ts";
import { type Source, unseenServer } from "./source.ts";

const INTERPRETER = /^(node|python[\d.]*|uv)(\.exe)?$/;
const LOADS_MORE = /^(-[repc]|--(require|import|loader|experimental-loader|eval|print|with))(=|$)/;
const BUNDLE_FOLDER = /\$\{__dirname\}(?:[\\/]|\$\{(?:\/|pathSeparator)\})?/;
const SYSTEMS = ["linux", "darwin", "win32"];

export function readBundle(folder: PackageFolder): Source {
  const { root, label } = folder;
  const manifest = readJsonFile(root, "manifest.json", `The manifest.json of ${shown(label)}`);
  const listing = listFiles(root, label);
  const [own, ...others] = [process.platform, ...SYSTEMS].map((system) => ({
    system,
    ...startOf(manifest, system, listing.files),
  }));
  const ecosystem = own?.file && ecosystemOf(own.file);
  const source = readPackage(
    { ...folder, ...(own?.file && ecosystem && { entry: { file: own.file, ecosystem } }) },
    null,
    listing,
  );
  const pkg = source.package;
  pkg.name = textAt(manifest, "name") ?? pkg.name;
  pkg.version = textAt(manifest, "version") ?? pkg.version;
  for (const { system } of others.filter(({ file }) => file !== own?.file)) {
    pkg.skipped.push({ what: `what the bundle starts on ${system}`, why: "its manifest starts something else there" });
  }
  if (statOrNull(path.join(root, "node_modules"))) {
    pkg.skipped.push({
      what: "the dependencies inside the bundle",
      why: "they are taken to be the published ones, and were not compared with them",
    });
  }
  const why = `The bundle starts \`${shown(own?.line ?? "", 100)}\`, which is not plainly a JavaScript or Python file of its own. Review what that runs.`;
  return { ...source, isBundle: true, ...(ecosystem ? { launch: own.launch } : { known: unseenServer(why) }) };
}

/** The command line decides what runs. `entry_point` only says so, and counts where there is no command. */
function startOf(
  manifest: Fields,
  system: string,
  files: string[],
): { line: string; file?: string | undefined; launch: Launch } {
  const config = at(manifest, "server", "mcp_config");
  const override = at(config, "platform_overrides", system);
  const command = textAt(override, "command") ?? textAt(config, "command");
  const words = textsIn(at(override, "args") ?? at(config, "args"));
  const withDefaults = (text: string) =>
    text.replace(/\$\{user_config\.([^}]+)\}/g, (whole, key) =>
      String(at(manifest, "user_config", key, "default") ?? whole),
    );
  const variables = [...entriesAt(config, "env"), ...entriesAt(override, "env")].map(
    ([name, value]) => [name, withDefaults(String(value))] as const,
  );
  const env = Object.fromEntries(variables.filter(([, value]) => !value.includes("${")));
  const fileAt = (word: string) =>
    files.find((file) => file === path.posix.normalize(word.replace(BUNDLE_FOLDER, "").replaceAll("\\", "/")));
  const declared = textAt(manifest, "server", "entry_point") ?? "";
  const line = [command ?? declared, ...words].join(" ");
  if (command === null) return { line, file: fileAt(declared), launch: { env, args: [] } };

  const index = words.findIndex((word) => ecosystemOf(word) && fileAt(word));
  const before = index < 0 ? words : words.slice(0, index);
  const isPlain =
    INTERPRETER.test(command) &&
    !before.some((it) => LOADS_MORE.test(it)) &&
    !/--(require|import|loader)|-r /.test(String(at(Object.fromEntries(variables), "NODE_OPTIONS")));
  // `uv run name` and `python -m name` start a module that the project's own manifest leads to.
  const file = index >= 0 ? fileAt(words[index] ?? "") : command.startsWith("node") ? undefined : fileAt(declared);
  return {
    line,
    file: isPlain ? file : undefined,
    launch: { env, args: index < 0 ? [] : words.slice(index + 1).map(withDefaults) },
  };
}
