// Go's standard library.
import { arg, type Member } from "../define.ts";
import {
  constants,
  exits,
  file,
  harmless,
  inert,
  library,
  mixes,
  names,
  native,
  passes,
  passesRequests,
  pure,
  STAYS_LOCAL,
  scrambles,
  zeroed,
} from "./shapes.ts";

const step = (kind: "path-parent" | "path-name" | "path-extension" | "decode"): Member => ({
  carries: arg(0),
  step: { kind },
});
const twoPaths = (first: "read" | "write") => file(first, arg(0), { also: [{ text: arg(1), action: "write" }] });

const OPEN_FLAGS = {
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREATE: 0x40,
  O_EXCL: 0x80,
  O_TRUNC: 0x200,
  O_APPEND: 0x400,
  O_SYNC: 0x101000,
  O_NOFOLLOW: 0x20000,
};
const SEPARATORS = { "PathSeparator|Separator": 47, "PathListSeparator|ListSeparator": 58 };
const METHODS = Object.fromEntries(
  "Get Head Post Put Patch Delete Options".split(" ").map((name) => [`Method${name}`, name.toUpperCase()]),
);
const STATUSES = {
  StatusOK: 200,
  StatusCreated: 201,
  StatusAccepted: 202,
  StatusNoContent: 204,
  StatusBadRequest: 400,
  StatusUnauthorized: 401,
  StatusForbidden: 403,
  StatusNotFound: 404,
};

const files = [
  native("os io/fs embed", "files", {
    ...constants({ ...OPEN_FLAGS, ...SEPARATORS, ModeSymlink: 1 << 27, ModePerm: 0o777 }),
    Stdin: { is: "Input#" },
    "Stdout|Stderr": { is: "Output#" },
    FileMode: passes,
    Rename: twoPaths("write"),
    "Link|Symlink": twoPaths("read"),
    Readlink: file("read"),
    CopyFS: file("write"),
    StartProcess: { effect: "process", program: arg(1) },
    ValidPath: { tests: { value: arg(0), matches: STAYS_LOCAL } },
    Unsetenv: inert,
    Chdir: file("read"),
  }),
  native("io/ioutil", "files", { "ReadAll|NopCloser": { native: "io" } }),
  native("path path/filepath", "paths", {
    ...constants(SEPARATORS),
    Dir: step("path-parent"),
    Base: step("path-name"),
    Ext: step("path-extension"),
    "ToSlash|FromSlash": passes,
    VolumeName: inert,
    IsLocal: { tests: { value: arg(0), matches: STAYS_LOCAL } },
    Match: { tests: { value: arg(1) } },
    Glob: file("read"),
  }),
  native("io bufio", "io"),
  pure("archive/zip", { OpenReader: file("read", arg(0), { chains: true }) }),
  pure("go/parser", { "ParseFile|ParseDir": file("read", arg(1), { chains: true }) }),
  native("os/exec ~creack/pty golang.org/x/sys/execabs", "processes", zeroed),
  harmless("syscall golang.org/x/sys/*", {
    ...constants(OPEN_FLAGS),
    "Unlink|Rmdir": file("delete"),
    "Mkdir|Mkfifo|Chmod|Chown|Truncate|Creat": file("write"),
    Open: file("read"),
    "Exec|ForkExec": { effect: "process", program: arg(1) },
  }),
  pure("plugin", { Open: { effect: "code", text: arg(0) } }),
];

const dials: Member = { effect: "service", chains: true };

const network = [
  native("net/http", "http", {
    ...zeroed,
    ...passesRequests,
    ...constants({ ...METHODS, ...STATUSES }),
    DefaultClient: { is: "Client#" },
    DefaultTransport: { is: "Transport#" },
    "ServeFile|ServeFileFS": file("read", arg(-1)),
  }),
  native("net/url", "urls", { ...zeroed, "QueryUnescape|PathUnescape": step("decode") }),
  native("net net/netip", "network", {
    DefaultResolver: { is: "Resolver#" },
    "Dial|DialTimeout|DialTCP|DialUDP": dials,
    "Dialer#.Dial|DialContext": dials,
  }),
  harmless("crypto/tls crypto/x509 crypto/x509/* net/http/pprof net/http/cookiejar net/http/httptrace expvar", {
    ...passesRequests,
    "Dial|DialWithDialer": dials,
  }),
  pure("golang.org/x/net/context/ctxhttp", {
    "Get|Head|Post|PostForm": { effect: "http", text: arg(2), chains: true },
  }),
  pure("net/http/httputil", { NewSingleHostReverseProxy: { native: "proxies", ...mixes } }),
  pure("net/textproto net/mail mime mime/*"),
  library("net/smtp", { "**": { ...mixes }, SendMail: { effect: "service", action: "write" } }),
];

const templates = library("text/template html/template", {
  "**": { native: "templates", mixes: true, callbacks: "never" },
  New: { returns: "Template#" },
  "ParseFiles|ParseGlob": file("read", arg(0), { returns: "Template#" }),
  ParseFS: { returns: "Template#" },
  "Template#.New|Funcs|Option|Delims|Lookup|Clone|ParseFS": { returns: "Template#", callbacks: "never" },
  "Template#.Parse": { effect: "template", text: arg(0), returns: "Template#" },
  "Template#.ParseFiles|ParseGlob": file("read", arg(0), { returns: "Template#" }),
});

const SECOND = 1e9;
const KINDS = Object.fromEntries(
  names(
    `Invalid Bool Int Int8 Int16 Int32 Int64 Uint Uint8 Uint16 Uint32 Uint64 Float32 Float64 Array Chan Func Interface Map Pointer Slice String Struct`,
  ).map((kind) => [kind, kind]),
);

const texts = [
  native("strings bytes", "strings", zeroed),
  native("unicode", "unicode", constants({ MaxASCII: 127 })),
  native("fmt", "format"),
  native("strconv", "strconv"),
  native(
    "errors ~pkg/errors ~cockroachdb/errors go.uber.org/multierr ~hashicorp/go-multierror golang.org/x/xerrors k8s.io/apimachinery/pkg/util/errors",
    "errors",
  ),
  native("regexp", "regexp"),
  native("encoding/json encoding/json/v2 encoding/xml", "encoding"),
  library("encoding/base64 encoding/base32 encoding/hex", {
    "**": mixes,
    "**.EncodeToString": { carries: arg(0), step: { kind: "inert" } },
    "**.Decode": { native: "decodes-bytes" },
    "**.DecodeString": step("decode"),
    DecodeString: { native: "hex" },
  }),
  library("crypto crypto/* hash hash/* golang.org/x/crypto/*", {
    "**": scrambles,
    "ConstantTimeCompare|Equal": { native: "comparisons" },
    CompareHashAndPassword: { verifies: arg(1) },
  }),
  pure(
    "encoding/* compress/* archive/* unicode/* text/* html container/* go/* image image/* regexp/syntax unique weak unsafe testing/fstest golang.org/x/text/* golang.org/x/net/*",
    passesRequests,
  ),
  library("math math/*", { "**": scrambles }),
  templates,
];

const runtime = [
  native("slices golang.org/x/exp/slices cmp iter", "slices"),
  native("maps golang.org/x/exp/maps", "maps"),
  native("container/heap", "heap"),
  harmless("sort"),
  native("reflect", "reflection", { ...constants(KINDS), Ptr: { value: "Pointer" } }),
  native("context os/signal", "contexts"),
  native("sync golang.org/x/sync/*", "sync"),
  library("sync/atomic go.uber.org/atomic", { "**": { native: "atomic" } }),
  library("time", {
    "**": { native: "time", ...scrambles },
    ...constants({
      Nanosecond: 1,
      Microsecond: 1e3,
      Millisecond: 1e6,
      Second: SECOND,
      Minute: 60 * SECOND,
      Hour: 3600 * SECOND,
    }),
  }),
  native("flag ~spf13/pflag", "flags", zeroed),
  harmless("log log/*", { "**.Fatal*|Panic*": exits }),
  harmless("runtime runtime/* os/user time/tzdata testing"),
];

export default [...files, ...network, ...texts, ...runtime];
