// The ways in which JavaScript servers keep a path in its folder, and the ways in which those fail.
import { expect, test } from "vitest";
import { packageOf, reviewFolder, seriousFindings, withFiles } from "../engine/support.ts";
import { check, serverWith } from "./js-support.ts";

const PRELUDE = `
  import isPathInside from "is-path-inside";
  import shell from "shelljs";
  import sanitize from "sanitize-filename";
  import { pathToFileURL, fileURLToPath } from "node:url";
  const inside = (file) => { const below = path.relative(ROOT, file); return below === "" || (!below.startsWith("..") && !path.isAbsolute(below)); };`;

const read = (test: string, file = "path.resolve(ROOT, value)") =>
  `const file = ${file}; ${test}; fs.readFileSync(file)`;
const write = (test: string) => `const file = path.resolve(ROOT, value); ${test}; fs.writeFileSync(file, other)`;
const REAL = "fs.realpathSync(path.resolve(ROOT, value))";
const UNDER = "if (!file.startsWith(ROOT + path.sep)) refuse()";

check(
  "input/path-traversal",
  [
    [read(UNDER), "links are not resolved"],
    [read(`if (!/^[a-f0-9]{8}$/.test(value)) refuse(); ${UNDER}`)],
    [read(`if (/[/\\\\]|\\.\\./.test(value)) refuse(); ${UNDER}`)],
    [read(UNDER, 'path.join(ROOT, value.replace(/[^\\w-]/g, "_"))')],
    [read("", "path.join(ROOT, sanitize(value))")],
    [read("", "path.join(ROOT, encodeURIComponent(value) + '.json')")],
    [read("", 'path.join(ROOT, value.replace(/\\.\\.\\//g, ""))'), "leaves"],
    [read("", 'path.join(ROOT, path.normalize(value).replace(/^(\\.\\.(\\/|\\\\|$))+/, ""))')],
    [read("", 'path.join(ROOT, path.normalize("/" + value))')],
    [read('if (value.split(/[\\\\/]/).includes("..")) refuse()', "path.join(ROOT, value)")],
    [read('if (value.split("/").some((part) => part === "..")) refuse()', "path.join(ROOT, value)")],
    [read('if (path.normalize(value).startsWith("..") || path.isAbsolute(value)) refuse()')],
    [read('if (file.includes("..")) refuse()', "path.join(ROOT, value)"), "any file"],
    [read("if (!isPathInside(file, ROOT)) refuse()", REAL)],
    [read("if (!isPathInside(file, ROOT)) refuse()"), "links are not resolved"],
    [read("if (!inside(file)) refuse()", REAL)],
    [read("if (file.indexOf(ROOT) !== 0) refuse()", REAL), "no separator"],
    [read("if (path.dirname(file) !== ROOT) refuse()")],
    [read("if (!fs.readdirSync(ROOT).includes(value)) refuse()")],
    [read("if (!(file + path.sep).startsWith(ROOT + path.sep)) refuse()", REAL)],
    [read("if (!file.toLowerCase().startsWith(ROOT.toLowerCase() + path.sep)) refuse()", REAL)],
    [read("if (!file.startsWith(ROOT.endsWith(path.sep) ? ROOT : ROOT + path.sep)) refuse()", REAL)],
    [read("if (!file.startsWith(path.join(ROOT, path.sep))) refuse()", REAL)],
    [
      read(
        `${UNDER}; let real = file; try { real = fs.realpathSync(file); } catch (error) { if (error.code !== "ENOENT") throw error; } if (!inside(real)) refuse()`,
      ),
    ],
    [
      read(
        `${UNDER}; try { if (!inside(fs.realpathSync(file))) refuse(); } catch (error) { if (error.code !== "ENOENT") throw error; }`,
      ),
    ],
    [
      read(
        `${UNDER}; try { if (!inside(fs.realpathSync(file))) refuse(); } catch (error) { if (!("code" in error)) throw error; }`,
      ),
    ],
    [read(`${UNDER}; if (fs.existsSync(file) && !inside(fs.realpathSync(file))) refuse()`)],
    [
      write(
        `${UNDER}; let known = file; while (!fs.existsSync(known)) known = path.dirname(known); if (!inside(fs.realpathSync(known))) refuse()`,
      ),
    ],
    [
      write(
        "const real = (at) => { try { return fs.realpathSync(at); } catch { return path.join(real(path.dirname(at)), path.basename(at)); } }; if (!inside(real(file))) refuse()",
      ),
    ],
    [read("", "new URL(value, pathToFileURL(ROOT))"), "any file"],
    [read("", "fileURLToPath(value)"), "any file"],
    [read("", "path.format({ dir: ROOT, name: value, ext: '.md' })"), "any `.md` file"],
    ["await (await fs.promises.open(path.join(ROOT, value))).readFile()", "read"],
    ["await fs.openAsBlob(path.join(ROOT, value))", "read"],
    ['if (new URL(value).protocol !== "https:") refuse(); fs.readFileSync(value)'],
    ['if (new URL(value).protocol !== "https:") refuse(); fs.readFileSync(path.resolve(value))', "any file"],
    ["shell.ShellString(other).to(path.join(ROOT, value))", "written"],
    [read("", "`#{ROOT}/v#{value}.json`")],
    [read("", "path.join(ROOT, `v#{value}.json`)"), "any `.json` file"],
    [read("", "ROOT + value"), "any file"],
    ["fs.mkdirSync(path.join(ROOT, value))", "a folder can be made anywhere"],
    ['execFileSync("cat", ["--", `/srv/#{value}`])', "read"],
    ['execFileSync("rm", ["-rf", path.join(ROOT, value)])', "deleted"],
    ['execFileSync("cp", ["/srv/a", path.join(ROOT, value)])', "written"],
    ['execFileSync("curl", ["-o", path.join(ROOT, value), "https://api.test"])', "written"],
    ['execFileSync("tail", ["-n", value, "/srv/log"])'],
    ['execFileSync("cat", [path.join(ROOT, path.basename(value))])'],
  ],
  PRELUDE,
);

test.each([
  ["/", [{ severity: "medium", advertised: true }]],
  ["/notes", []],
])("a limit to the folder %s", (folder, findings) => {
  const test = "if (!process.argv.slice(2).some((root) => file.startsWith(path.resolve(root) + path.sep))) refuse()";
  const files = packageOf(serverWith(read(test, "fs.realpathSync(value)"), ""));
  expect(seriousFindings(withFiles(files, (root) => reviewFolder(root, { args: [folder] })))).toMatchObject(findings);
});
