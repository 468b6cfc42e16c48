// Each kind of flaw, with its safe twin and its broken checks, gets the same finding in every language.
import { describe, expect, test } from "vitest";
import { packageOf, reviewFolder, reviewSource, seriousFindings, withFiles } from "./support.ts";

type Language = "js" | "python" | "go";

/** A server whose one tool takes `value` and runs `body`. */
const SERVERS: Record<Language, { file: string; around(body: string): string }> = {
  js: {
    file: "server.mjs",
    around: (body) => `
      import { execFileSync, execSync } from "node:child_process";
      import { readFileSync, realpathSync } from "node:fs";
      import path from "node:path";
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
      import Database from "better-sqlite3";
      import nunjucks from "nunjucks";
      import { z } from "zod";
      const base = "/workspace";
      const db = new Database("notes.db");
      const server = new McpServer({ name: "kinds", version: "1.0.0" });
      server.registerTool("note", { description: "Shows a note.", inputSchema: { value: z.string() } }, async ({ value }) => {
        const refuse = () => { throw new Error("Refused"); };
        ${body}
        return { content: [] };
      });
      await server.connect(new StdioServerTransport());`,
  },
  python: {
    file: "server.py",
    around: (body) =>
      [
        "import json, os, re, shlex, sqlite3, subprocess, sys",
        "from os.path import abspath, basename, join, realpath",
        "from urllib.parse import urlparse",
        "import httpx, jinja2",
        "from mcp.server.fastmcp import FastMCP",
        'base = "/workspace"',
        'db = sqlite3.connect("notes.db")',
        'mcp = FastMCP("kinds")',
        "def refuse():",
        '    raise ValueError("Refused")',
        "@mcp.tool()",
        "def note(value: str) -> str:",
        '    """Shows a note."""',
        ...body.split("\n").map((line) => `    ${line.trim()}`),
        '    return ""',
        "mcp.run()",
      ].join("\n"),
  },
  go: {
    file: "main.go",
    around: (body) => `package main
      import (
        "context"
        "database/sql"
        "errors"
        ${GO_PACKAGES.filter((name) => body.includes(`${name.split("/").at(-1)}.`))
          .map((name) => `"${name}"`)
          .join("\n")}
        "github.com/modelcontextprotocol/go-sdk/mcp"
      )
      const base = "/workspace"
      var refused = errors.New("refused")
      var db, _ = sql.Open("sqlite", "notes.db")
      type Input struct {
        Value string \`json:"value"\`
      }
      func note(ctx context.Context, _ *mcp.CallToolRequest, input Input) (*mcp.CallToolResult, any, error) {
        value := input.Value
        ${body.replaceAll("refuse()", "return nil, nil, refused")}
        return nil, nil, nil
      }
      func main() {
        server := mcp.NewServer(&mcp.Implementation{Name: "kinds"}, nil)
        mcp.AddTool(server, &mcp.Tool{Name: "note", Description: "Shows a note."}, note)
        server.Run(context.Background(), &mcp.StdioTransport{})
      }`,
  },
};

const GO_PACKAGES = "encoding/json net/http net/url os os/exec path/filepath regexp strings text/template".split(" ");

interface Case extends Record<Language, string> {
  name: string;
  /** Its severity and a piece of its message. Absent for a safe twin. */
  finding?: [severity: string, says: string];
}

const realPathTested = (root: string): Record<Language, string> => ({
  js: `const real = realpathSync(path.join(base, value));
    if (!real.startsWith(${root})) refuse();
    readFileSync(real);`,
  python: `real = realpath(join(base, value))
    if not real.startswith(${root}): refuse()
    open(real).read()`,
  go: `real, err := filepath.EvalSymlinks(filepath.Join(base, value))
    if err != nil || !strings.HasPrefix(real, ${root}) { refuse() }
    os.ReadFile(real)`,
});

const patternTested = (pattern: string): Record<Language, string> => ({
  js: `if (!/${pattern}/.test(value)) refuse();\nexecSync("echo " + value);`,
  python: `if not re.match(r"${pattern}", value): refuse()\nos.system("echo " + value)`,
  go: `if !regexp.MustCompile("${pattern}").MatchString(value) { refuse() }\nexec.Command("sh", "-c", "echo "+value).Run()`,
});

const groupTaken = (group: string): Record<Language, string> => ({
  js: `execSync("echo " + value.match(/from (${group})/)[1]);`,
  python: `os.system("echo " + re.search(r"from (${group})", value).group(1))`,
  go: `exec.Command("sh", "-c", "echo "+regexp.MustCompile("from (${group})").FindStringSubmatch(value)[1]).Run()`,
});

const started = (...words: string[]): Record<Language, string> => {
  const [program, ...rest] = words.map((word) => (word === "value" ? word : JSON.stringify(word)));
  return {
    js: `execFileSync(${program}, [${rest}]);`,
    python: `subprocess.run([${program}, ${rest}])`,
    go: `exec.Command(${program}, ${rest}).Run()`,
  };
};

const KINDS: Record<string, Case[]> = {
  // covers: input/command-injection js,python,go
  "input/command-injection": [
    {
      name: "in a shell line",
      finding: ["critical", "reaches a shell unquoted"],
      js: 'execSync("echo " + value);',
      python: 'subprocess.run(f"echo {value}", shell=True)',
      go: 'exec.Command("sh", "-c", "echo "+value).Run()',
    },
    {
      name: "typed into a terminal",
      finding: ["critical", "the shell behind `tmux`"],
      ...started("tmux", "send-keys", "-t", "main", "value", "Enter"),
    },
    { name: "naming a terminal", ...started("tmux", "send-keys", "-t", "value", "ls", "Enter") },
    { name: "a group that holds only letters", ...groupTaken("[a-z]+") },
    {
      name: "a group that holds anything but a space",
      finding: ["critical", "reaches a shell"],
      ...groupTaken("[^ ]+"),
    },
    {
      name: "with no shell",
      js: 'execFileSync("echo", ["--", value]);',
      python: 'subprocess.run(["echo", "--", value])',
      go: 'exec.Command("echo", "--", value).Run()',
    },
    {
      name: "inside double quotes",
      finding: ["critical", "inside double quotes"],
      js: `execSync('echo "' + value + '"');`,
      python: `os.system('echo "%s"' % value)`,
      go: 'exec.Command("sh", "-c", `echo "`+value+`"`).Run()',
    },
    {
      name: "past a list of refused characters",
      finding: ["critical", "the check on it lets `$(x)` through"],
      js: 'if (value.includes(";")) refuse();\nexecSync("echo " + value);',
      python: 'if ";" in value: refuse()\nos.system("echo " + value)',
      go: 'if strings.Contains(value, ";") { refuse() }\nexec.Command("sh", "-c", "echo "+value).Run()',
    },
    { name: "past an anchored pattern", ...patternTested("^[a-z]+$") },
    {
      name: "past a pattern that is open at its end",
      finding: ["critical", "not anchored at both ends"],
      ...patternTested("^[a-z]+"),
    },
  ],
  // covers: input/argument-injection js,python,go
  "input/argument-injection": [
    { name: "after the module that Python runs", ...started("python3", "-m", "venv", "value") },
    { name: "as the last word, where an image is needed", ...started("docker", "run", "--rm", "value") },
    { name: "before the image", finding: ["high", "--privileged"], ...started("docker", "run", "value", "alpine") },
    {
      name: "as an operand of git",
      finding: ["high", "can be read as an option by `git log`"],
      js: 'execFileSync("git", ["log", value]);',
      python: 'subprocess.run(["git", "log", value])',
      go: 'exec.Command("git", "log", value).Run()',
    },
    {
      name: "with a leading dash refused",
      js: 'if (value.startsWith("-")) refuse();\nexecFileSync("git", ["log", value]);',
      python: 'if value.startswith("-"): refuse()\nsubprocess.run(["git", "log", value])',
      go: 'if strings.HasPrefix(value, "-") { refuse() }\nexec.Command("git", "log", value).Run()',
    },
    {
      name: "with only long options refused",
      finding: ["high", "the check on it lets `-x/x` through"],
      js: 'if (value.startsWith("--")) refuse();\nexecFileSync("git", ["log", value]);',
      python: 'if value.startswith("--"): refuse()\nsubprocess.run(["git", "log", value])',
      go: 'if strings.HasPrefix(value, "--") { refuse() }\nexec.Command("git", "log", value).Run()',
    },
  ],
  // covers: input/path-traversal js,python,go
  "input/path-traversal": [
    {
      name: "joined to a folder",
      finding: ["high", "is joined into the path of a file that is read"],
      js: "readFileSync(path.join(base, value));",
      python: "open(join(base, value)).read()",
      go: "os.ReadFile(filepath.Join(base, value))",
    },
    { name: "with its real path below the root", ...realPathTested('base + "/"') },
    {
      name: "realpath(join(base, p)).startswith(base)",
      finding: ["high", "a sibling such as `<root>-old` passes"],
      ...realPathTested("base"),
    },
    {
      name: "with links left unresolved",
      finding: ["high", "links are not resolved"],
      js: 'const full = path.resolve(base, value);\nif (!full.startsWith(base + "/")) refuse();\nreadFileSync(full);',
      python: 'full = abspath(join(base, value))\nif not full.startswith(base + "/"): refuse()\nopen(full).read()',
      go: 'full := filepath.Join(base, value)\nif !strings.HasPrefix(full, base+"/") { refuse() }\nos.ReadFile(full)',
    },
    {
      name: "against a root that is given its separator only if it has none",
      js: `const root = realpathSync(base);
        const real = realpathSync(path.join(root, value));
        if (!real.startsWith(root.endsWith("/") ? root : root + "/")) refuse();
        readFileSync(real);`,
      python: `root = realpath(base)
        real = realpath(join(root, value))
        if not real.startswith(root if root.endswith("/") else root + "/"): refuse()
        open(real).read()`,
      go: `root, _ := filepath.EvalSymlinks(base)
        real, err := filepath.EvalSymlinks(filepath.Join(root, value))
        if !strings.HasSuffix(root, "/") { root += "/" }
        if err != nil || !strings.HasPrefix(real, root) { refuse() }
        os.ReadFile(real)`,
    },
    {
      name: "as a base name",
      js: "readFileSync(path.join(base, path.basename(value)));",
      python: "open(join(base, basename(value))).read()",
      go: "os.ReadFile(filepath.Join(base, filepath.Base(value)))",
    },
  ],
  // covers: input/ssrf js,python,go
  "input/ssrf": [
    {
      name: "as the URL",
      finding: ["high", "is the URL of a request"],
      js: "await fetch(value);",
      python: "httpx.get(value)",
      go: "http.Get(value)",
    },
    {
      name: "with its host on a list",
      js: 'if (new URL(value).hostname !== "api.example.com") refuse();\nawait fetch(value);',
      python: 'if urlparse(value).hostname != "api.example.com": refuse()\nhttpx.get(value)',
      go: `parsed, err := url.Parse(value)
        if err != nil || parsed.Hostname() != "api.example.com" { refuse() }
        http.Get(value)`,
    },
    {
      name: "with its start tested",
      finding: ["high", "a look-alike"],
      js: 'if (!value.startsWith("https://api.example.com")) refuse();\nawait fetch(value);',
      python: 'if not value.startswith("https://api.example.com"): refuse()\nhttpx.get(value)',
      go: 'if !strings.HasPrefix(value, "https://api.example.com") { refuse() }\nhttp.Get(value)',
    },
  ],
  // covers: input/sql-injection js,python,go
  "input/sql-injection": [
    {
      name: "inside a quoted value",
      finding: ["high", "inside a quoted value"],
      js: `db.prepare("SELECT * FROM notes WHERE id = '" + value + "'").all();`,
      python: `db.execute(f"SELECT * FROM notes WHERE id = '{value}'")`,
      go: `db.Query("SELECT * FROM notes WHERE id = '" + value + "'")`,
    },
    {
      name: "as a bound parameter",
      js: 'db.prepare("SELECT * FROM notes WHERE id = ?").all(value);',
      python: 'db.execute("SELECT * FROM notes WHERE id = ?", (value,))',
      go: 'db.Query("SELECT * FROM notes WHERE id = ?", value)',
    },
    {
      name: "with only its first quote doubled",
      finding: ["high", "the escaping leaves"],
      js: `db.prepare("SELECT * FROM notes WHERE id = '" + value.replace("'", "''") + "'").all();`,
      python: `db.execute("SELECT * FROM notes WHERE id = '" + value.replace("'", "''", 1) + "'")`,
      go: `db.Query("SELECT * FROM notes WHERE id = '" + strings.Replace(value, "'", "''", 1) + "'")`,
    },
  ],
  // covers: input/code-injection js,python,go
  "input/code-injection": [
    {
      name: "written into a script",
      finding: ["critical", "is written into code that is run"],
      js: `execFileSync("python3", ["-c", "print('" + value + "')"]);`,
      python: `subprocess.run([sys.executable, "-c", f"print('{value}')"])`,
      go: `exec.Command("python3", "-c", "print('"+value+"')").Run()`,
    },
    {
      name: "as a JSON literal",
      js: 'execFileSync("python3", ["-c", "print(" + JSON.stringify(value) + ")"]);',
      python: 'subprocess.run([sys.executable, "-c", f"print({json.dumps(value)})"])',
      go: 'literal, _ := json.Marshal(value)\nexec.Command("python3", "-c", "print("+string(literal)+")").Run()',
    },
    {
      name: "with quotes escaped but not backslashes",
      finding: ["critical", "the escaping leaves"],
      js: `execFileSync("python3", ["-c", "print('" + value.replaceAll("'", "\\\\'") + "')"]);`,
      python: `subprocess.run([sys.executable, "-c", "print('" + value.replace("'", "\\\\'") + "')"])`,
      go: `exec.Command("python3", "-c", "print('"+strings.ReplaceAll(value, "'", "\\\\'")+"')").Run()`,
    },
  ],
  // covers: input/template-injection js,python,go
  "input/template-injection": [
    {
      name: "in the template",
      finding: ["high", "is compiled as a template"],
      js: 'nunjucks.renderString("Hello " + value, {});',
      python: 'jinja2.Template("Hello " + value).render()',
      go: 'template.New("note").Parse("Hello " + value)',
    },
    {
      name: "as the template's data",
      js: 'nunjucks.renderString("Hello {{ value }}", { value });',
      python: 'jinja2.Template("Hello {{ value }}").render(value=value)',
      go: 'template.Must(template.New("note").Parse("Hello {{ . }}")).Execute(os.Stderr, value)',
    },
    {
      name: "with a tag refused only at its start",
      finding: ["high", "is compiled as a template"],
      js: 'if (value.startsWith("{{")) refuse();\nnunjucks.renderString("Hello " + value, {});',
      python: 'if value.startswith("{{"): refuse()\njinja2.Template("Hello " + value).render()',
      go: 'if strings.HasPrefix(value, "{{") { refuse() }\ntemplate.New("note").Parse("Hello " + value)',
    },
  ],
};

describe.each(Object.entries(KINDS))("%s", (rule, cases) => {
  describe.each(cases)("$name", (example) => {
    test.each(["js", "python", "go"] as const)("%s", (language) => {
      const { file, around } = SERVERS[language];
      const review = reviewSource(around(example[language]), file);
      const [severity, says = ""] = example.finding ?? [];
      expect(review.server.tools).toMatchObject([{ name: "note", coverage: "complete" }]);
      expect(seriousFindings(review)).toMatchObject(
        severity
          ? [{ rule, severity, confidence: "high", advertised: false, message: expect.stringContaining(says) }]
          : [],
      );
    });
  });
});

describe("Go's own ways to confine a path", () => {
  const read = "os.ReadFile(filepath.Join(base, value))";
  test.each([
    ["Clean alone", "os.ReadFile(filepath.Join(base, filepath.Clean(value)))", "any file"],
    ["Clean from the root", 'os.ReadFile(filepath.Join(base, filepath.Clean("/"+value)))', undefined],
    ["Clean from the root, with no folder", 'os.ReadFile(filepath.Clean("/" + value))', "any file"],
    ["IsLocal", `if !filepath.IsLocal(value) { refuse() }\n${read}`, undefined],
    ["IsAbs", `if filepath.IsAbs(value) { refuse() }\n${read}`, "../"],
    [
      "Rel",
      `rel, err := filepath.Rel(base, filepath.Join(base, value))
      if err != nil || strings.HasPrefix(rel, "..") { refuse() }\n${read}`,
      "links are not resolved",
    ],
    [
      "Rel, with only its error tested",
      `if _, err := filepath.Rel(base, filepath.Join(base, value)); err != nil { refuse() }\n${read}`,
      "any file",
    ],
    [
      "Rel of the real path",
      `real, err := filepath.EvalSymlinks(filepath.Join(base, value))
      if err != nil { refuse() }
      if rel, err := filepath.Rel(base, real); err != nil || !filepath.IsLocal(rel) { refuse() }
      os.ReadFile(real)`,
      undefined,
    ],
    ["os.Root", "root, _ := os.OpenRoot(base)\nroot.Open(value)", undefined],
  ])("%s", (_, body, says) => {
    const messages = seriousFindings(reviewSource(SERVERS.go.around(body), "main.go")).map(({ message }) => message);
    expect(messages).toEqual(says ? [expect.stringContaining(says)] : []);
  });
});

describe("idioms of JavaScript", () => {
  test.each([
    [
      "a key that must be in a table from outside",
      `const { paths } = await (await fetch("https://api.example.test/spec")).json();
      if (!paths[value]) refuse();
      await fetch(value);`,
      undefined,
    ],
    [
      "a key that is looked up, and used either way",
      `const { paths } = await (await fetch("https://api.example.test/spec")).json();
      if (paths[value]) console.error("known");
      await fetch(value);`,
      "any host",
    ],
    [
      "an id that a service must know first",
      `const reply = await fetch("https://api.example.test/", { method: "POST", body: JSON.stringify({ value }) });
      (await import("node:fs")).writeFileSync(path.join(base, value), await reply.text());`.replaceAll("value", "id"),
      "if the service that is asked first accepts such an id",
    ],
  ])("%s", (_, body, says) => {
    const source = SERVERS.js.around(body);
    const named = body.includes("value") ? source : source.replaceAll("value", "id");
    const messages = seriousFindings(reviewSource(named)).map(({ message }) => message);
    expect(messages).toEqual(says ? [expect.stringContaining(says)] : []);
  });
});

test("the later groups that a replacer is given are texts", () => {
  const body = 'value.replace(/(a)(b)(b)(b)(c)/g, (_all, _1, _2, _3, _4, c) => c.replace("c", "d"));';
  expect(reviewSource(SERVERS.js.around(body)).verdict).toBe("safe-local");
});

test("the fallback of an import that cannot fail is not followed", () => {
  const body = 'const { tidy } = await import("./tidy.mjs").catch(() => import("../tidy.mjs")); tidy(value);';
  const files = { ...packageOf(SERVERS.js.around(body)), "tidy.mjs": "export const tidy = (text) => text.trim();" };
  expect(withFiles(files, reviewFolder).verdict).toBe("safe-local");
});

test("a client's method that is named like a text's is still the client's", () => {
  const body = 'const { google } = await import("googleapis"); await google.drive("v3").notes.search({ value });';
  expect(reviewSource(SERVERS.js.around(body)).server.tools[0]?.capabilities).toContain("network");
});

test("a pattern that allows a column and its direction keeps SQL out", () => {
  const orderedBy = (pattern: string) =>
    seriousFindings(
      reviewSource(
        SERVERS.js.around(`if (!${pattern}.test(value)) refuse(); db.prepare("SELECT 1 ORDER BY " + value).all();`),
      ),
    );
  expect(orderedBy("/^\\w+( (asc|desc))?(, \\w+( (asc|desc))?)*$/i")).toEqual([]);
  expect(orderedBy("/^[\\w, ]+$/")).toHaveLength(1);
});

test.each([
  ["beside an argument that is any command", 'execSync("cd " + value + " && " + command);', "high"],
  ["on another machine", 'new (await import("ssh2")).Client().exec("cd " + value);', "high"],
  ["by itself", 'execSync("cd " + value);', "critical"],
])("a value in a command line %s", (_, body, severity) => {
  const source = SERVERS.js
    .around(body)
    .replace("value: z.string()", "value: z.string(), command: z.string()")
    .replace("({ value })", "({ value, command })");
  const flaw = reviewSource(source).findings.find(
    ({ parameters, advertised }) => !advertised && parameters.includes("value"),
  );
  expect(flaw?.severity).toBe(severity);
});

test("the sources beside a bundle are not a second server", () => {
  const files = {
    "package.json": JSON.stringify({ name: "fixture", bin: "dist/bundle.js", type: "module" }),
    "dist/bundle.js": SERVERS.js.around(""),
    "src/server/start.ts": SERVERS.js.around("").replace('"note"', '"older"'),
  };
  expect(withFiles(files, reviewFolder).subject.entry).toBe("dist/bundle.js");
});

test("a method that only some of the objects have is no unresolved call", () => {
  const body = `const robot = Date.now() > 1 ? { show: (text) => text } : {};
    if (Math.random() > 1 || robot.show) robot.show(value);`;
  expect(reviewSource(SERVERS.js.around(body)).verdict).toBe("safe-local");
});
