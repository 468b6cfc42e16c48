// File calls that the program can get a real answer to: those on its own package, and at start-up, on its settings.
import { posix } from "node:path";
import { callFunction } from "../../../engine/core/calls.ts";
import { asValue, testOpen, truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, NEVER, not } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isInput, marksOf } from "../../../engine/core/marks.ts";
import { toText } from "../../../engine/core/text.ts";
import {
  type Call,
  type External,
  isFunction,
  MISSING,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { isThereAtStartup } from "../../../engine/library/host.ts";
import { pathStep } from "../../../engine/library/paths.ts";
import { loadGlobMatcher } from "../../lazy.ts";
import type { PackageFiles } from "../../package-files.ts";
import { some } from "../../table.ts";
import { asPromise } from "../runtime/promises.ts";

type OwnFileCall = (m: Machine, path: string, call: Call) => Value;

export function fileNatives(files: PackageFiles): Record<string, LibraryNative> {
  const ownPath = (m: Machine, value: Value): string | undefined => {
    const text = m.narrow(toText(m, value));
    const path =
      typeof text === "string" ? posix.normalize(text.replace(/^file:\/\//, "")).replace(/(.)\/$/, "$1") : undefined;
    return path !== undefined && files.contains(path) ? path : undefined;
  };
  const exists = (path: string) => files.has(path) || files.list(path) !== undefined;
  const kindOf = (m: Machine, path: string, fields: Record<string, Value> = {}): Obj => {
    const answer = (truth: boolean) => m.native(() => truth);
    return m.object({
      isFile: answer(files.has(path)),
      isDirectory: answer(!files.has(path)),
      isSymbolicLink: answer(false),
      size: some("number"),
      mtimeMs: some("number"),
      ...fields,
    });
  };
  const below = (folder: string, recursive: boolean): string[] =>
    (files.list(folder) ?? []).flatMap((name) => [
      name,
      ...(recursive ? below(`${folder}/${name}`, true).map((inner) => `${name}/${inner}`) : []),
    ]);

  /** Answers for a path in the package. For any other, the call goes on as an effect, once it is known to be able to succeed. */
  const onOwnFile =
    (answer: OwnFileCall): LibraryNative =>
    (m, call, external) => {
      const path = ownPath(m, call.args[0]);
      if (path !== undefined && (exists(path) || m.run.phase !== "handler")) {
        return deliver(m, call, external, () => (exists(path) ? answer(m, path, call) : failMissing(m)));
      }
      const there = isThereAtStartup(m, call.args[0]);
      if (there === NEVER) return deliver(m, call, external, () => failMissing(m));
      m.under(not(there), () => failMissing(m));
      return MISSING;
    };

  const stat = onOwnFile((m, path) => kindOf(m, path));
  return {
    "read-file": onOwnFile((_, path) => files.read(path) ?? some("string")),
    "read-folder": onOwnFile((m, folder, { args: [, options] }) => {
      const wants = (key: string) => options instanceof Obj && truthy(m, get(m, options, key)) === ALWAYS;
      const entry = (name: string) =>
        kindOf(m, `${folder}/${name}`, {
          name: posix.basename(name),
          parentPath: posix.dirname(`${folder}/${name}`),
          path: posix.dirname(`${folder}/${name}`),
        });
      return m.listOf(below(folder, wants("recursive")).map((name) => (wants("withFileTypes") ? entry(name) : name)));
    }),
    stat: (m, call, external) => {
      const known = stat(m, call, external);
      if (known !== MISSING || !/lstat/.test(external.path) || !marksOf(m, call.args[0]).some(isInput)) return known;
      m.mayThrow();
      const isLink = m.native(() =>
        asValue(
          m,
          testOpen(m, toText(m, call.args[0]), { kind: "is-link" }, () => NEVER),
        ),
      );
      return deliver(m, call, external, () =>
        Object.assign(m.object({ isSymbolicLink: isLink }), { rest: new Unknown() }),
      );
    },
    exists: (m, { args }) => {
      const path = ownPath(m, args[0]);
      if (path !== undefined && (exists(path) || m.run.phase !== "handler")) return exists(path);
      const there = isThereAtStartup(m, args[0]);
      return asValue(
        m,
        there === ALWAYS ? testOpen(m, toText(m, args[0]), { kind: "exists" }, () => m.logic.atom()) : there,
      );
    },
    "real-path": (m, call, external) =>
      deliver(m, call, external, () => {
        const path = toText(m, call.args[0]);
        // A file that is not there has no real path, and code that writes one must cope.
        if (marksOf(m, path).some(isInput))
          m.under(not(testOpen(m, path, { kind: "exists" }, () => ALWAYS)), () => failMissing(m));
        return pathStep(m, path, { kind: "path-real" });
      }),
    glob: (m, { args: [patterns, options] }) => {
      const folder = ownPath(m, get(m, options, "cwd"));
      const globs = (typeof patterns === "string" ? [patterns] : itemsOf(m, patterns).map((item) => item.value)).filter(
        (glob) => typeof glob === "string",
      );
      const isOwn =
        globs.length > 0 &&
        globs.every(
          (glob) => glob.length < 200 && glob.split("*").length < 8 && (folder !== undefined || files.contains(glob)),
        );
      if (!isOwn) return MISSING;
      const isMatch = loadGlobMatcher()(
        globs.map((glob) => posix.resolve(folder ?? "/", glob).replace(/[()]/g, "\\$&")),
        { noextglob: true },
      );
      const relative = folder !== undefined && truthy(m, get(m, options, "absolute")) !== ALWAYS;
      return m.listOf(
        [...files.paths()]
          .filter((path) => isMatch(path))
          .map((path) => (relative ? posix.relative(folder, path) : path)),
      );
    },
  };
}

const failMissing = (m: Machine): undefined => void m.raise(m.object({ code: "ENOENT", message: some("string") }));

/** Gives a result in the style of the call: at once, through a callback, or as a promise. */
function deliver(m: Machine, call: Call, external: External, produce: () => Value): Value {
  const callback = call.args.at(-1);
  if (/Sync(\.native)?$/.test(external.path)) return produce();
  const promise = asPromise(m, produce);
  if (!isFunction(callback)) return promise;
  const succeed = m.native((_, { args }) => callFunction(m, callback, null, args[0]));
  return void m.language.method(m, promise, "then", call)?.(m, { self: promise, args: [succeed, callback] });
}
