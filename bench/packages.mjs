import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** Each puts one package in the folder `package`, with its ecosystem's own client, and runs nothing of it. */
const DOWNLOADERS = {
  npm({ name, version, run, scratch }) {
    const tarball = String(run("npm", "pack", "--ignore-scripts", "--silent", `${name}@${version}`)).trim();
    fs.mkdirSync(path.join(scratch, "package"));
    run("tar", "-xzf", tarball, "--strip-components=1", "-C", "package");
  },
  pypi({ name, version, run, scratch }) {
    const wheelOnly = ["--no-deps", "--only-binary", ":all:", "--ignore-requires-python"];
    run("python3", "-m", "pip", "download", ...wheelOnly, `${name}==${version}`);
    run("python3", "-m", "zipfile", "--extract", fs.readdirSync(scratch)[0], "package");
  },
  go({ name, version, run, scratch }) {
    const { Zip } = JSON.parse(run("go", "mod", "download", "-json", `${name}@${version}`));
    run("python3", "-m", "zipfile", "--extract", Zip, "module");
    fs.renameSync(path.join(scratch, "module", `${name}@${version}`), path.join(scratch, "package"));
  },
};

export const ECOSYSTEMS = Object.keys(DOWNLOADERS);

/** Each package folder in `cache/npm`, `cache/pypi` and `cache/go`, or else in `cache` itself. */
export function unpackedPackages(cache) {
  const parents = ECOSYSTEMS.map((ecosystem) => path.join(cache, ecosystem)).filter((it) => fs.existsSync(it));
  return (parents.length > 0 || !fs.existsSync(cache) ? parents : [cache])
    .flatMap((parent) => fs.readdirSync(parent).map((name) => path.join(parent, name)))
    .map((folder) => ({ ecosystem: ecosystemOf(folder), name: path.basename(folder), folder: () => folder }))
    .filter(({ ecosystem }) => ecosystem);
}

function ecosystemOf(folder) {
  const names = fs.statSync(folder).isDirectory() ? fs.readdirSync(folder) : [];
  if (names.includes("go.mod")) return "go";
  if (names.some((name) => name === "pyproject.toml" || name.endsWith(".dist-info"))) return "pypi";
  return names.includes("package.json") ? "npm" : null;
}

/** The entries of a list of `{ ecosystem, package, version }`. `folder()` downloads one that is missing. */
export function listedPackages(list, cache) {
  return JSON.parse(fs.readFileSync(list, "utf8"))
    .filter(({ ecosystem }) => ECOSYSTEMS.includes(ecosystem))
    .map(({ ecosystem, package: name, version }) => ({
      ecosystem,
      name: `${name}@${version}`,
      folder: () => unpacked(ecosystem, name, version, cache),
    }));
}

function unpacked(ecosystem, name, version, cache) {
  const folder = path.resolve(cache, ecosystem, `${name.replaceAll("/", "__")}@${version}`);
  if (fs.existsSync(folder)) return folder;
  fs.mkdirSync(path.dirname(folder), { recursive: true });
  const scratch = fs.mkdtempSync(path.resolve(cache, "download-"));
  const run = (program, ...args) => execFileSync(program, args, { cwd: scratch, stdio: "pipe" });
  try {
    DOWNLOADERS[ecosystem]({ name, version, run, scratch });
    fs.renameSync(path.join(scratch, "package"), folder);
    return folder;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
