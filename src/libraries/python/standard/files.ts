// Files and paths in the standard library.
import { arg, everything, literal, type Member, param, receiver } from "../../define.ts";
import {
  type Action,
  anyOf,
  file,
  inert,
  library,
  type Members,
  mixes,
  native,
  passes,
  reads,
  submodule,
  under,
  writes,
} from "../shapes.ts";
import { osProcesses } from "./processes.ts";

const deletes = (name: string) => file("delete", param(0, name));
const fromTo = (action: Action, more: Member = {}) =>
  file(action, param(0, "src"), { also: [{ text: param(1, "dst"), action: "write" }], ...more });
const inspects = (name: string) => native("inspect-file", file("read", param(0, name)));
const opens = { is: "open", module: "builtins" };

const osFiles: Members = {
  "listdir|scandir": native("list-folder", reads("path")),
  walk: native("walk-folder", reads("top")),
  "stat|lstat": inspects("path"),
  readlink: reads("path"),
  chdir: native("if-callers", reads("path")),
  access: native("path-exists"),
  open: native("open-descriptor"),
  fdopen: native("open-by-descriptor"),
  "mkdir|chmod|chown|lchown|utime|truncate|mkfifo": writes("path"),
  makedirs: writes("name"),
  "remove|unlink|rmdir": deletes("path"),
  removedirs: deletes("name"),
  "rename|replace|renames": fromTo("write"),
  "link|symlink": fromTo("read"),
};

const os = library("os", {
  ...osFiles,
  ...osProcesses,
  path: submodule("os.path"),
  fspath: native("path-text"),
  "fsencode|fsdecode": native("path-text"),
  getcwd: native("working-folder"),
  kill: { effect: "process", program: literal("kill"), data: everything },
  killpg: { is: "kill" },
  sep: { value: "/" },
  altsep: { value: null },
  pathsep: { value: ":" },
  linesep: { value: "\n" },
  curdir: { value: "." },
  pardir: { value: ".." },
  devnull: { value: "/dev/null" },
  "O_RDONLY|F_OK": { value: 0 },
  "O_WRONLY|X_OK": { value: 1 },
  "O_RDWR|W_OK": { value: 2 },
  R_OK: { value: 4 },
  O_CREAT: { value: 0o100 },
  O_EXCL: { value: 0o200 },
  O_TRUNC: { value: 0o1000 },
  O_APPEND: { value: 0o2000 },
  O_NOFOLLOW: { value: 0o400000 },
  [`${anyOf(`close read write fsync fstat fchmod dup dup2 pipe isatty umask urandom getpid getppid getuid geteuid
    getgid getpgid setsid getlogin cpu_count uname getloadavg strerror get_terminal_size waitpid statvfs times PathLike
    set_blocking lseek`)}.**`]: inert,
});

const path = library("os.path posixpath ntpath", {
  join: native("path-append"),
  abspath: native("path-absolute"),
  realpath: native("path-real"),
  normpath: native("path-normalize"),
  relpath: native("path-relative"),
  expanduser: native("path-expand-user"),
  "expandvars|normcase": native("path-text"),
  basename: native("path-name"),
  dirname: native("path-parent"),
  split: native("path-split"),
  splitext: native("path-split-extension"),
  splitdrive: native("path-split-drive"),
  commonpath: native("path-common"),
  commonprefix: native("path-common-prefix"),
  isabs: native("path-is-absolute"),
  "exists|lexists|isfile|isdir": native("path-exists"),
  islink: native("path-is-link"),
  "getsize|getmtime|getctime|getatime": inspects("filename"),
  "samefile|ismount": inert,
  "sep|altsep|pathsep|curdir|pardir": { is: "*", module: "os" },
});

const itself = (action: Action, more?: Member) => file(action, receiver, more);
const onto = (action: Action) => itself(action, { also: [{ text: param(0, "target"), action: "write" }] });
const PATH_CLASSES = "Path|PosixPath|WindowsPath|PurePath|PurePosixPath|PureWindowsPath";

/** What only computes with a path is in the language's natives. */
const pathlib = library("pathlib", {
  [PATH_CLASSES]: native("new-path", { returns: "Path#" }),
  [`${PATH_CLASSES}.cwd`]: native("path-of-working-folder"),
  [`${PATH_CLASSES}.home`]: native("path-of-home"),
  ...under("Path#", {
    "read_text|read_bytes": native("read-file", itself("read")),
    "write_text|write_bytes": itself("write", { data: param(0, "data") }),
    open: native("open-file"),
    iterdir: native("list-folder", itself("read")),
    "glob|rglob": native("search-folder"),
    walk: native("walk-folder", itself("read")),
    "stat|lstat": native("inspect-file", itself("read")),
    readlink: itself("read"),
    "exists|is_file|is_dir": native("path-exists"),
    is_symlink: native("path-is-link"),
    "mkdir|touch|chmod|lchmod": itself("write"),
    "unlink|rmdir": itself("delete"),
    "rename|replace|move|move_into": onto("write"),
    "copy|copy_into": onto("read"),
    "symlink_to|hardlink_to": itself("write", { also: [{ text: param(0, "target"), action: "read" }] }),
    "samefile|owner|group|is_mount|is_socket|is_fifo|is_block_device|is_char_device": inert,
  }),
});

const archive: Members = {
  ...under("Archive#", {
    "extractall|extract": native("extract-archive"),
    write: reads("filename"),
    add: reads("name"),
    "**": inert,
  }),
  "is_zipfile|is_tarfile|ZipInfo|TarInfo|BadZipFile|ZIP_*.**": inert,
};

export default [
  os,
  path,
  pathlib,
  library("shutil", {
    "copy|copy2|copyfile|copytree|copymode|copystat": fromTo("read", { carries: param(1, "dst") }),
    move: fromTo("write", { carries: param(1, "dst") }),
    rmtree: deletes("path"),
    chown: writes("path"),
    make_archive: writes("base_name", { also: [{ text: param(2, "root_dir"), action: "read" }] }),
    unpack_archive: reads("filename", { also: [{ text: param(1, "extract_dir"), action: "write" }] }),
    which: native("find-program"),
    "copyfileobj|disk_usage|get_terminal_size|ignore_patterns.**": inert,
  }),
  library("glob", {
    "glob|iglob": native("search-folder"),
    escape: passes("pathname"),
    has_magic: inert,
  }),
  library("tempfile", {
    "NamedTemporaryFile|TemporaryFile|SpooledTemporaryFile|TemporaryDirectory|mkstemp|mkdtemp|mktemp":
      native("temporary-file"),
    gettempdir: { carries: literal("/tmp") },
  }),
  library("io", {
    open: opens,
    "StringIO|BytesIO": native("memory-file"),
    "TextIOWrapper|BufferedReader|BufferedWriter": { carries: arg(0) },
  }),
  library("codecs", {
    open: opens,
    "encode|decode": { carries: arg(0), step: { kind: "decode" } },
    "**": inert,
  }),
  library("gzip bz2 lzma", { "open|GzipFile|BZ2File|LZMAFile": opens, "compress|decompress": mixes }),
  library("zipfile", { ZipFile: native("open-archive", { returns: "Archive#" }), ...archive }),
  library("tarfile", { "open|TarFile": native("open-archive", { returns: "Archive#" }), ...archive }),
  library("shelve dbm", { open: native("open-store", writes("filename")), "Store#.**": inert }),
  library("fileinput linecache", { "input|getline|getlines": file("read", arg(0)) }),
  library("filecmp", { cmp: reads("f1", { also: [{ text: param(1, "f2") }] }) }),
  library("configparser", {
    "ConfigParser|RawConfigParser": { returns: "Parser#" },
    "Parser#.read": file("read", param(0, "filenames")),
    "Parser#.read_string|read_dict|set": native("keep-settings"),
    "Parser#.__getitem__": native("kept-section"),
    "Parser#.get|getint|getboolean|getfloat": native("configured"),
    "Parser#.**": inert,
  }),
  library("aiofiles", {
    open: opens,
    "os|ospath.*": { is: "*", module: "os" },
    "os.path": submodule("os.path"),
    "tempfile.*": { is: "*", module: "tempfile" },
  }),
  library("send2trash", { send2trash: file("delete", param(0, "paths")) }),
];
