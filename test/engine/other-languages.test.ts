// The engine holds no JavaScript: servers in two other languages, lowered by hand, get the same review.
import { describe, expect, test } from "vitest";
import { callFunction } from "../../src/engine/core/calls.ts";
import { evaluate } from "../../src/engine/core/evaluate.ts";
import { MISSING, Unknown } from "../../src/engine/core/values.ts";
import type { Language } from "../../src/engine/language.ts";
import { importLibrary } from "../../src/engine/library/externals.ts";
import { mapServer } from "../../src/engine/map-server.ts";
import { call, constant, declare, get, operator, run, variable, when } from "../../src/ir/build.ts";
import type { CallExpr, Expr, Stmt } from "../../src/ir/ir.ts";
import { SourceFile } from "../../src/ir/source-file.ts";
import { arg, defineLibrary, type Library, named, rest } from "../../src/libraries/define.ts";
import { indexLibraries } from "../../src/libraries/lookup.ts";
import type { Review } from "../../src/model/review.ts";
import { reported, reviewOf, seriousFindings } from "./support.ts";

const unsupported = (): never => {
  throw new Error("These servers need no runtime.");
};

/** Reviews a program in a language that has imports, the given libraries and nothing else. */
function review(main: Expr, libraries: Library[]): Review {
  const language: Language = {
    start: (m) => callFunction(m, evaluate(m, m.globals, main)),
    importModule: (m, specifier) => importLibrary(m, String(specifier)),
    library: indexLibraries(libraries),
    packageOf: (module) => module,
    global: () => new Unknown(),
    method: () => undefined,
    property: () => MISSING,
    intrinsic: unsupported,
    toText: unsupported,
    natives: {},
    requestArguments: unsupported,
    runOwnFile: () => false,
  };
  const { server, faults } = mapServer(language, "main", { env: {}, args: [] });
  expect(faults).toEqual([]);
  if (!server) throw new Error("No server was found.");
  return reviewOf({ ...server, language: "other" });
}

/** Ways to write IR whose nodes point at a piece of this source. */
function lowering(source: SourceFile) {
  const at = (code: string) => {
    if (!source.text.includes(code)) throw new Error(`Not in the source: ${code}`);
    return source.text.indexOf(code);
  };
  const path = (dotted: string, offset: number): Expr => {
    const [name = "", ...keys] = dotted.split(".");
    return keys.reduce((object: Expr, key) => get(object, key, offset), variable(name));
  };
  return {
    at,
    /** `code` is the start of the call as it is written, such as `os.Open(name`. */
    calls(code: string, args: Expr[] = [], keywords: Record<string, Expr> = {}): CallExpr {
      const plain = call(path(code.slice(0, code.indexOf("(")), at(code)), args, at(code));
      return { ...plain, args: [...plain.args, ...Object.entries(keywords).map(([name, value]) => ({ name, value }))] };
    },
    imports: (name: string, module = name) =>
      declare(name, { kind: "import", specifier: constant(module), style: "static", at: 0 }),
    fn: (name: string, params: string[], body: Stmt[]): Expr => ({
      kind: "function",
      def: { name, source, at: 0, async: false, generator: false, registers: false, lower: () => ({ params, body }) },
    }),
  };
}

const list = (...values: Expr[]): Expr => ({ kind: "array", items: values.map((value) => ({ value })) });
const returns = (value: Expr): Stmt => ({ kind: "return", value });
const summary = ({ server }: Review) => server.tools.map(({ name, input, coverage }) => [name, input, coverage]);

describe("Python", () => {
  const source = new SourceFile(
    "server.py",
    `import fastmcp, shlex, subprocess
mcp = fastmcp.FastMCP(name="counter")

@mcp.tool(description="Counts letters")
def flawed(word):
    return subprocess.run(f"echo {word} | wc -c", shell=True)

@mcp.tool(name="safe", description="Counts letters")
def quoted(word):
    return subprocess.run(f"echo {shlex.quote(word)} | wc -c", shell=True)

mcp.run()`,
  );
  const libraries = [
    defineLibrary(["fastmcp"], {
      FastMCP: { mcp: { role: "server", name: named("name") } },
      "FastMCP#.tool": {
        mcp: {
          role: "register",
          kind: "tool",
          name: named("name"),
          description: named("description"),
          passes: ["named"],
        },
      },
      "FastMCP#.run": { mcp: { role: "serve-stdio" } },
    }),
    defineLibrary(["subprocess"], {
      run: { effect: "process", program: arg(0), shellIf: named("shell") },
    }),
    defineLibrary(["shlex"], { quote: { carries: arg(0), step: { kind: "shell-quote" } } }),
  ];
  const { at, calls, imports, fn } = lowering(source);
  const word = variable("word");
  const counts = (part: Expr, code: string): Expr => {
    const command: Expr = { kind: "concat", parts: [constant("echo "), part, constant(" | wc -c")], at: at(code) };
    return calls(code, [command], { shell: constant(true) });
  };
  const tool = (name: string, keywords: Record<string, Expr>, result: Expr) =>
    declare(name, call(calls("mcp.tool(", [], keywords), [fn(name, ["word"], [returns(result)])], at(`def ${name}`)));
  const description = constant("Counts letters");
  const main = fn(
    "server",
    [],
    [
      ...["fastmcp", "shlex", "subprocess"].map((name) => imports(name)),
      declare("mcp", calls("fastmcp.FastMCP(", [], { name: constant("counter") })),
      tool("flawed", { description }, counts(word, 'subprocess.run(f"echo {word')),
      tool(
        "quoted",
        { name: constant("safe"), description },
        counts(calls("shlex.quote(", [word]), 'subprocess.run(f"echo {shlex'),
      ),
      run(calls("mcp.run(")),
    ],
  );

  test("decorators register tools, and a keyword argument turns on the shell", () => {
    const result = review(main, libraries);
    expect(result.server.name).toBe("counter");
    expect(summary(result)).toEqual([
      ["flawed", "flawed", "complete"],
      ["safe", "checked", "complete"],
    ]);
    expect(reported(result)).toEqual(["server.py:6 input/command-injection"]);
    expect(seriousFindings(result).map(({ parameters }) => parameters)).toEqual([["word"]]);
    expect(result.verdict).toBe("do-not-run");
  });
});

describe("Go", () => {
  const source = new SourceFile(
    "main.go",
    `func validate(word string) (string, error) {
	if !govalidator.IsAlpha(word) { return word, errors.New("letters only") }
	return word, nil
}
func flawed(ctx context.Context, input Input) ([]byte, error) {
	unchecked, _ := validate(input.word)
	return exec.Command("sh", "-c", "echo "+unchecked).Output()
}
func safe(ctx context.Context, input Input) ([]byte, error) {
	checked, err := validate(input.word)
	if err != nil { return nil, err }
	return exec.Command("sh", "-c", "echo "+checked).Output()
}
func main() {
	server := mcp.NewServer("echo")
	server.AddTool("flawed", flawed)
	server.AddTool("safe", safe)
	server.ServeStdio()
}`,
  );
  const libraries = [
    defineLibrary(["mcp"], {
      NewServer: { mcp: { role: "server", name: arg(0) }, returns: "Server#" },
      "Server#.AddTool": {
        mcp: { role: "register", kind: "tool", name: arg(0), handler: arg(1), passes: ["Context#", "arguments!"] },
      },
      "Server#.ServeStdio": { mcp: { role: "serve-stdio" } },
    }),
    defineLibrary(["os/exec"], {
      Command: { effect: "process", program: arg(0), args: rest(1), returns: "Cmd#" },
      "Cmd#.Output": {},
    }),
    defineLibrary(["errors"], { New: { returns: "Error#" } }),
    defineLibrary(["govalidator"], { IsAlpha: { tests: { value: arg(0), matches: "^[a-zA-Z]+$" } } }),
  ];
  const { at, calls, imports, fn } = lowering(source);
  const [word, err, nil] = [variable("word"), variable("err"), constant(null)];
  const negated = (test: Expr) => operator("not", [test], 0);
  const validate = fn(
    "validate",
    ["word"],
    [
      when(negated(calls("govalidator.IsAlpha(", [word])), [
        returns(list(word, calls("errors.New(", [constant("letters only")]))),
      ]),
      returns(list(word, nil)),
    ],
  );
  const handler = (name: string, local: string, onError: Stmt[]): Expr => {
    const code = `exec.Command("sh", "-c", "echo "+${local}`;
    const script = operator("add", [constant("echo "), variable(local)], at(code));
    const command = calls(code, [constant("sh"), constant("-c"), script]);
    return fn(
      name,
      ["ctx", "input"],
      [
        declare("results", calls("validate(input", [get(variable("input"), "word", 0)])),
        declare(local, get(variable("results"), 0, 0)),
        declare("err", get(variable("results"), 1, 0)),
        ...onError,
        returns(call(get(command, "Output", at(code)), [], at(code))),
      ],
    );
  };
  const refusal = when(negated(operator("equal", [err, nil], at("err != nil"))), [returns(list(nil, err))]);
  const main = fn(
    "main",
    [],
    [
      ...["mcp", "errors", "govalidator"].map((name) => imports(name)),
      imports("exec", "os/exec"),
      declare("validate", validate),
      declare("server", calls("mcp.NewServer(", [constant("echo")])),
      run(calls('server.AddTool("flawed"', [constant("flawed"), handler("flawed", "unchecked", [])])),
      run(calls('server.AddTool("safe"', [constant("safe"), handler("safe", "checked", [refusal])])),
      run(calls("server.ServeStdio(")),
    ],
  );

  test("a validator counts only where its error is tested", () => {
    const result = review(main, libraries);
    expect(summary(result)).toEqual([
      ["flawed", "flawed", "complete"],
      ["safe", "checked", "complete"],
    ]);
    expect(reported(result)).toEqual(["main.go:7 input/command-injection"]);
    expect(result.verdict).toBe("do-not-run");
  });
});
