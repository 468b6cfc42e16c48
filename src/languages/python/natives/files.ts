// File calls that the program can get a real answer to: those on its own package, and at start-up, on its settings.
import { posix } from "node:path";
import { sourceOfAnswer } from "../../../engine/conduct/outputs.ts";
import { asValue, testOpen, undecided, whether } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { markOf } from "../../../engine/core/marks.ts";
import { concat, render, toText } from "../../../engine/core/text.ts";
import {
  type Call,
  type External,
  filled,
  isNullish,
  isOpen,
  MISSING,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { instanceOf } from "../../../engine/library/externals.ts";
import { isThereAtStartup } from "../../../engine/library/host.ts";
import { appendPaths } from "../../../engine/library/paths.ts";
import { isOfType, keyword } from "../../../engine/library/select.ts";
import { arg, type Member } from "../../../libraries/define.ts";
import { loadGlobMatcher } from "../../lazy.ts";
import type { PackageFiles } from "../../package-files.ts";
import { some } from "../../table.ts";
import { newPath, pathsIn } from "./pathlib.ts";
import { newStream } from "./streams.ts";
import { fromOutside, given, isCallers, lastName, type Natives, raiseUnless, record, runOf } from "./support.ts";

const O_ACCESS_MODE = 3;
const O_NOFOLLOW = 0o400000;
const MAX_GLOB_LENGTH = 200;
const MAX_GLOB_STARS = 7;

const isMethod = ({ path }: External) => path.startsWith("Path#");

/** A method of a path is the function of the same name, with the path as its first argument. */
const asFunction = (call: Call, external: External): Call =>
  isMethod(external) ? { ...call, args: [call.self, ...call.args] } : call;

function pathOf(m: Machine, call: Call, external: External): Value {
  const { args, named } = asFunction(call, external);
  const byName = ["file", "path", "filename", "name", "top", "pathname"].find((name) => named?.has(name));
  return m.narrow(args.length > 0 ? args[0] : named?.get(byName ?? ""));
}

function touch(m: Machine, path: Value, external: External, action: Member["action"], more: Member = {}): void {
  record(m, { self: undefined, args: [path] }, external, { effect: "file", action, text: arg(0), ...more });
}

const opensToWrite = (m: Machine, mode: Value) =>
  m.options(mode).some(({ value }) => /^[^:|]*[wax+]/.test(render(m, value ?? "r")));

/** A path that exists is a file or a folder, and the same one whenever it is asked. */
function isOfKind(m: Machine, path: Value, question: string): Cond {
  const exists = testOpen(m, path, { kind: "exists" }, () => m.logic.atom());
  if (!/file|dir/.test(question) || !isCallers(m, path)) return exists;
  const isFile = whether(m, path, (text) => (isOpen(text) ? undecided(m, text, "is a file") : m.logic.atom()));
  return m.logic.and(exists, question.includes("file") ? isFile : not(isFile));
}

const descriptorOf = (path: Value) => Object.assign(some("number"), { from: [path] });

function temporaryFile(m: Machine, call: Call, external: External): Value {
  const name = lastName(external);
  const [folder, prefix, suffix] = ["dir", "prefix", "suffix"].map((key) => keyword(m, call, key));
  // What follows the random part cannot climb out, since no folder of that name exists.
  const file = concat(m, [prefix ?? "tmp", filled([], "string"), typeof suffix === "string" ? suffix : ""]);
  const path = appendPaths(m, [m.each(folder, (value) => value ?? "/tmp"), file]);
  touch(m, path, external, "write");
  if (name === "mkstemp") return m.listOf([descriptorOf(path), path]);
  if (name.endsWith("File")) return newStream(m, fromOutside(m), path, external);
  if (name !== "TemporaryDirectory") return path;
  const [enter, leave] = [m.native(() => path), m.native(() => null)];
  return m.object({ name: path, __enter__: enter, __aenter__: enter, __exit__: leave, cleanup: leave });
}

export function fileNatives(files: PackageFiles): Natives {
  const exists = (path: string) => files.has(path) || files.list(path) !== undefined;

  /** The path, if the package can answer for it. A tool may make files there that the package does not hold. */
  const ownPath = (m: Machine, value: Value): string | undefined => {
    const text = m.narrow(toText(m, value));
    const path = typeof text === "string" ? posix.normalize(text).replace(/(.)\/$/, "$1") : undefined;
    return path !== undefined && files.contains(path) && (exists(path) || m.run.phase !== "handler") ? path : undefined;
  };

  /** Reads the package's own file by `answer`. Any other is an effect, whose result is `otherwise`. */
  const read = (
    m: Machine,
    path: Value,
    external: External,
    answer: (own: string) => Value,
    otherwise: () => Value,
  ) => {
    const own = ownPath(m, path);
    const there = own === undefined ? isThereAtStartup(m, toText(m, path)) : exists(own) ? ALWAYS : NEVER;
    raiseUnless(m, there, "FileNotFoundError");
    if (m.pc === NEVER) return undefined;
    if (own !== undefined) return answer(own);
    touch(m, path, external, "read");
    return otherwise();
  };
  const contentsOf = (m: Machine, path: Value, external: External) =>
    read(
      m,
      path,
      external,
      (own) => files.read(own) ?? some("string"),
      () => filled([markOf(sourceOfAnswer(m))], "string"),
    );

  const matching = (pattern: string): string[] | undefined => {
    if (pattern.length > MAX_GLOB_LENGTH || pattern.split("*").length > MAX_GLOB_STARS + 1) return undefined;
    const isMatch = loadGlobMatcher()(pattern.replace(/[()]/g, "\\$&"), { noextglob: true, nobrace: true });
    return [...files.paths()].filter((path) => isMatch(path));
  };
  /** A pattern that is all the caller's may hold `..`, and then so does what it finds. Any other gives it its extension. */
  const below = (m: Machine, folder: Value, pattern: Value) =>
    concat(m, [
      folder,
      "/",
      m.each(pattern, (one) => {
        if (one instanceof Unknown && isCallers(m, one)) return one;
        return concat(m, [fromOutside(m), /\.\w+$/.exec(render(m, one))?.[0] ?? ""]);
      }),
    ]);

  return {
    "read-file": (m, call, external) => contentsOf(m, pathOf(m, call, external), external),
    "open-file": (m, call, external) =>
      m.each(pathOf(m, call, external), (path) => {
        if (!isOfType(m, path, "text")) return path;
        if (!opensToWrite(m, given(m, asFunction(call, external), 1, "mode")))
          return newStream(m, contentsOf(m, path, external), toText(m, path), external);
        touch(m, path, external, "write");
        return newStream(m, fromOutside(m), toText(m, path), external);
      }),
    "open-descriptor": (m, call, external) => {
      const flags = given(m, call, 1, "flags");
      const has = (bits: number) => typeof flags === "number" && (flags & bits) !== 0;
      const action = typeof flags !== "number" || has(O_ACCESS_MODE) ? "write" : "read";
      const path = pathOf(m, call, external);
      touch(m, path, external, action, has(O_NOFOLLOW) ? { traits: { "no-follow": true } } : {});
      return descriptorOf(toText(m, path));
    },
    "open-by-descriptor": (m, { args: [descriptor] }, external) =>
      newStream(m, fromOutside(m), descriptor instanceof Unknown ? descriptor.from?.[0] : undefined, external),
    "open-archive": (m, call, external) => {
      const path = pathOf(m, call, external);
      if (isOfType(m, path, "text"))
        touch(m, path, external, opensToWrite(m, given(m, call, 1, "mode")) ? "write" : "read");
      return instanceOf(m, external, "Archive#");
    },
    "extract-archive": (m, call, external) => {
      const folder = given(m, call, lastName(external) === "extract" ? 1 : 0, "path");
      return void touch(m, isNullish(folder) ? "." : folder, external, "write");
    },
    "temporary-file": temporaryFile,
    "inspect-file": (m, call, external) => (ownPath(m, pathOf(m, call, external)) === undefined ? MISSING : some()),
    "path-exists": (m, call, external) => {
      const path = toText(m, pathOf(m, call, external));
      const [own, question] = [ownPath(m, path), lastName(external)];
      if (own !== undefined)
        return /file/.test(question)
          ? files.has(own)
          : /dir/.test(question)
            ? !files.has(own) && exists(own)
            : exists(own);
      const there = isThereAtStartup(m, path);
      return asValue(m, there === ALWAYS ? isOfKind(m, path, question) : there);
    },
    "path-is-link": (m, call, external) =>
      asValue(
        m,
        testOpen(m, toText(m, pathOf(m, call, external)), { kind: "is-link" }, () => NEVER),
      ),
    "list-folder": (m, call, external) => {
      const folder = pathOf(m, call, external) ?? ".";
      const namesOnly = lastName(external) === "listdir";
      const entry = (name: Value) => (namesOnly ? name : newPath(m, concat(m, [folder, "/", name])));
      return read(
        m,
        folder,
        external,
        (own) => m.listOf((files.list(own) ?? []).map(entry)),
        () => runOf(m, entry(fromOutside(m))),
      );
    },
    "walk-folder": (m, call, external) => {
      const folder = pathOf(m, call, external);
      touch(m, folder, external, "read");
      const here = isMethod(external) ? folder : toText(m, folder);
      return runOf(m, m.listOf([here, runOf(m, fromOutside(m)), runOf(m, fromOutside(m))]));
    },
    "search-folder": (m, call, external) => {
      const start = pathOf(m, call, external);
      const wanted = given(m, call, 0, "pattern");
      const within = isMethod(external) ? [lastName(external) === "rglob" ? "/**/" : "/", wanted] : [];
      const pattern = concat(m, [start, ...within]);
      const own = typeof pattern === "string" && files.contains(pattern) ? matching(pattern) : undefined;
      if (!own) touch(m, typeof wanted === "string" && /\.\w+$/.test(wanted) ? pattern : start, external, "read");
      const found = own ? m.listOf(own) : runOf(m, isMethod(external) ? below(m, start, wanted) : toText(m, start));
      return isMethod(external) ? pathsIn(m, found) : found;
    },
  };
}
