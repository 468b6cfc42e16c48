// How each language's fixtures are started.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { parse } from "smol-toml";
import { GO_FIXTURES } from "../../scripts/test-tool-places.mjs";
import { python } from "../tools.ts";

interface Command {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** `scratch` is a folder for what has to be built. */
type Launcher = (root: string, scratch: string) => Command | Promise<Command>;

const read = (...parts: string[]) => fs.readFileSync(path.join(...parts), "utf8");

function sourcesIn(root: string, extension: string): Map<string, string> {
  const files = fs.readdirSync(root, { recursive: true, encoding: "utf8" }).filter((it) => it.endsWith(extension));
  return new Map(files.sort().map((file) => [file, read(root, file)]));
}

/** Its first console script, else server.py; on the SDK that its imports ask for. */
const launchPython: Launcher = (root) => {
  const code = [...sourcesIn(root, ".py").values()].join("\n");
  const secondMajor = /\bMCPServer\b|\bon_(call_tool|list_tools)\b/.test(code);
  const sdk = /^\s*(from|import) fastmcp\b/m.test(code) ? "fastmcp" : secondMajor ? "mcp2" : "mcp1";
  const pyproject = fs.existsSync(path.join(root, "pyproject.toml")) ? parse(read(root, "pyproject.toml")) : {};
  const [script] = Object.values((pyproject.project as { scripts?: Record<string, string> })?.scripts ?? {});
  const args = script ? ["-c", `import pkgutil; pkgutil.resolve_name("${script}")()`] : ["server.py"];
  const env = {
    PYTHONPATH: [root, path.join(root, "src")].join(path.delimiter),
    FASTMCP_CHECK_FOR_UPDATES: "off",
    PYTHONDONTWRITEBYTECODE: "1",
  };
  return { command: python(sdk), args, env };
};

/** Built on the shared go.mod, under the module name in its own if it has one. */
const launchGo: Launcher = async (root, scratch) => {
  const flags = [];
  if (fs.existsSync(path.join(root, "go.mod"))) {
    const [module = ""] = /^module .*/m.exec(read(root, "go.mod")) ?? [];
    fs.writeFileSync(path.join(scratch, "go.mod"), read(GO_FIXTURES, "go.mod").replace(/^module .*/m, module));
    fs.copyFileSync(path.join(GO_FIXTURES, "go.sum"), path.join(scratch, "go.sum"));
    flags.push("-modfile", path.join(scratch, "go.mod"));
  }
  const [main = "main.go"] = [...sourcesIn(root, ".go")].find(([, code]) => /^func main\(/m.test(code)) ?? [];
  const command = path.join(scratch, "server.exe");
  const env = { ...process.env, GOWORK: "off", CGO_ENABLED: "0" };
  await promisify(execFile)("go", ["build", ...flags, "-o", command, `./${path.dirname(main)}`], { cwd: root, env });
  return { command, args: [] };
};

export const LAUNCHERS: Record<"js" | "python" | "go", Launcher> = {
  js: () => ({ command: process.execPath, args: ["server.js"] }),
  python: launchPython,
  go: launchGo,
};
