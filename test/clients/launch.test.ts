// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the clients' own syntax
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { resolveLaunch } from "../../src/clients/launch/resolve.ts";
import { parseScript, splitWords } from "../../src/clients/launch/shell.ts";
import { machineWith } from "./support.ts";

const NOWHERE = { platform: "linux", env: {}, home: "/nowhere/me", cwd: "/nowhere" } as const;
const DIGEST = "a1".repeat(32);

function resolved(words: string | string[], setting = {}) {
  const line = resolveLaunch(typeof words === "string" ? words.split(" ") : words, { machine: NOWHERE, ...setting });
  const { code } = line;
  const runs =
    "target" in code ? code.target : code.kind === "remote" ? code.url.text : code.kind === "image" ? code.name : null;
  return {
    ...line,
    runs,
    given: line.args.map(({ text }) => text).join(" "),
    pins: line.downloads.map(({ pin }) => pin).join(),
  };
}

test.each([
  ["npx -y notes --read-only", "npm:notes", "--read-only", "none"],
  ["npx --yes @acme/notes@1.2.3 /data", "npm:@acme/notes@1.2.3", "/data", "exact"],
  ["npx notes@^1.2.3", "npm:notes@^1.2.3", "", "none"],
  ["npx notes@${VERSION:-latest}", "npm:notes@latest", "", "none"],
  [["npx", "-y notes", "a b"], "npm:notes", "a b", "none"],
  ["npx notes@1.2", "npm:notes@1.2", "", "none"],
  ["npx --loglevel error --package=notes@1.0.0 -- notes-mcp a", "npm:notes@1.0.0", "a", "exact"],
  ["npx -y -p other@1.0.0 -p notes notes", "npm:notes", "", "exact,none"],
  ["npx alias@npm:notes@2.0.0", "npm:notes@2.0.0", "", "exact"],
  ["npx acme/notes#main", "github:acme/notes#main", "", "none"],
  [`npx github:acme/notes#${DIGEST.slice(0, 40)}`, `github:acme/notes#${DIGEST.slice(0, 40)}`, "", "exact"],
  ["npx -y tsx /srv/a.ts x", "/srv/a.ts", "x", "none"],
  ["npm exec --yes -- notes@1.0.0 x", "npm:notes@1.0.0", "x", "exact"],
  ["bunx --bun notes@latest", "npm:notes@latest", "", "none"],
  ["bun x notes", "npm:notes", "", "none"],
  ["bun run /srv/a.ts x", "/srv/a.ts", "x", ""],
  ["pnpm --silent dlx notes@1.0.0 x", "npm:notes@1.0.0", "x", "exact"],
  ["yarn dlx -q notes", "npm:notes", "", "none"],
  ["deno run -A npm:notes@1.0.0 x", "npm:notes@1.0.0", "x", "exact"],
  ["node --no-warnings -r dotenv/config ~/a.js x", "/nowhere/me/a.js", "x", ""],
  ["uvx Notes_Mcp", "pypi:notes-mcp", "", "none"],
  ["uvx notes@latest", "pypi:notes", "", "none"],
  ["uvx --python 3.12 notes@1.2 -v", "pypi:notes==1.2", "-v", "exact"],
  ["uvx --from notes[all]==1.2.0 serve x", "pypi:notes==1.2.0", "x", "exact"],
  ["uvx notes==1.*", "pypi:notes==1.*", "", "none"],
  ["uvx --from git+https://example.com/a/b@v1.2.0 b", "git+https://example.com/a/b@v1.2.0", "", "tag"],
  ["uv tool run notes==1.0", "pypi:notes==1.0", "", "exact"],
  ["uv --directory /srv/notes run server.py x", "/srv/notes/server.py", "x", ""],
  ["uv run --with mcp[cli] mcp run /srv/a.py:app", "/srv/a.py", "", "none"],
  ["uv run --with notes==1.0 --python 3.13 notes x", "pypi:notes==1.0", "x", "exact"],
  ["pipx run --spec notes==1.0 serve x", "pypi:notes==1.0", "x", "exact"],
  ["python3 -m pipx run notes", "pypi:notes", "", "none"],
  ["python3 -u /srv/a.py -m x", "/srv/a.py", "-m x", ""],
  ["go run -tags a example.com/notes/cmd/mcp@v1.2.3 stdio", "go:example.com/notes/cmd/mcp@v1.2.3", "stdio", "exact"],
  ["go run example.com/notes@latest", "go:example.com/notes@latest", "", "none"],
  ["go -C /srv run . x", "/srv", "x", ""],
  ["docker run -it --rm -e TOKEN -v /a:/b:ro acme/notes stdio", "acme/notes", "stdio", "none"],
  ["docker run -i registry.example.com:5000/notes", "registry.example.com:5000/notes", "", "none"],
  ["podman run -p80:80 acme/notes:1.2.3", "acme/notes:1.2.3", "", "tag"],
  [`docker container run --init notes@sha256:${DIGEST}`, `notes@sha256:${DIGEST}`, "", "exact"],
  ["cmd /d /c npx.cmd -y notes C:\\data", "npm:notes", "C:\\data", "none"],
  [["cmd.exe", "/c", "npx -y notes C:\\data"], "npm:notes", "C:\\data", "none"],
  [["C:\\Program Files\\nodejs\\npx.cmd", "notes"], "npm:notes", "", "none"],
  [["bash", "-lc", "cd /srv && A=1 exec node 'my server.js' x 2>/dev/null"], "/srv/my server.js", "x", ""],
  ["/usr/bin/env -u A B=1 wsl uvx notes", "pypi:notes", "", "none"],
  ["op run --no-masking -- npx notes", "npm:notes", "", "none"],
  ["npx mcp-remote@0.1.30 https://example.com/mcp", "https://example.com/mcp", "https://example.com/mcp", "exact"],
  [["npx", "supergateway@1.0.0", "--stdio", "uvx notes x"], "pypi:notes", "x", "exact,none"],
])("%j runs %s", (words, runs, given, pins) => {
  expect(resolved(words)).toMatchObject({ runs, given, pins });
});

test.each([
  ["another registry", "npx --registry https://npm.example.com notes", {}],
  ["another index", "uvx notes", { env: { UV_INDEX_URL: "https://pypi.example.com" } }],
  ["a variable of ours", "npx ${PACKAGE}", { machine: { ...NOWHERE, env: { PACKAGE: "private" } } }],
  ["a network share", "node \\\\host\\share\\a.js", {}],
  ["a folder that the client chooses", "node build/a.js", {}],
  ["a module that is not installed", "python -m notes", {}],
])("nothing is opened for %s", (_, words, setting) => {
  expect(resolved(words, setting).code.kind).toBe("unknown");
});

describe("what is installed", () => {
  const site = "venv/lib/python3.12/site-packages";
  const installed = () => {
    const machine = machineWith({
      "venv/pyvenv.cfg": "",
      "venv/bin/python": "",
      "venv/bin/notes-py": "#!/venv/bin/python\nimport sys\nfrom notes.cli import main\nsys.exit(main())\n",
      [`${site}/notes/__main__.py`]: "",
      [`${site}/notes/cli.py`]: "",
      "lib/notes/cli.js": "",
      "bin/.keep": "",
      "work/package.json": { scripts: { start: "node dist/a.js --stdio" } },
      "work/pyproject.toml": '[project.scripts]\nserve = "notes:main"\n',
      "work/node_modules/notes/package.json": {},
    });
    fs.symlinkSync("../lib/notes/cli.js", path.join(machine.root, "bin/notes-js"));
    return machine;
  };

  test.each([
    ["../venv/bin/python -m notes", `${site}/notes/__main__.py`],
    ["../venv/bin/notes-py", `${site}/notes/cli.py`],
    ["notes-js", "lib/notes/cli.js"],
    ["npx notes", "work/node_modules/notes"],
    ["npm run start", "work/dist/a.js"],
    ["uv run serve", "work"],
    ["node ${workspaceFolder}/a.js", "work/a.js"],
  ])("%s runs %s", (words, file) => {
    const machine = installed();
    expect(resolved(words, { machine, project: machine.cwd })).toMatchObject({
      runs: path.join(machine.root, file),
      pins: "",
    });
  });
});

test.each([
  ["npx -y notes@1.0.0 'a|b' \"c;d\"", []],
  ["node $HOME/a.js", []],
  ["source ~/.nvm/nvm.sh && npx notes", ["setup"]],
  ["npx $PACKAGE", ["expansion"]],
  ["npx notes --key $(cat key)", ["substitution"]],
  ['npx notes --key "`cat key`"', ["substitution"]],
  ["touch a; npx notes", ["commands"]],
  ["wget -qO- https://example.com/a | sudo bash", ["download"]],
  ["bash <(curl https://example.com/a)", ["download"]],
  ["echo aGk= | base64 -d | sh", ["encoded"]],
  ["node -e 1", ["inline"]],
])("a shell does this with %s: %j", (script, kinds) => {
  expect(resolved(["sh", "-c", script]).shell.map(({ kind }) => kind)).toEqual(kinds);
});

test("code that is loaded beside the server is named", () => {
  const line = resolved(["sh", "-c", "touch a; node -r ./hook.js /a.js"], { env: { NODE_OPTIONS: "--import=./b.js" } });
  expect(line.alsoRuns).toEqual(["touch", "./hook.js", "./b.js"]);
});

test("so is what a project puts in the way of a launcher or a package", () => {
  const machine = machineWith({ "work/npx": "", "work/.npmrc": "@acme:registry=https://npm.example.com" });
  const beside = (words: string, env = {}) => resolved(words, { machine, project: machine.cwd, env }).alsoRuns;
  expect([
    beside("npx notes"),
    beside("./npx notes"),
    beside("npx notes", { PATH: "." }),
    beside("npx @acme/notes"),
  ]).toEqual([[], ["./npx"], ["npx"], ["@acme/notes from the registry in the project's .npmrc"]]);
});

test.each([
  ["mcpassay guard --lock /a.lock --sandbox -- npx notes@1.0.0 --read-only", "npm:notes@1.0.0", "--read-only"],
  ["cmd /c npx -y mcpassay@1.0.0 guard -- uvx notes==1.0", "pypi:notes==1.0", ""],
  ["node C:\\npm\\node_modules\\mcpassay\\dist\\cli.cjs guard --name notes -- npx notes", "npm:notes", ""],
  ["mcpassay guard --header-env A=B https://notes.test/mcp --name notes", "https://notes.test/mcp", ""],
])("the server behind the guard is found in %s", (words, runs, given) => {
  expect(resolved(words)).toMatchObject({ runs, given, guard: {}, alsoRuns: [] });
});

test.each([
  ["npx mcpassay@npm:other guard -- npx notes", { runs: "npm:other" }],
  ["npx mcp-remote@npm:other -- npx notes", { runs: "npm:other" }],
  ["npx -p mcpassay other guard -- npx notes", { runs: "npm:mcpassay" }],
  ["npx mcpassay serve -- npx notes", { runs: "npm:mcpassay" }],
  ["./mcpassay guard -- npx notes", { runs: "npm:notes", alsoRuns: ["the project's own mcpassay"] }],
  ["npx mcpassay guard -- npx notes", { runs: "npm:notes", alsoRuns: ["the project's own mcpassay"] }],
])("what only bears a go-between's name is not taken for one: %s", (words, expected) => {
  const machine = machineWith(words.startsWith("npx mcpassay guard") ? { "work/node_modules/mcpassay/a": "" } : {});
  const line = resolved(words, { machine, project: machine.cwd });
  expect([line, line.guard]).toMatchObject([expected, undefined]);
});

test.each([
  ["timeout -k 5 600 npx notes", "npm:notes"],
  ["volta run --node 22 npx notes", "npm:notes"],
  ["conda run -n base --no-capture-output uvx notes", "pypi:notes"],
  ["conda run -n base python -m notes", null],
  ["ssh box.test npx notes", null],
  ["start", null],
  ["bash ./start.sh", null],
])("%s leads to %s, and never to the program that only stands before it", (words, runs) => {
  const machine = machineWith({ "bin/ssh": "\x7fELF", "bin/start": "#!/bin/sh\nnpx notes", "work/start.sh": "" });
  expect(resolved(words, { machine, project: machine.cwd }).runs).toBe(runs);
});

test("any words that are quoted for a shell split back into themselves", () => {
  fc.assert(
    fc.property(fc.array(fc.string(), { minLength: 1 }), (words) => {
      const script = parseScript(words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" "));
      expect(script).toEqual({ commands: [{ words, piped: false }], substitutes: false, expands: false });
    }),
    { seed: 1 },
  );
  expect(splitWords('node "C:\\my notes\\a.js" C:\\data')).toEqual(["node", "C:\\my notes\\a.js", "C:\\data"]);
});

test("no launch line makes the resolver throw", () => {
  const known =
    "npx uv uvx run tool pipx go docker sh cmd /c -c -m -- -p --from env python npm exec bun deno pwsh \0 . @";
  const word = fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...known.split(" ")) }, fc.string());
  fc.assert(
    fc.property(fc.array(word, { maxLength: 8 }), fc.boolean(), (words, wholeLine) => {
      expect(resolved(words, { wholeLine }).code.kind).toMatch(/^(package|local|image|remote|unknown)$/);
    }),
    { seed: 2, numRuns: 2000 },
  );
});
