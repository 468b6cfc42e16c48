import type { ServerMap } from "../model/server-map.ts";

const IN_WORDS = {
  shell: "Start the program with a list of arguments and no shell.",
  remoteShell: "Wrap the value in single quotes, with each single quote in it escaped, for the shell that receives it.",
  program: "Choose the program from a fixed list.",
  argument: "Refuse a value that starts with a dash.",
  words: "Pass the value as one argument, and refuse it if it starts with a dash.",
  path: "Resolve links in the path, then require it to be the root or to start with the root and a separator.",
  host: "Parse the URL, require its host to be on a fixed list, and do not follow redirects.",
  urlPath: "Percent-encode the value.",
  sqlValue: "Pass the value as a bound parameter.",
  sqlName: "Bind values as parameters; check a name against a fixed list, or quote it with its quotes doubled.",
  sqlReadOnly: "Connect as a database user that can only read.",
  code: "Pass the value to fixed code as data.",
  deserialize: "Read it with a format that holds only data, such as JSON.",
  template: "Render a fixed template, and pass the value as data.",
  authenticate: "Refuse each request that lacks a secret token.",
  loopback: "Listen on 127.0.0.1.",
  hostHeader: "Refuse each request whose Host or Origin is not on a fixed list.",
  annotate: "Mark the tool as not read-only and say what it changes, or remove the change.",
  unlisted: "Refuse calls to names that are not in the list of tools.",
};

export type FixName = keyof typeof IN_WORDS;

const JAVASCRIPT: Record<FixName, (value: string, program: string) => string> = {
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
  sqlReadOnly: () =>
    "GRANT SELECT ON ALL TABLES IN SCHEMA public TO mcp_reader; -- connect as that user; open SQLite with { readonly: true }",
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

/** Code to paste where the server's language has some, and a sentence where it has not. */
export function fixFor({ language }: ServerMap, name: FixName, parameter = "", program = "program"): string {
  const value = /[A-Za-z_]\w*(?=\W*$)/.exec(parameter.slice(-80))?.[0] ?? "value";
  return language === "JavaScript" || language === "TypeScript" ? JAVASCRIPT[name](value, program) : IN_WORDS[name];
}
