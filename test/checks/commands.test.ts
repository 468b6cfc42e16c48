import { describe, expect, test } from "vitest";
import { HOLE } from "../../src/model/evidence.ts";
import type { Flow } from "../../src/model/server-map.ts";
import {
  brief,
  contains,
  effect,
  equals,
  flow,
  is,
  judged,
  matching,
  not,
  replace,
  review,
  split,
  startsWith,
  step,
  tool,
  unrecognised,
} from "./builders.ts";

type Row = [name: string, arriving: Partial<Flow>, expected: string];
const INJECTED = "critical command-injection";
const OPTION = "high argument-injection";
const singleQuoter = replace(/'/g, "'\\''");

describe("a shell", () => {
  test.each<Row>([
    ["bare", {}, INJECTED],
    ["double quotes", { before: 'tool --name "' }, INJECTED],
    ["single quotes", { before: "tool --name '" }, INJECTED],
    ["a here-document", { before: "cat <<'EOF'\n" }, INJECTED],
    ["a number", { steps: [step("inert")] }, ""],
    ["a library's quoting", { steps: [step("shell-quote")] }, ""],
    ["that quoting inside double quotes", { before: 'tool --name "', steps: [step("shell-quote")] }, INJECTED],
    ["JSON as quoting", { steps: [step("json")] }, INJECTED],
    ["a right single-quote escaper", { before: "tool --name '", steps: [singleQuoter] }, ""],
    ["one that replaces once", { before: "tool --name '", steps: [replace(/'/, "'\\''")] }, INJECTED],
    ["a backslash in single quotes", { before: "tool --name '", steps: [replace(/'/g, "\\'")] }, INJECTED],
    ["escaping only double quotes", { before: 'tool --name "', steps: [replace(/(["\\])/g, "\\$1")] }, INJECTED],
    ["forgetting the backslash", { before: 'tool --name "', steps: [replace(/["$`]/g, "\\$&")] }, INJECTED],
    ["a right double-quote escaper", { before: 'tool --name "', steps: [replace(/["$`\\]/g, "\\$&")] }, ""],
    ["stripping all else", { steps: [replace(/[^\w.]/g, "")] }, ""],
    ["an unknown replacement", { steps: [replace(/\W/g, null)] }, "high?? command-injection"],
    ["an anchored class", { cases: [[matching(/^[\w./-]+$/)]] }, ""],
    ["anchored in each branch", { cases: [[matching(/^\d+$|^[a-z]+(-[a-z]+)*$/)]] }, ""],
    ["no end anchor", { cases: [[matching(/^[\w]+/)]] }, INJECTED],
    ["the m flag", { cases: [[matching(/^\w+$/m)]] }, INJECTED],
    ["a class with \\s, which holds a new line", { cases: [[matching(/^[\w\s]+$/)]] }, INJECTED],
    ["a refused complement", { cases: [[not(matching(/[^\w-]/))]] }, ""],
    ["a deny-list", { cases: [[not(contains(";")), not(matching(/[|&$`]/))]] }, INJECTED],
    ["decoding after the check", { steps: [step("decode")], cases: [[matching(/^[\w%]+$/)]] }, INJECTED],
    ["a fixed list", { cases: [[equals("a")], [equals("b")], [is("empty")], [is("member")]] }, ""],
    ["one way unchecked", { cases: [[equals("a")], [not(equals("a"))]] }, INJECTED],
    ["no cases at all", { cases: [] }, INJECTED],
    ["an unreadable check", { cases: [[unrecognised("isSafe")]] }, "high?? command-injection"],
    [
      "an unreadable test that refuses nothing",
      { cases: [[unrecognised("isLong")], [not(unrecognised("isLong"))]] },
      INJECTED,
    ],
    ["simplified conditions", { approximate: true }, "high?? command-injection"],
    ["quoted, but positional", { before: "git log '", steps: [singleQuoter] }, OPTION],
    ["quoted after --", { before: "git log -- '", steps: [singleQuoter] }, ""],
    ["safe characters with a space", { before: "git log -n ", cases: [[matching(/^[\w =-]+$/)]] }, OPTION],
    ["quoted for the outer of two shells", { before: "ssh box 'ls ", steps: [singleQuoter] }, "high command-injection"],
    [
      "quoted for the shell, not for the script",
      { before: `osascript -e 'say "`, steps: [singleQuoter] },
      "critical code-injection",
    ],
    ["an open shell", { parameter: "command", before: "" }, "high command-injection advertised"],
    [
      "an open shell in a folder",
      { parameter: "command", before: `cd ${HOLE} && ` },
      "high command-injection advertised",
    ],
    [
      "only its first word checked",
      { parameter: "command", before: "", cases: [[equals("ls", [split(" "), step("first")])]] },
      "high command-injection",
    ],
    ["one program promised", { parameter: "command", before: "git " }, "high command-injection"],
  ])("%s", (_, arriving, expected) => {
    expect(judged("shell", { before: "tool --name ", ...arriving })).toBe(expected);
  });

  test("says which argument, where, and what that allows", () => {
    const [finding] = review([tool([effect("shell", [flow({ parameter: "query", before: 'grep -r "' })])])]).findings;
    expect(finding?.message).toBe(
      "`query` of notes reaches a shell inside double quotes, so `$(…)` in it runs any command.",
    );
    expect(finding?.fix).toBe('execFile("grep", [...fixedArguments, "--", query])');
  });
});

describe("a process", () => {
  const following = (line: string, parts: Partial<Flow> = {}): Partial<Flow> => ({
    earlierWords: line.split(" "),
    ...parts,
  });
  test.each<Row>([
    ["positional", following("git log"), OPTION],
    ["after a switch", following("/usr/bin/git -C dir log --oneline"), OPTION],
    ["behind a wrapper", following("sudo kubectl get"), OPTION],
    ["after --", following("git log --"), ""],
    ["an option's value", following("git log --author"), ""],
    ["joined to an option", following("git log", { before: "--author=" }), ""],
    ["an option's name", following("kubectl get", { before: "--" }), OPTION],
    ["a dash refused", following("git log", { cases: [[not(startsWith("-"))]] }), ""],
    ["only two dashes refused", following("git log", { cases: [[not(startsWith("--"))]] }), OPTION],
    ["a dash refused by pattern", following("git log", { cases: [[matching(/^\w[\w/-]*$/)]] }), ""],
    ["a dash refused by lookahead", following("git log", { cases: [[matching(/^(?!-)[\w/-]+$/)]] }), ""],
    ["a first character refused", following("git log", { cases: [[not(equals("-", [step("first")]))]] }), ""],
    ["a class that allows a dash", following("git log", { cases: [[matching(/^[\w/-]+$/)]] }), OPTION],
    ["a fixed start", following("git clone", { cases: [[startsWith("https://")]] }), ""],
    ["a resolved path", following("rg", { steps: [{ kind: "path-resolve", base: null }] }), ""],
    ["split, in an option's value", following("kubectl port-forward -n", { steps: [split(" ")] }), OPTION],
    [
      "split after its dash was refused",
      following("git log", { steps: [split("\\s+")], cases: [[not(startsWith("-"))]] }),
      OPTION,
    ],
    [
      "each piece checked",
      following("git log", { steps: [split(" ")], cases: [[not(startsWith("-", [split(" ")]))]] }),
      "",
    ],
    ["a harmless subcommand", following("git add"), "low argument-injection"],
    ["another program", following("wc"), "low argument-injection"],
    ["a script's argument", following("node cli.js"), "low argument-injection"],
    ["an unknown program", following(HOLE), "medium?? argument-injection"],
    ["open arguments", following("git", { parameter: "args[]" }), "high argument-injection advertised"],
    ["node -e", following("node -e", { before: "show('" }), "critical code-injection"],
    ["node -e with JSON", following("node -e", { before: "show(", steps: [step("json")] }), ""],
    ["adb shell", following("adb -s id shell input text"), "high command-injection"],
    ["the program", { role: "program" }, INJECTED],
    ["the program, from a list", { role: "program", cases: [[equals("git")]] }, ""],
    ["standard input", { role: "data" }, ""],
  ])("%s", (_, arriving, expected) => {
    expect(judged("process", { role: "argument", ...arriving })).toBe(expected);
  });
});

describe("code", () => {
  test.each<[...Row, kind?: "template" | "page-code" | "deserialize"]>([
    ["evaluated", { parameter: "expression" }, "critical code-injection"],
    ["openly", { parameter: "code" }, "high code-injection advertised"],
    ["arithmetic only", { cases: [[matching(/^[\d+\-*/(). ]+$/)]] }, ""],
    ["JSON inside a template literal", { before: "f(`", steps: [step("json")] }, "critical code-injection"],
    ["quotes escaped, backslashes not", { before: "f('", steps: [replace(/'/g, "\\'")] }, "critical code-injection"],
    ["in a page", { before: "find('" }, "medium code-injection", "page-code"],
    ["in a page, openly", { parameter: "script" }, "low code-injection advertised", "page-code"],
    ["deserialised", {}, "high code-injection", "deserialize"],
    ["a template", { before: "Hello " }, "high template-injection", "template"],
    ["a template, openly", { parameter: "template" }, "medium template-injection advertised", "template"],
  ])("%s", (_, arriving, expected, kind) => {
    expect(judged(kind ?? "code", arriving)).toBe(expected);
  });

  test("saved to a file and then run", () => {
    const effects = [effect("file", [flow({ parameter: "code", role: "data" })], { action: "write" }), effect("shell")];
    expect(brief(review([tool(effects, { name: "run-code" })]).findings)).toBe("high? code-injection advertised");
    expect(review([tool(effects, { name: "format_code" })]).findings).toEqual([]);
  });
});
