// What a sandbox sees of this machine: the system's programs and the runtimes, and none of the user's files.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isWithin } from "./places.ts";

export const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
export const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin", "/usr/local/sbin", "/usr/sbin", "/sbin"];
// Settings, such as a global npmrc with its token, and where container images put their own code.
const HIDDEN = ["/usr/etc", "/usr/local/etc", "/usr/src", "/usr/local/src"];
const FROM_ETC = /^(alternatives|ld\.so\.cache|ld-musl-.*|os-release|mime\.types|protocols|services|fonts|java-.*)$/;
const PUBLIC_TRUST = [
  "/etc/ssl/certs",
  "/etc/ssl/cert.pem",
  "/etc/pki/tls/certs",
  "/etc/pki/ca-trust",
  "/etc/ca-certificates",
];
// Not `etc`, for the same reason as above.
const RUNTIME_PARTS = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "pkg", "src", "go.env", "VERSION"];

const linkTarget = (file: string) =>
  fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ? fs.readlinkSync(file) : null;
const isSystem = (file: string) => SYSTEM_FOLDERS.some((folder) => isWithin(file, folder));
export const readOnly = (files: string[]) => files.flatMap((file) => ["--ro-bind", file, file]);

/** bubblewrap's arguments for the system's folders. */
export const systemArguments = () =>
  SYSTEM_FOLDERS.filter((folder) => fs.existsSync(folder)).flatMap((folder) => {
    const target = linkTarget(folder);
    return target ? ["--symlink", target, folder] : readOnly([folder]);
  });

export const hidingArguments = () =>
  HIDDEN.filter((folder) => fs.existsSync(folder) && !linkTarget(folder)).flatMap((folder) => [
    "--tmpfs",
    folder,
    "--remount-ro",
    folder,
  ]);

/** With `realNetwork`, also the public certificates that this machine trusts, and its time zone. */
export function settingsFiles(realNetwork: boolean): string[] {
  const files = fs.readdirSync("/etc").flatMap((name) => (FROM_ETC.test(name) ? [`/etc/${name}`] : []));
  return [...files, ...(realNetwork ? [...PUBLIC_TRUST, "/etc/localtime"] : [])].filter((file) => fs.existsSync(file));
}

/** A folder made for one runtime, unlike the home or `~/.local`, whose `bin` and `lib` hold all sorts. */
function isOwnPrefix(prefix: string): boolean {
  const home = os.homedir();
  if (isWithin(home, prefix) || prefix === path.join(home, ".local")) return false;
  const has = (name: string) => fs.existsSync(path.join(prefix, name));
  if (["pyvenv.cfg", "include/node", "lib/node_modules/npm", "pkg/tool"].some(has)) return true;
  return has("lib") && fs.readdirSync(path.join(prefix, "lib")).some((name) => has(`lib/${name}/os.py`));
}

function partsOf(program: string): string[] {
  const prefix = path.dirname(path.dirname(program));
  if (path.basename(path.dirname(program)) !== "bin" || !isOwnPrefix(prefix)) return [program];
  // A virtual environment may be the project's own folder, whose `src` is no part of it.
  const isGo = fs.existsSync(path.join(prefix, "pkg/tool"));
  return RUNTIME_PARTS.filter((part) => isGo || !["pkg", "src"].includes(part)).map((part) => path.join(prefix, part));
}

/** What must be mounted for these programs to run, through every link on the way to each. */
export function runtimeFiles(programs: string[]): string[] {
  const hops = new Set<string>();
  for (const program of programs.filter((it) => fs.existsSync(it))) {
    for (let hop: string | null = program; hop && !hops.has(hop); ) {
      hops.add(hop);
      const target = linkTarget(hop);
      hop = target && path.resolve(path.dirname(hop), target);
    }
    hops.add(fs.realpathSync(program));
  }
  const files = [...new Set([...hops].filter((hop) => !isSystem(hop) && !isWithin(hop, "/etc")).flatMap(partsOf))];
  return files.filter((file) => fs.existsSync(file) && !files.some((other) => other !== file && isWithin(file, other)));
}
