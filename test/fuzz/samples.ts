// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the clients' own syntax
// A sound file of each format that a review reads, to be damaged.
import { go, javascript, python } from "../limits/servers.ts";

const json = JSON.stringify;
const dependencies = { a: "^1.0.0", b: "npm:c@2" };

export const BESIDE = {
  npm: { ...javascript(), "package.json": json({ name: "notes", bin: "server.mjs", dependencies }) },
  pypi: { ...python(), "pyproject.toml": '[project]\nname = "notes"\ndependencies = ["a>=1"]\n' },
  bare: python(),
  go: go(),
};

const manifest = {
  name: "notes",
  version: "1.0.0",
  type: "module",
  bin: { notes: "server.mjs" },
  main: "server.mjs",
  exports: { ".": { import: "./server.mjs" } },
  imports: { "#a": "./server.mjs" },
  scripts: { start: "node server.mjs", postinstall: "echo done" },
  workspaces: ["packages/*"],
  repository: { url: "git+https://forge.test/a/b.git", directory: "a" },
  engines: { node: ">=20" },
  dependencies,
  bundleDependencies: ["a"],
  peerDependencies: { d: "1" },
  peerDependenciesMeta: { d: { optional: true } },
};
const locked = { version: "1.0.0", resolved: "https://registry.test/a.tgz", dependencies: { e: "1" } };
const variable = { name: "MODE", isRequired: true, default: "a" };
const tool = {
  name: "add",
  title: "Add",
  description: "Adds two numbers.",
  annotations: { readOnlyHint: true },
  inputSchema: {
    type: "object",
    properties: {
      a: { type: "string", description: "One", enum: ["1"], pattern: "^1$" },
      b: { anyOf: [{ items: {} }] },
    },
    required: ["a"],
  },
  outputSchema: { $ref: "#/$defs/a" },
};
const servers = {
  a: {
    command: "npx",
    args: ["-y", "a@1", "--root", "${HOME}"],
    env: { A_TOKEN: "${input:a}" },
    cwd: ".",
    autoApprove: ["x"],
  },
  b: { type: "http", url: "http://user:word@b.test/mcp?key=1", headers: { Authorization: "Bearer a1" } },
  c: { command: "docker", args: ["run", "-v", "/:/host", "-e", "A=1", "c:latest"], disabled: false },
};
const LAUNCHES = [
  "sh -c 'cd ~/a && A=1 exec uvx --from a==1 --with b a --port 1 | tee $LOG'",
  "env A=1 npx -p mcp-remote@1 mcp-remote https://b.test/mcp --header A:${B}",
  "cmd /c go run example.test/a/cmd/b@v1.0.0",
  "mcpassay guard --lock a.lock -- uv --directory . run python -m a",
];

/** The file's name, its text, and the package that it lies in. Without one, the file is the target. */
export const SAMPLES: [string, string, (keyof typeof BESIDE)?][] = [
  ["package.json", json(manifest), "npm"],
  [
    "tsconfig.json",
    json({ extends: "./a", compilerOptions: { outDir: "d", rootDir: ".", baseUrl: ".", paths: { "*": ["./*"] } } }),
    "npm",
  ],
  [
    "package-lock.json",
    json({
      packages: { "": { dependencies }, "node_modules/a": locked, "node_modules/b": { link: true, resolved: "b" } },
    }),
    "npm",
  ],
  ["bun.lock", json({ workspaces: { "": { name: "notes" } }, packages: { a: ["a@1.0.0", "", locked, "sha"] } }), "npm"],
  [
    "yarn.lock",
    'a@^1.0.0:\n  version "1.0.0"\n  resolved "https://registry.test/a.tgz#1"\n  dependencies:\n    e "1"\n',
    "npm",
  ],
  [
    "pnpm-lock.yaml",
    "importers:\n  .:\n    dependencies:\n      a:\n        version: 1.0.0\npackages:\n  a@1.0.0:\n    resolution: {tarball: https://registry.test/a.tgz}\n",
    "npm",
  ],
  [
    "pyproject.toml",
    '[project]\nname = "notes"\nversion = "1"\ndependencies = ["a[x]>=1,<2; python_version < \'4\'", "b @ https://files.test/b.whl"]\nscripts = { notes = "server:mcp.run" }\n[tool.uv.workspace]\nmembers = ["p/*"]\n[tool.poetry.dependencies]\nc = { version = "^1", optional = true }\n',
    "bare",
  ],
  [
    "setup.py",
    'setup(name="notes", version="1", install_requires=["a>=1"], entry_points={"console_scripts": ["n=server:main"]})\n',
    "bare",
  ],
  [
    "requirements.txt",
    "-r other.txt\na==1.0 --hash=sha256:00 \\\n  # why\n-e git+https://forge.test/a/b.git#egg=b\n",
    "bare",
  ],
  [
    "uv.lock",
    '[[package]]\nname = "a"\nversion = "1.0"\nsource = { registry = "https://index.test" }\ndependencies = [{ name = "b", extra = ["x"], marker = "os_name == \'nt\'" }]\n',
    "pypi",
  ],
  [
    "go.mod",
    "module example.test/notes\n\ngo 1.24\n\nrequire (\n\texample.test/a v1.0.0 // indirect\n)\n\nreplace example.test/a v1.0.0 => ./a\n",
    "go",
  ],
  [
    "server.json",
    json({
      name: "test.example/notes",
      version: "1",
      remotes: [{ type: "sse", url: "https://b.test" }],
      packages: [
        {
          registryType: "npm",
          identifier: "a",
          version: "1.0.0",
          transport: { type: "stdio" },
          environmentVariables: [variable],
          packageArguments: [{ type: "named", name: "--a", value: "1" }],
        },
      ],
    }),
  ],
  ["tools.json", json({ result: { tools: [tool], nextCursor: "a" } })],
  [".vscode/mcp.json", json({ inputs: [{ id: "a", password: true }], servers })],
  ...LAUNCHES.map((command): [string, string] => [".cursor/mcp.json", json({ mcpServers: { a: { command } } })]),
  [
    ".codex/config.toml",
    '[mcp_servers.a]\ncommand = "npx"\nargs = ["a", "/"]\nenv.MODE = "a"\n\n[mcp_servers.b]\nurl = "http://b.test"\n',
  ],
  [
    ".continue/config.yaml",
    "base: &b {command: npx}\nmcpServers:\n- name: a\n  <<: *b\n  args: [a]\n  env: {MODE: a}\n",
  ],
];
