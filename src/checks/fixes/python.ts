import type { Fixes } from "./in-words.ts";

const lines = (...code: string[]) => code.join("\n");
const refuseDash = (value: string) =>
  lines(`if ${value}.startswith("-"):`, `    raise ValueError("${value} must not start with a dash")`);

export const PYTHON: Fixes = {
  shell: (value, program) =>
    `subprocess.run([${JSON.stringify(program)}, *fixed_arguments, "--", ${value}], check=True)  # no shell=True`,
  remoteShell: (value) => `quoted = shlex.quote(${value})`,
  program: (value) => lines(`if ${value} not in ALLOWED_PROGRAMS:`, '    raise ValueError("Unknown program")'),
  argument: refuseDash,
  words: (value, program) =>
    lines(
      refuseDash(value),
      `subprocess.run([${JSON.stringify(program)}, *fixed_arguments, ${value}])  # one argument, never split`,
    ),
  path: (value) =>
    lines(
      "root = Path(ROOT).resolve()",
      `real = (root / ${value}).resolve()`,
      "if not real.is_relative_to(root):",
      '    raise ValueError("Outside the allowed folder")',
    ),
  host: (value) =>
    lines(
      `target = httpx.URL(${value})  # the whole URL, read by the library that requests it`,
      "if target.host not in ALLOWED_HOSTS:",
      '    raise ValueError("Host not allowed")',
      "httpx.get(target, follow_redirects=False)",
    ),
  urlPath: (value) => `urllib.parse.quote(${value}, safe="")`,
  sqlValue: (value) => `cursor.execute("… WHERE column = ?", (${value},))  # %s in PostgreSQL and MySQL`,
  sqlName: (value) =>
    `quoted = '"' + ${value}.replace('"', '""') + '"'  # for a name (backticks in MySQL); bind a value as a parameter`,
  sqlReadOnly: () =>
    "Connect as a database user that may only `SELECT`, or open SQLite as `file:name.db?mode=ro` with `uri=True`.",
  code: (value) =>
    `data = ast.literal_eval(${value})  # values only; for a formula, walk ast.parse() and allow listed nodes`,
  deserialize: (value) => `json.loads(${value})  # or yaml.safe_load(${value})`,
  template: (value) => `Template(FIXED_TEMPLATE).render(${value}=${value})`,
  authenticate: () =>
    lines(
      'EXPECTED = ("Bearer " + os.environ["MCP_TOKEN"]).encode()',
      "async def require_token(request, call_next):",
      '    if not hmac.compare_digest(request.headers.get("authorization", "").encode(), EXPECTED):',
      "        return Response(status_code=401)",
      "    return await call_next(request)",
      "app.add_middleware(BaseHTTPMiddleware, dispatch=require_token)",
    ),
  loopback: () => 'uvicorn.run(app, host="127.0.0.1", port=port)  # or host="127.0.0.1" where the SDK binds',
  hostHeader: () => 'app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1"])',
  annotate: () => "annotations=ToolAnnotations(readOnlyHint=False)  # and say in the description what it changes",
  unlisted: () => lines("if name not in {tool.name for tool in listed_tools}:", '    raise ValueError("Unknown tool")'),
};
