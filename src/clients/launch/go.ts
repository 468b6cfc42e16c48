import path from "node:path";
import { isImportPath } from "../../sources/go/module-path.ts";
import { shown } from "../../util/messages.ts";
import { isPath, type Launcher, localAt, localCode, noteFile, unknown, unlessElsewhere } from "./line.ts";

const VALUED = /^--?(C|tags|ldflags|gcflags|asmflags|mod|modfile|overlay|p|pkgdir|buildmode|compiler|exec|toolexec)$/;

export const go: Launcher = (words, line) => {
  const operands: number[] = [];
  for (let at = 0; at < words.length && operands.length < 2; at++) {
    const [flag = "", attached] = words[at]?.text.split(/=(.*)/s) ?? [];
    if (!flag.startsWith("-")) operands.push(at);
    else if (VALUED.test(flag)) {
      const word = words[attached === undefined ? ++at : at];
      if (word && /^-+C$/.test(flag)) line.cwd = noteFile({ ...word, text: attached ?? word.text }, line);
      if (word && flag.endsWith("exec")) line.alsoRuns.push(attached ?? word.text);
    }
  }
  const [verb = -1, first = -1] = operands;
  const target = words[first];
  if (words[verb]?.text !== "run" || !target) return unknown("only `go run` starts a server");
  line.args = words.slice(first + 1);
  if (target.text.endsWith(".go"))
    return localCode(
      target,
      line.args.filter(({ text }) => !text.endsWith(".go")),
      line,
    );
  if (isPath(target.text)) return localCode(target, line.args, line);
  const [name = "", version] = target.text.split("@");
  if (!isImportPath(name)) return unknown(`${shown(target.text)} does not name a module`);
  if (version === undefined) {
    const inner = /\/(cmd\/.*)$/.exec(name)?.[1];
    if (line.cwd && inner) return localAt(path.join(line.cwd, inner), line);
    return unknown(`the version of ${name} is that of the go.mod where the client starts it`);
  }
  const pin = /^(v\d+\.\d+\.\d+|[\da-f]{12,40}$)/.test(version) ? "exact" : "none";
  line.downloads.push({ kind: "go", name, pin, helper: false, word: target });
  return unlessElsewhere({ kind: "package", target: `go:${target.text}`, name }, [], /^GOPROXY$/, line);
};
