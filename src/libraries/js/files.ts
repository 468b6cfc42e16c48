// Node's files and paths.
import { arg, defineLibrary, first, type Member, maker, option, rest } from "../define.ts";

const both = (names: string) =>
  names
    .split("|")
    .flatMap((name) => [name, `${name}Sync`])
    .join("|");
const onPath = (action: Member["action"], more: Member = {}): Member => ({
  effect: "file",
  action,
  text: arg(0),
  ...more,
});
const toSecond = (action: Member["action"]): Member => onPath(action, { also: [{ text: arg(1), action: "write" }] });

const fs = defineLibrary(["fs", "fs/promises"], {
  promises: { is: "" },
  [both("readFile")]: onPath("read", { native: "read-file" }),
  [both("readdir")]: onPath("read", { native: "read-folder" }),
  [both("stat|lstat|access")]: onPath("read", { native: "stat" }),
  [both("opendir|readlink|statfs")]: onPath("read"),
  "watch|watchFile|openAsBlob": onPath("read", { returns: "Handle#" }),
  [both("glob")]: onPath("read", { native: "glob" }),
  createReadStream: onPath("read", { returns: "Handle#" }),
  createWriteStream: onPath("write", { returns: "Handle#" }),
  [both("open")]: onPath("read", { native: "open-file", returns: "Handle#" }),
  "%openToWrite": onPath("write", { returns: "Handle#" }),
  [both("writeFile|appendFile")]: onPath("write", { data: arg(1) }),
  [both("mkdir|chmod|chown|lchown|utimes|truncate")]: onPath("write"),
  [both("mkdtemp")]: onPath("write", { carries: arg(0) }),
  [both("unlink|rm|rmdir")]: onPath("delete"),
  [both("copyFile|cp|link|symlink")]: toSecond("read"),
  [both("rename")]: toSecond("write"),
  [both("exists")]: { native: "exists" },
  [both("realpath")]: { native: "real-path" },
  [`${both("realpath")}.native`]: { native: "real-path" },
  [both("close|read|write|fstat|fsync|fdatasync|ftruncate|fchmod|unwatchFile")]: {},
  "constants.*": { value: 0 },
  "constants.O_WRONLY": { value: 1 },
  "constants.O_RDWR": { value: 2 },
  "Handle#.pipe": { carries: arg(0) },
  "Handle#.**": {},
});

const step = (kind: "path-normalize" | "path-parent" | "path-extension"): Member => ({
  carries: arg(0),
  step: { kind },
});

const path = defineLibrary(["path", "path/posix", "path/win32"], {
  "posix|win32": { is: "" },
  join: { native: "path-join" },
  resolve: { native: "path-resolve" },
  relative: { native: "path-relative" },
  isAbsolute: { native: "path-is-absolute" },
  basename: { native: "path-name" },
  parse: { native: "path-parse" },
  format: { native: "path-format" },
  normalize: step("path-normalize"),
  dirname: step("path-parent"),
  extname: step("path-extension"),
  toNamespacedPath: { carries: arg(0) },
  matchesGlob: { tests: { value: arg(0) } },
  sep: { value: "/" },
  delimiter: { value: ":" },
});

const search: Member = {
  effect: "file",
  action: "read",
  text: first(option("cwd"), arg(0)),
  data: rest(0),
  native: "glob",
};

const glob = defineLibrary(
  ["glob", "fast-glob", "globby", "tinyglobby"],
  {
    "": search,
    "glob|globSync|sync|async|stream|globby|globbySync|globStream|globIterate": search,
    "glob.sync": search,
    "escape|escapePath|hasMagic|isDynamicPattern|convertPathToPattern": { mixes: true },
    Glob: { returns: "Glob#" },
    "Glob#.*": { effect: "file", action: "read", text: maker(first(option("cwd"), arg(0))), data: maker(arg(0)) },
  },
  [{ as: "Glob", classWith: ["walk", "walkSync", "streamSync", "iterateSync"] }],
);

export default [fs, path, glob];
