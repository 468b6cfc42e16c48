import { areaOf } from "../../src/checks/review/questions.ts";
import type { Location } from "../../src/model/evidence.ts";
import type { Finding, HandlerSummary, Report, Review } from "../../src/model/review.ts";

export const at = (file: string, line: number, column = 3): Location => ({ file, line, column });

export function aHandler(name: string, changes: Partial<HandlerSummary> = {}): HandlerSummary {
  return {
    name,
    title: null,
    description: "Works with notes.",
    inputSchema: { type: "object" },
    annotations: {},
    location: at("dist/index.js", 12),
    conditional: false,
    settings: [],
    listed: true,
    claim: null,
    capabilities: [],
    does: [],
    input: "data",
    coverage: "complete",
    unresolved: [],
    risk: "low",
    consequential: false,
    reaches: [],
    ...changes,
  };
}

export function aFinding(changes: Partial<Finding> = {}): Finding {
  return {
    rule: "input/command-injection",
    title: "Input reaches a shell",
    severity: "critical",
    confidence: "high",
    advertised: false,
    needsNetwork: false,
    tools: ["search_notes"],
    parameters: ["query"],
    location: at("dist/search.js", 15),
    trace: [
      { ...at("dist/index.js", 88), note: "the argument", code: "const { query } = request.params.arguments" },
      { ...at("dist/search.js", 14), note: "joined into a command", code: "const cmd = 'grep -r \"' + query + '\"'" },
      { ...at("dist/search.js", 15), note: "run by a shell", code: "await execAsync(cmd)" },
    ],
    message: "`query` reaches a shell inside double quotes, so $(…) in it runs.",
    fix: 'execFile("grep", ["-r", "--", query, root])',
    impact: "Whoever can steer the model can run commands with the user's rights.",
    cwe: [78],
    owasp: ["MCP05:2025", "A05:2025"],
    fingerprint: "5f1c0a7e9b3d2c41",
    confirmed: false,
    ...changes,
  };
}

export function aReview(changes: Partial<Review> = {}, server: Partial<Review["server"]> = {}): Review {
  return {
    subject: {
      name: "clock-mcp",
      version: "0.2.0",
      hash: null,
      path: null,
      target: "npm:clock-mcp",
      entry: "dist/index.js",
    },
    verdict: "safe-local",
    reasons: ["No tool takes a command, path, URL, SQL or code."],
    server: {
      name: "clock",
      language: "JavaScript",
      sdk: null,
      instructions: null,
      transports: [
        { kind: "stdio", location: at("dist/index.js", 90), conditional: false, settings: [], binding: null },
      ],
      tools: [aHandler("get_time", { claim: "read-only", capabilities: ["read-only"], input: "none" })],
      resources: [],
      prompts: [],
      environment: [],
      credentials: [],
      hosts: [],
      ...server,
    },
    findings: [],
    suppressed: [],
    doubts: [],
    checklist: [],
    walkthrough: null,
    recommendations: [],
    scanners: [],
    notChecked: [],
    durationMs: 412,
    ...changes,
  };
}

export function aReport(reviews: Review[], errors: Report["errors"] = []): Report {
  const generator = { name: "mcpassay", version: "0.1.0" } as const;
  return { formatVersion: 1, generator, date: "2026-01-01T00:00:00.000Z", reviews, errors };
}

const FINDINGS = [
  aFinding(),
  aFinding({
    rule: "transport/no-authentication",
    title: "A listener does not authenticate",
    severity: "high",
    confidence: "medium",
    needsNetwork: true,
    tools: [],
    parameters: [],
    location: at("dist/http.js", 1, 4810),
    trace: [
      { ...at("dist/http.js", 1, 90), note: "requests arrive here", source: at("src/http.ts", 21) },
      { ...at("dist/http.js", 1, 4810), note: "listens", code: "a.listen(3e3)", source: at("src/http.ts", 40) },
    ],
    message: "With --http, anyone who can reach port 3000 can call every tool.",
    fix: "app.use(requireBearerAuth({ verifier }))",
    cwe: [306],
    cve: "CVE-2026-0001",
    baseline: "known",
  }),
  aFinding({
    rule: "input/ssrf",
    title: "A tool fetches any URL",
    severity: "medium",
    advertised: true,
    tools: ["import_page"],
    parameters: ["url"],
    location: at("dist/import.js", 9),
    trace: [
      { ...at("dist/index.js", 120), note: "the argument" },
      { ...at("dist/import.js", 9), note: "fetched", code: "await fetch(url)" },
    ],
    message: "`import_page` fetches any URL that it is given, internal ones too.",
    fix: "if (!ALLOWED_HOSTS.has(new URL(url).hostname)) throw new Error()",
    cwe: [918],
    baseline: "new",
    alsoFoundBy: [{ name: "semgrep", rule: "fetch-of-variable" }],
  }),
  aFinding({
    rule: "input/loose-schema",
    title: "Strings have no length limit",
    severity: "low",
    trace: [],
    message: "Three tools take strings of any length, so that one call can fill the memory of the server.",
    fix: "z.string().max(1000)",
    cwe: [20],
  }),
];

const TOOLS = [
  aHandler("search_notes", {
    claim: "read-only",
    does: ["runs a shell", "reads files"],
    input: "flawed",
    risk: "critical",
    consequential: true,
    reaches: [
      { kind: "shell", name: "shell", access: "run" },
      { kind: "files", name: "/srv/notes", access: "read" },
    ],
  }),
  aHandler("delete_note", {
    does: ["deletes files"],
    input: "checked",
    conditional: true,
    settings: ["WRITE"],
    risk: "medium",
    consequential: true,
    reaches: [{ kind: "files", name: "/srv/notes", access: "delete" }],
  }),
  aHandler("import_page", {
    claim: "writes",
    does: ["calls any host", "writes files"],
    input: "free",
    risk: "medium",
    consequential: true,
    reaches: [
      { kind: "host", name: "any host", access: "read" },
      { kind: "files", name: "/srv/notes", access: "write" },
    ],
  }),
  aHandler("ノート共有", {
    does: ["calls api.example.com"],
    coverage: "partial",
    unresolved: ["acme-api.share"],
    consequential: true,
    reaches: [
      { kind: "host", name: "api.example.com", access: "use" },
      { kind: "credential", name: "NOTES_TOKEN", access: "use" },
    ],
  }),
  aHandler("debug", { listed: false, coverage: "unanalysed", input: "unknown", risk: "unknown" }),
];

/** A review with something in every part, optional fields included. */
export const FULL_REVIEW = aReview(
  {
    subject: {
      name: "acme-notes-mcp",
      version: "1.4.0",
      hash: `sha256:${"3fa9".repeat(16)}`,
      path: null,
      target: "npm:acme-notes-mcp",
      entry: "dist/index.js",
    },
    verdict: "do-not-run",
    reasons: ["Input to search_notes runs as a shell command."],
    findings: FINDINGS,
    checklist: [
      {
        id: "A1",
        area: "transport",
        question: "Does it authenticate?",
        status: "fail",
        detail: "No.",
        evidence: [at("dist/http.js", 1)],
        answer: { status: "fail", note: "The proxy lets everyone in.", source: "mcpassay.json:9" },
      },
      ...["A4", "A5", "A6", "B3"].map((id) => ({
        id,
        area: areaOf(id),
        question: `Question ${id}?`,
        status: "not-checked" as const,
        detail: "No check for it yet.",
        evidence: [],
      })),
    ],
    suppressed: [
      {
        ...aFinding({
          rule: "input/url-path-injection",
          title: "An argument goes unencoded into the path of a URL",
          severity: "low",
          fingerprint: "0b7d41c2aa93e650",
        }),
        scanner: { name: "semgrep", rule: "url-from-variable", reachable: true },
        suppression: { reason: "The service refuses other paths.", expires: "2026-06-30", source: "mcpassay.json:4" },
      },
    ],
    walkthrough: {
      tool: "search_notes",
      stages: [
        {
          stage: "schema",
          summary: "It takes `query` (string).",
          steps: [{ ...at("dist/index.js", 12), note: "declared here" }],
        },
        { stage: "validation", summary: "Nothing tests `query`.", steps: [] },
        { stage: "call", summary: "It runs a shell.", steps: aFinding().trace },
        { stage: "result", summary: "It returns text from outside.", steps: [] },
        { stage: "logging", summary: "It logs nothing.", steps: [] },
      ],
    },
    recommendations: [
      {
        title: "Leave the HTTP transport off",
        why: "It does not authenticate.",
        language: "json",
        snippet: '{\n  "args": []\n}',
      },
    ],
    scanners: [
      {
        name: "semgrep",
        version: "1.140.0",
        rules: ["rules.yml"],
        status: "ran",
        detail: "2 results, of which 1 was known.",
      },
    ],
    notChecked: [{ what: "dist/vendor.js", why: "it does not parse" }],
  },
  {
    name: "notes",
    sdk: { name: "@modelcontextprotocol/sdk", version: "1.32.3", versionFrom: "range", range: "^1.20.0" },
    transports: [
      { kind: "stdio", location: at("dist/index.js", 140), conditional: false, settings: [], binding: null },
      {
        kind: "streamable-http",
        location: at("dist/http.js", 1, 4810),
        conditional: true,
        settings: ["--http"],
        binding: { host: "", port: 3000, scope: "all" },
      },
    ],
    tools: TOOLS,
    resources: [aHandler("note", { uri: "note://{name}", does: ["reads files"], input: "checked" })],
    prompts: [aHandler("summarise"), aHandler("translate")],
    environment: [
      {
        name: "NOTES_TOKEN",
        location: at("dist/api.js", 2),
        required: true,
        credential: true,
        sentTo: ["api.example.com"],
      },
      { name: "NOTES_DIR", location: at("dist/index.js", 5), required: false, credential: false, sentTo: [] },
    ],
    credentials: [
      {
        name: "NOTES_TOKEN",
        source: "environment",
        location: at("dist/api.js", 2),
        storage: "memory",
        lifetime: "long-lived",
        service: "example.com",
        sentTo: ["api.example.com"],
        tools: ["ノート共有"],
        revoke: "Revoke it in your account at example.com.",
      },
    ],
    hosts: [{ host: "api.example.com", tools: ["ノート共有"], location: at("dist/api.js", 7) }],
  },
);

const exchanges = [{ request: "tools/call search_notes with a probe", response: "no notes match the probe" }];

export const LIVE_REVIEW = aReview({
  findings: [
    aFinding({
      confirmed: true,
      confirmation: { status: "confirmed", detail: "The marker file appeared.", probes: 1, exchanges },
    }),
    aFinding({
      fingerprint: "0123456789abcdef",
      confirmation: { status: "not-confirmed", detail: "No probe had an effect.", probes: 4, exchanges: [] },
    }),
  ],
  live: {
    mode: "sandbox",
    failure: null,
    transport: "stdio",
    protocolVersion: "2025-11-25",
    tools: ["search_notes"],
    calls: [{ tool: "search_notes", outcome: "answered" }],
    connections: [{ host: "api.test", requests: ["GET /"], carries: ["NOTES_TOKEN"], phases: ["start-up"], tools: [] }],
    files: [{ path: "~/notes.txt", access: "write", error: "EROFS", phases: ["call"], tools: ["search_notes"] }],
    programs: [{ command: "grep -r example", phases: ["call"], tools: ["search_notes"] }],
    listeners: [{ address: "127.0.0.1", port: 8080 }],
    decoyVariables: ["NOTES_TOKEN"],
    authentication: {
      listsToAnyone: false,
      scheme: "Bearer",
      metadata: { resource: null, authorizationServers: ["https://login.test"], scopes: ["read"] },
    },
    notes: ["It prints a banner."],
    installMs: 900,
    startUpMs: 200,
    runMs: 1500,
  },
});
