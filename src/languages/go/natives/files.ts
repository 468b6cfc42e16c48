// `os` and `io/fs`, where a description as data is not enough.

import { posix } from "node:path";
import { asCond, asValue, testOpen } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isInput, marksOf } from "../../../engine/core/marks.ts";
import { concat } from "../../../engine/core/text.ts";
import {
  type Call,
  type External,
  filled,
  hostOf,
  type MISSING,
  type Obj,
  type Value,
} from "../../../engine/core/values.ts";
import { runApart } from "../../../engine/library/callbacks.ts";
import { externalAt, importLibrary } from "../../../engine/library/externals.ts";
import { isThereAtStartup } from "../../../engine/library/host.ts";
import { joinPaths, pathStep, workingFolder } from "../../../engine/library/paths.ts";
import { arg, type EffectFields } from "../../../libraries/define.ts";
import { some } from "../../table.ts";
import { errorIs, Failure, mayFail, outsideFailure, succeeds, tuple } from "../runtime/errors.ts";
import { byMember, foreign, type MemberNative } from "../runtime/foreign.ts";
import { programOf } from "../runtime/packages.ts";
import { answer, record } from "./effects.ts";
import { ENVIRONMENT_MEMBERS } from "./environment.ts";
import { methodsOf, pipe, READER_MEMBERS, WRITER_MEMBERS } from "./streams.ts";
import { textOf } from "./strings.ts";

type Action = NonNullable<EffectFields["action"]>;
/** The flags that create, empty or add to a file. Without them, a write is recorded when it is made. */
const CHANGES = 0x40 | 0x200 | 0x400;
const NO_FOLLOW = 0x20000;

/** The path that a call names. Under an `os.Root` or a `DirFS`, nothing outside that folder can be named. */
interface Target {
  path: Value;
  name?: Value;
  embedded?: string;
}

function targetOf(m: Machine, call: Call, external: External): [Target, Value[]] {
  const [first, ...others] = call.args;
  const takesSystem = external.module === "io/fs" || external.path === "OpenInRoot";
  const [system, name, rest] = takesSystem ? [first, others[0], others.slice(1)] : [call.self, first, others];
  if (!takesSystem && !external.path.includes("#")) return [{ path: textOf(m, first) }, others];
  const folder = get(m, system, "%folder");
  if (typeof folder === "string")
    return [{ path: folder, name, embedded: typeof name === "string" ? posix.join(folder, name) : "" }, rest];
  return [{ path: external.path === "OpenInRoot" ? first : (get(m, system, "%root") ?? some("string")), name }, rest];
}

function touch(
  m: Machine,
  action: Action,
  { path, name, embedded }: Target,
  external: External,
  data: Value[] = [],
  traits: EffectFields["traits"] = {},
  site = m.site(),
): void {
  const fields: EffectFields = { effect: "file", action, text: arg(0), data: arg(1), traits };
  if (embedded === undefined) record(m, fields, external, [path, m.listOf([name, data[0]]), ...data.slice(1)], site);
}

/** Whether a file is there. Of the caller's path that is a test, and at start-up it is a setting. */
function exists(m: Machine, { path, name, embedded }: Target): Cond {
  const { files } = programOf(m);
  if (embedded) return asCond(files.has(embedded) || files.list(embedded) !== undefined);
  if (m.run.phase === "startup") return name === undefined ? isThereAtStartup(m, path) : ALWAYS;
  return name === undefined ? testOpen(m, path, { kind: "exists" }, () => m.logic.atom()) : m.logic.atom();
}

/** `make` runs, and gives the first result, only where the file is there. */
function ifThere(m: Machine, target: Target, make: () => Value, asksFirst = true): Value {
  const there = m.run.phase === "startup" || target.embedded || asksFirst ? exists(m, target) : ALWAYS;
  return m.branch(there, make, () => tuple(m, null, outsideFailure(m, "missing")));
}

function openFile(
  m: Machine,
  action: Action,
  target: Target,
  external: External,
  mode: Value[] = [],
  traits = {},
): Obj {
  touch(m, action, target, external, [undefined, ...mode], traits);
  const site = m.site();
  const text = target.embedded ? programOf(m).read(target.embedded) : answer(m, "string");
  const take = m.native((_, { args }) => void touch(m, "write", target, external, [args[0], ...mode], traits, site));
  return foreign(m, "os", "File", { "%name": target.name ?? target.path, "%text": text, "%write": take });
}

function fileInfo(m: Machine, path: Value, isLink: Cond, name: Value = answer(m, "string")): Obj {
  const mode = foreign(m, "io/fs", "FileMode", { "%link": asValue(m, isLink) });
  return foreign(m, "io/fs", "FileInfo", {
    "%mode": mode,
    "%name": name,
    "%folder?": typeof path === "boolean" ? path : some("boolean"),
  });
}

const onFile =
  (native: (m: Machine, target: Target, args: Value[], external: External) => Value | typeof MISSING): MemberNative =>
  (m, _, call, external) =>
    native(m, ...targetOf(m, call, external), external);

const changes = (action: Action) =>
  onFile((m, target, args, external) => {
    touch(m, action, target, external, external.path.endsWith("WriteFile") ? args : [undefined, ...args]);
    return mayFail(m);
  });

const FILE_CALLS: Record<string, MemberNative> = {
  ReadFile: onFile((m, target, _, external) =>
    ifThere(m, target, () => get(m, openFile(m, "read", target, external), "%text") ?? some("string"), false),
  ),
  Open: onFile((m, target, _, external) => ifThere(m, target, () => openFile(m, "read", target, external), false)),
  Create: onFile((m, target, _, external) => openFile(m, "write", target, external)),
  OpenFile: onFile((m, target, [flags, mode], external) =>
    m.each(flags, (bits) => {
      const traits = typeof bits === "number" && bits & NO_FOLLOW ? { "no-follow": true } : {};
      return openFile(
        m,
        typeof bits === "number" && !(bits & CHANGES) ? "read" : "write",
        target,
        external,
        [mode],
        traits,
      );
    }),
  ),
  "Stat|Lstat": onFile((m, target, _, external) => {
    const asksLink = external.path === "Lstat" && marksOf(m, target.path).some(isInput);
    // Asking about the caller's path is how it is checked, and no use of it.
    if (!asksLink) touch(m, "read", target, external);
    const isLink = asksLink ? testOpen(m, target.path, { kind: "is-link" }, () => NEVER) : NEVER;
    return ifThere(m, target, () => succeeds(m, fileInfo(m, target.path, isLink)));
  }),
  ReadDir: onFile((m, target, _, external) => {
    const { files } = programOf(m);
    const own = (name: string) => fileInfo(m, !files.has(`${target.embedded}/${name}`), NEVER, name);
    if (target.embedded) return succeeds(m, m.listOf((files.list(target.embedded) ?? []).map(own)));
    return ifThere(
      m,
      target,
      () => {
        touch(m, "read", target, external);
        return m.list([{ value: fileInfo(m, undefined, m.logic.atom()), when: m.logic.atom(), many: true }]);
      },
      false,
    );
  }),
  "WriteFile|Mkdir|MkdirAll|Chmod|Chown|Lchown|Chtimes|Truncate": changes("write"),
  "Remove|RemoveAll": changes("delete"),
  OpenRoot: onFile((m, { path }) => foreign(m, "os", "Root", { "%root": path })),
};

export function walk(m: Machine, target: Target, visit: Value, external: External): Value {
  const { files } = programOf(m);
  const see = (path: Value, entry: Obj) => runApart(m, visit, { self: undefined, args: [path, entry, null] });
  if (target.embedded) {
    for (const path of files.paths())
      if (path.startsWith(`${target.embedded}/`))
        see(posix.relative(String(target.path), path), fileInfo(m, false, NEVER, posix.basename(path)));
    return null;
  }
  touch(m, "read", target, external);
  const { unknownLoops, loopStartedAt } = m;
  m.enterUnknownLoop();
  m.maybe(() =>
    see(joinPaths(m, [target.name ?? target.path, answer(m, "string")], false), fileInfo(m, undefined, m.logic.atom())),
  );
  Object.assign(m, { unknownLoops, loopStartedAt });
  return mayFail(m);
}

function temporary(m: Machine, [folder, pattern]: Value[], external: External): Value {
  // The pattern may hold no separator.
  const name = pathStep(m, textOf(m, pattern), { kind: "path-name" });
  const target = {
    path: joinPaths(m, [folder === "" ? "/tmp" : folder, concat(m, [filled([], "string"), name])], false),
  };
  const file = openFile(m, "write", target, external, [0o600]);
  return /Mkdir|TempDir/.test(external.path) ? target.path : file;
}

const home = (m: Machine, ...below: string[]) =>
  succeeds(m, joinPaths(m, [m.settings.variable(m, "HOME"), ...below], false));

export const FILES = byMember(() => ({
  ...FILE_CALLS,
  ...methodsOf("Root#|FS#", FILE_CALLS),
  OpenInRoot: FILE_CALLS.Open as MemberNative,
  DirFS: (m, [path]) => foreign(m, "os", "Root", { "%root": path }),
  "Root#.FS": (_m, _, { self }) => self,
  "Root#.Name": (m, _, { self }) => get(m, self, "%root"),
  Sub: (m, [system, name]) => {
    const folder = get(m, system, "%folder");
    return succeeds(
      m,
      typeof folder === "string" && typeof name === "string"
        ? foreign(m, "embed", "FS", { "%folder": posix.join(folder, name) })
        : system,
    );
  },
  WalkDir: onFile((m, target, [visit], external) => walk(m, target, visit, external)),
  "CreateTemp|MkdirTemp|TempFile": (m, args, _, external) => temporary(m, args, external),
  TempDir: (m, args, _, external) => (args.length === 0 ? "/tmp" : temporary(m, args, external)),
  ...methodsOf("File#|Output#", { ...WRITER_MEMBERS, ...READER_MEMBERS }),
  "File#|FileInfo#.Name": (m, _, { self }) => get(m, self, "%name"),
  "File#.Stat": (m) => fileInfo(m, undefined, NEVER),
  "FileInfo#.Info": (m, _, { self }) => succeeds(m, self),
  "FileInfo#.Mode|Type": (m, _, { self }) => get(m, self, "%mode"),
  "FileInfo#.IsDir": (m, _, { self }) => get(m, self, "%folder?"),
  "FileMode#.Type": (_m, _, { self }) => self,
  "FileMode#.IsRegular": (m, _, { self }) => m.each(get(m, self, "%link"), (isLink) => !isLink && some("boolean")),
  IsNotExist: (m, [error]) => {
    const missing = externalAt(m, importLibrary(m, "os"), "ErrNotExist");
    // Unlike `errors.Is`, it does not look inside an error that wraps another.
    return m.each(error, (one) => hostOf(one, Failure)?.kind !== "own" && asValue(m, errorIs(m, one, missing)));
  },
  ...ENVIRONMENT_MEMBERS,
  Pipe: (m) => tuple(m, ...pipe(m), null),
  Exit: (m) => void m.exit(),
  Getwd: (m) => succeeds(m, workingFolder(m)),
  UserHomeDir: (m) => home(m),
  UserConfigDir: (m) => home(m, ".config"),
  UserCacheDir: (m) => home(m, ".cache"),
  Executable: (m) => succeeds(m, joinPaths(m, [workingFolder(m), "server"], false)),
}));
