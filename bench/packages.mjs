import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** Each package folder in `cache/npm`, or else in `cache` itself. */
export function unpackedPackages(cache) {
  const parent = [path.join(cache, "npm"), cache].find((folder) => fs.existsSync(folder));
  if (parent === undefined) return [];
  return fs
    .readdirSync(parent)
    .filter((name) => fs.existsSync(path.join(parent, name, "package.json")))
    .map((name) => ({ name, folder: () => path.join(parent, name) }));
}

/** The npm entries of a list of `{ ecosystem, package, version }`. `folder()` downloads one that is missing. */
export function listedPackages(list, cache) {
  return JSON.parse(fs.readFileSync(list, "utf8"))
    .filter((entry) => entry.ecosystem === "npm")
    .map((entry) => `${entry.package}@${entry.version}`)
    .map((name) => ({ name, folder: () => unpacked(name, cache) }));
}

function unpacked(spec, cache) {
  const folder = path.resolve(cache, "npm", spec.replaceAll("/", "__"));
  if (fs.existsSync(folder)) return folder;
  fs.mkdirSync(path.dirname(folder), { recursive: true });
  const scratch = fs.mkdtempSync(path.resolve(cache, "download-"));
  const run = (program, ...args) => execFileSync(program, args, { cwd: scratch, stdio: "pipe" });
  try {
    run("npm", "pack", "--ignore-scripts", "--silent", spec);
    const [tarball] = fs.readdirSync(scratch);
    fs.mkdirSync(path.join(scratch, "package"));
    run("tar", "-xzf", tarball, "--strip-components=1", "-C", "package");
    fs.renameSync(path.join(scratch, "package"), folder);
    return folder;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
