import type { Fixes } from "./in-words.ts";

const lines = (...code: string[]) => code.join("\n");
const refuse = (test: string, why: string) => lines(`if ${test} {`, `    return nil, errors.New("${why}")`, "}");
const refuseDash = (value: string) => refuse(`strings.HasPrefix(${value}, "-")`, `${value} must not start with a dash`);
const answer = (test: string, status: string) =>
  lines(`if ${test} {`, `    w.WriteHeader(http.Status${status})`, "    return", "}");

export const GO: Fixes = {
  shell: (value, program) =>
    `exec.CommandContext(ctx, ${JSON.stringify(program)}, append(fixedArguments, "--", ${value})...)`,
  remoteShell: (value) => `quoted := "'" + strings.ReplaceAll(${value}, "'", \`'\\''\`) + "'"`,
  program: (value) => refuse(`!slices.Contains(allowedPrograms, ${value})`, "unknown program"),
  argument: refuseDash,
  words: (value, program) =>
    lines(
      refuseDash(value),
      `exec.CommandContext(ctx, ${JSON.stringify(program)}, append(fixedArguments, ${value})...) // one argument, never split`,
    ),
  path: (value) =>
    `file, err := os.OpenInRoot(rootFolder, ${value}) // Go 1.24; to write, use os.OpenRoot and its methods`,
  host: (value) =>
    lines(
      `target, err := url.Parse(${value === "url" ? "rawURL" : value}) // the whole URL, as it will be requested`,
      refuse("err != nil || !slices.Contains(allowedHosts, target.Hostname())", "host not allowed"),
      "client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}",
    ),
  urlPath: (value) => `url.PathEscape(${value})`,
  sqlValue: (value) => `db.QueryContext(ctx, "… WHERE column = ?", ${value}) // $1 in PostgreSQL`,
  sqlName: (value) =>
    `quoted := \`"\` + strings.ReplaceAll(${value}, \`"\`, \`""\`) + \`"\` // for a name (backticks in MySQL); bind a value as a parameter`,
  sqlReadOnly: () => "Connect as a database user that may only `SELECT`, or open SQLite as `file:name.db?mode=ro`.",
  code: (value) =>
    `literal, err := json.Marshal(${value}) // put this in the code with no quotes around it, or pass it as an argument`,
  deserialize: (value) => `err := json.Unmarshal([]byte(${value}), &data)`,
  template: (value) => `err := fixedTemplate.Execute(&out, map[string]any{"${value}": ${value}})`,
  authenticate: () =>
    lines(
      'token := os.Getenv("MCP_TOKEN")',
      answer(
        'token == "" || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1',
        "Unauthorized",
      ),
    ),
  loopback: () => 'http.ListenAndServe("127.0.0.1:"+port, handler)',
  hostHeader: () =>
    lines(
      "host, _, _ := net.SplitHostPort(r.Host)",
      answer('host != "localhost" && host != "127.0.0.1" && host != "::1"', "Forbidden"),
    ),
  annotate: () =>
    "ReadOnlyHint: false // mcp.WithReadOnlyHintAnnotation(false) in mcp-go; and say in the description what it changes",
  unlisted: () => refuse("!slices.Contains(listedTools, request.Params.Name)", "unknown tool"),
};
