import type { Fixes } from "./in-words.ts";

export const JAVASCRIPT: Fixes = {
  shell: (value, program) => `execFile(${JSON.stringify(program)}, [...fixedArguments, "--", ${value}])`,
  remoteShell: (value) => `const quoted = "'" + ${value}.replaceAll("'", "'\\\\''") + "'";`,
  program: (value) => `if (!ALLOWED_PROGRAMS.includes(${value})) throw new Error("Unknown program");`,
  argument: (value) => `if (${value}.startsWith("-")) throw new Error("${value} must not start with a dash");`,
  words: (value, program) =>
    `if (${value}.startsWith("-")) throw new Error("${value} must not start with a dash");\nspawn(${JSON.stringify(program)}, [...fixedArguments, ${value}]); // one argument, never split`,
  path: (value) =>
    [
      "const root = fs.realpathSync(ROOT);",
      `const wanted = resolve(root, ${value}); // resolve, join, dirname, basename and sep are from node:path`,
      "const exists = fs.lstatSync(wanted, { throwIfNoEntry: false });",
      "const real = exists ? fs.realpathSync(wanted) : join(fs.realpathSync(dirname(wanted)), basename(wanted));",
      'if (real !== root && !real.startsWith(root + sep)) throw new Error("Outside the allowed folder");',
    ].join("\n"),
  host: (value) =>
    `const target = new URL(${value}); // the whole URL, as it will be requested\nif (!ALLOWED_HOSTS.includes(target.hostname)) throw new Error("Host not allowed");\nawait fetch(target, { redirect: "error" });`,
  urlPath: (value) => `encodeURIComponent(${value})`,
  sqlValue: (value) => `db.query("… WHERE column = ?", [${value}]) // $1 in PostgreSQL`,
  sqlName: (value) =>
    `const quoted = '"' + ${value}.replaceAll('"', '""') + '"'; // for a name (backticks in MySQL); bind a value as a parameter`,
  sqlReadOnly: () => "Connect as a database user that may only `SELECT`, or open SQLite with `{ readonly: true }`.",
  code: (value) =>
    `const literal = JSON.stringify(${value}); // put this in the code with no quotes around it, or pass it as an argument`,
  deserialize: (value) => `JSON.parse(${value})`,
  template: (value) => `render(FIXED_TEMPLATE, { ${value} })`,
  authenticate: () =>
    [
      'const digest = (text = "") => crypto.createHash("sha256").update(text).digest();',
      'if (!process.env.MCP_TOKEN) throw new Error("Set MCP_TOKEN");',
      'const expected = digest("Bearer " + process.env.MCP_TOKEN);',
      'if (!crypto.timingSafeEqual(digest(req.headers.authorization ?? ""), expected)) return res.writeHead(401).end();',
    ].join("\n"),
  loopback: () => 'server.listen(port, "127.0.0.1")',
  hostHeader: () =>
    [
      "const local = /^(https?:\\/\\/)?(localhost|127\\.0\\.0\\.1|\\[::1\\])(:\\d+)?$/;",
      'const { host = "", origin = host } = req.headers;',
      "if (!local.test(host) || !local.test(origin)) return res.writeHead(403).end();",
    ].join("\n"),
  annotate: () => "annotations: { readOnlyHint: false } // and say in the description what it changes",
  unlisted: () =>
    'if (!listedTools.some((tool) => tool.name === request.params.name)) throw new Error("Unknown tool");',
};
