// The parts of the standard library that compute, tell the time or write logs.
import { arg, literal, type Member, named, param } from "../../define.ts";
import {
  anyOf,
  file,
  harmless,
  inert,
  library,
  type Members,
  mixes,
  native,
  parses,
  pure,
  reads,
  scrambles,
  under,
  writes,
} from "../shapes.ts";

export const logs: Member = inert;
export const logMethods: Members = { "debug|info|warning|warn|error|exception|critical|fatal|log|success|trace": logs };

const formats: Members = { "load|loads": native("parse-document", mixes), dump: native("dump-document") };

const DATE = "^\\d[\\w:+.-]*$";
const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = LOWER.toUpperCase();

export default [
  harmless("logging", {
    ...logMethods,
    "getLogger|Logger|LoggerAdapter": { returns: "Logger#" },
    "**.*FileHandler": writes("filename"),
    basicConfig: file("write", named("filename")),
    "config.fileConfig": reads("fname"),
    root: { is: "Logger#" },
    ...under("Logger#", { ...logMethods, getChild: { returns: "Logger#" }, "**": inert }),
    NOTSET: { value: 0 },
    DEBUG: { value: 10 },
    INFO: { value: 20 },
    "WARN|WARNING": { value: 30 },
    ERROR: { value: 40 },
    "CRITICAL|FATAL": { value: 50 },
  }),
  harmless(
    `time zoneinfo calendar math cmath statistics decimal fractions numbers locale gettext errno stat gc resource
    sysconfig site getpass pwd grp fcntl termios tty select selectors tracemalloc faulthandler mimetypes keyword
    msvcrt readline syslog cProfile pstats`,
    { "strftime|gettext|ngettext|format_string": mixes, addsitedir: { effect: "code", text: param(0, "sitedir") } },
  ),
  harmless("warnings atexit signal", {
    "**": { callbacks: "never" },
    register: native("call-first-later", { callbacks: "never" }),
  }),
  harmless("datetime", { "date|datetime.fromisoformat|strptime": parses("date_string", DATE), "**.strftime": mixes }),
  harmless("uuid", { UUID: parses("hex", "^[\\da-fA-F][\\da-fA-F-]*$") }),
  harmless("random secrets", {
    "choice|choices|sample": mixes,
    compare_digest: { is: "compare_digest", module: "hmac" },
  }),
  harmless("hashlib", { "**": scrambles }),
  pure("zlib", { "crc32|adler32": inert }),
  harmless("hmac", { "**": scrambles, compare_digest: native("same-text") }),
  harmless("platform", { system: native("platform-name") }),
  harmless("threading multiprocessing", {
    "Thread|Timer|Process": native("thread"),
    "**.map|imap|imap_unordered|starmap|map_async|starmap_async": native("pool-map"),
    "**.Queue|SimpleQueue|JoinableQueue": native("channel"),
    "**.Pipe": native("both-ends"),
    "**.apply|apply_async": native("pool-apply"),
  }),
  harmless("traceback"),
  library("importlib.metadata importlib_metadata", { "version|metadata|PackageNotFoundError.**": inert }),
  library("base64 binascii", {
    "*encode|hexlify|b2a_*|encodebytes": { carries: arg(0), step: { kind: "inert" } },
    "*decode|unhexlify|a2b_*|decodebytes": { carries: arg(0), step: { kind: "decode" } },
    crc32: inert,
  }),
  pure("textwrap html difflib pprint reprlib unicodedata struct array colorsys graphlib tokenize queue quopri dis"),
  pure("fnmatch", { "fnmatch|fnmatchcase": native("matches-glob") }),
  pure("heapq bisect", { "heappush|heappushpop|heapreplace|insort*": native("add-to-list") }),
  pure("csv", { "reader|DictReader": native("parse-document", mixes), "writer|DictWriter": native("row-writer") }),
  pure("tomllib tomli tomlkit tomli_w plistlib", formats),
  pure("toml", { ...formats, load: native("parse-document", reads("f", mixes)) }),
  pure("string", {
    Template: native("string-template"),
    ascii_lowercase: { value: LOWER },
    ascii_uppercase: { value: UPPER },
    ascii_letters: { value: LOWER + UPPER },
    digits: { value: "0123456789" },
    hexdigits: { value: "0123456789abcdefABCDEF" },
    whitespace: { value: " \t\n\r\v\f" },
    punctuation: { value: "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~" },
  }),
  pure("xml defusedxml lxml", {
    [`**.${anyOf("ElementTree etree ET minidom html")}.parse|iterparse`]: reads("source", { chains: true }),
    "**.write": writes("file"),
  }),
  pure("wave", { open: { is: "open", module: "builtins" } }),
  library("ctypes", {
    "CDLL|WinDLL": { effect: "code", text: param(0, "name") },
    "cdll.LoadLibrary": { effect: "code", text: arg(0) },
    "util.find_library": { carries: literal("library") },
  }),
];
