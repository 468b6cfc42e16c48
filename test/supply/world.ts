// Every service that a review may ask, on one loopback server of the test's own.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash, generateKeyPairSync, sign } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, vi } from "vitest";
import { review } from "../../src/review.ts";
import { folderWith, isolateSettings, listen, packed, wheelOf, zipOf } from "../sources/support.ts";

export const jsServer = (body = "return { content: [] };", head = "") => `${head}
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "notes", version: "1.0.0" });
server.tool("list_notes", "Lists the notes", async () => { ${body} });
await server.connect(new StdioServerTransport());
`;

export const pythonServer = (body = "return []", head = "") => `${head}
from mcp.server.fastmcp import FastMCP
server = FastMCP("notes")
@server.tool()
def list_notes():
    """Lists the notes"""
    ${body}
server.run()
`;

export const GO_SERVER = `package main
import ("context"; "github.com/mark3labs/mcp-go/mcp"; "github.com/mark3labs/mcp-go/server")
func main() {
  s := server.NewMCPServer("notes", "1.0.0")
  s.AddTool(mcp.NewTool("list_notes"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) { return nil, nil })
  server.ServeStdio(s)
}
`;

export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

/** A checkout of a small npm server. */
export const project = (manifest = {}, files = {}) =>
  folderWith({
    "package.json": JSON.stringify({ name: "notes-mcp", version: "1.0.0", bin: "index.mjs", ...manifest }, null, 2),
    "index.mjs": jsServer(),
    ...files,
  });

export async function reviewed(target, options = {}) {
  const { reviews, errors } = await review(target, options);
  expect(errors).toEqual([]);
  const [first] = reviews;
  const supply = first.findings.filter(({ rule }) => rule.startsWith("supply/"));
  return {
    ...first,
    supply,
    /** As `severity rule`, without the area. */
    found: supply.map(({ severity, rule }) => `${severity} ${rule.slice("supply/".length)}`),
    item: (id) => first.checklist.find((it) => it.id === id),
  };
}

export const osvRecord = (id, name, fixed, more = {}, ecosystem = "npm") => ({
  id,
  modified: "2026-01-01T00:00:00Z",
  summary: "A flaw",
  database_specific: { severity: "HIGH" },
  affected: [
    { package: { ecosystem, name }, ranges: [{ type: "ECOSYSTEM", events: [{ introduced: "0" }, { fixed }] }] },
  ],
  ...more,
});

const hashOf = (bytes, algorithm, form = "hex") => createHash(algorithm).update(bytes).digest(form);
const base64 = (value) => Buffer.from(JSON.stringify(value)).toString("base64");

export async function startWorld() {
  const home = isolateSettings();
  const repositories = folderWith();
  const keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const routes = new Map();
  /** `intercept` answers in a service's place by returning true. `osv` holds `[name, version, record]`. */
  const world = { home, routes, requests: [], intercept: null, osv: [], npm, pypi, go, repository, asked };
  const { url } = await listen(async (request, response) => {
    const route = decodeURIComponent(request.url.slice(1));
    const body = await buffer(request);
    world.requests.push({ route, body: body.toString(), authorization: request.headers.authorization });
    if (world.intercept?.(route, response, body)) return;
    if (route.startsWith("git/")) return serveGit(repositories, request, body, response);
    const answer = route.startsWith("osv/") ? answerAsOsv(world.osv, route, body) : routes.get(route);
    response.writeHead(answer === undefined ? 404 : 200);
    response.end(typeof answer === "string" || Buffer.isBuffer(answer) ? answer : JSON.stringify(answer ?? {}));
  });
  const variables = {
    MCPASSAY_LOOKUPS: "on",
    MCPASSAY_OSV_URL: `${url}osv`,
    MCPASSAY_NPM_DOWNLOADS_URL: `${url}counts`,
    MCPASSAY_REPOSITORIES_URL: `${url}git`,
    MCPASSAY_PUBLIC_REGISTRIES: `${url}npm,${url}simple,${url}go`,
    npm_config_registry: `${url}npm/`,
    PIP_INDEX_URL: `${url}simple`,
    GOPROXY: `${url}go`,
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  routes.set("npm/-/npm/v1/keys", {
    keys: [
      { keyid: "one", expires: null, key: keys.publicKey.export({ type: "spki", format: "der" }).toString("base64") },
    ],
  });
  routes.set("npm/-/npm/v1/security/advisories/bulk", {});

  function asked(start) {
    return world.requests.filter(({ route }) => route.startsWith(start));
  }

  /** `mirror` leaves out what mirrors do. `builtFrom` gives it provenance. */
  function npm(
    name,
    version,
    { files = {}, age = 100, by = "author", mirror, builtFrom, downloads = 5000, signs, covers, ...manifest } = {},
  ) {
    const own = { name, version, bin: "index.mjs", ...manifest };
    const bytes = packed({ "package.json": JSON.stringify(own, null, 2), "index.mjs": jsServer(), ...files });
    const integrity = `sha512-${hashOf(bytes, "sha512", "base64")}`;
    const sig = sign("sha256", Buffer.from(signs ?? `${name}@${version}:${integrity}`), keys.privateKey).toString(
      "base64",
    );
    const dist = { tarball: `${url}npm/${name}/-/${version}.tgz`, integrity };
    if (!mirror)
      Object.assign(dist, { signatures: [{ keyid: "one", sig }] }, builtFrom && { attestations: { url: "unused" } });
    const document = routes.get(`npm/${name}`) ?? {
      name,
      versions: {},
      time: {},
      ...(!mirror && { maintainers: [{ name: "author" }] }),
    };
    document.versions[version] = { ...own, dist, ...(!mirror && { _npmUser: { name: by } }) };
    Object.assign(document.time, { [version]: daysAgo(age), modified: daysAgo(age) });
    document["dist-tags"] = { latest: version };
    const statement = {
      subject: [{ digest: { sha512: hashOf(covers ?? bytes, "sha512") } }],
      predicate: {
        buildDefinition: { resolvedDependencies: [{ uri: `git+https://github.com/${builtFrom}@refs/heads/main` }] },
      },
    };
    const attestation = {
      predicateType: "https://slsa.dev/provenance/v1",
      bundle: { dsseEnvelope: { payload: base64(statement) } },
    };
    routes.set(`npm/${name}`, document).set(`npm/${name}/-/${version}.tgz`, bytes);
    routes.set(`npm/-/npm/v1/attestations/${name}@${version}`, { attestations: [attestation] });
    routes.set(`counts/downloads/point/last-week/${name}`, { downloads });
  }

  function pypi(
    name,
    version,
    {
      files = { "server.py": pythonServer() },
      requires = [],
      age = 100,
      builtFrom,
      source,
      status,
      links = "",
      yanked = false,
    } = {},
  ) {
    const stem = `${name.replaceAll("-", "_")}-${version}`;
    const metadata = [
      `Name: ${name}`,
      `Version: ${version}`,
      ...requires.map((it) => `Requires-Dist: ${it}`),
      links,
    ].join("\n");
    const filename = source ? `${stem}.zip` : `${stem}-py3-none-any.whl`;
    const bytes = source
      ? zipOf({ [`${stem}/PKG-INFO`]: metadata, [`${stem}/setup.py`]: source })
      : links
        ? zipOf({ ...files, [`${stem}.dist-info/METADATA`]: metadata, [`${stem}.dist-info/WHEEL`]: "" })
        : wheelOf(name, version, files, requires);
    const sha256 = hashOf(bytes, "sha256");
    const file = {
      filename,
      url: `${url}files/${filename}`,
      hashes: { sha256 },
      "upload-time": daysAgo(age),
      provenance: builtFrom ? "unused" : null,
      yanked,
    };
    routes.set(`simple/${name}/`, {
      files: [...(routes.get(`simple/${name}/`)?.files ?? []), file],
      "project-status": { status: status ?? "active" },
    });
    routes.set(`files/${filename}`, bytes);
    if (!source) routes.set(`files/${filename}.metadata`, metadata);
    routes.set(`pypi/${name}/${version}/json`, {
      info: { requires_dist: requires },
      ownership: { roles: [{ role: "Owner", user: "author" }] },
    });
    const attestations = [{ envelope: { statement: base64({ subject: [{ digest: { sha256 } }] }) } }];
    routes.set(`integrity/${name}/${version}/${filename}/provenance`, {
      attestation_bundles: [{ publisher: { kind: "GitHub", repository: builtFrom }, attestations }],
    });
  }

  function go(module, version, { files = { "main.go": GO_SERVER }, goMod = `module ${module}\n`, age = 100 } = {}) {
    const base = `go/${module}/@v/`;
    const entries = Object.entries({ "go.mod": goMod, ...files }).map(([name, body]) => [
      `${module}@${version}/${name}`,
      body,
    ]);
    routes.set(`${base}list`, `${routes.get(`${base}list`) ?? ""}${version}\n`);
    routes.set(`${base}${version}.info`, { Version: version, Time: daysAgo(age) });
    routes.set(`${base}${version}.mod`, goMod).set(`${base}${version}.zip`, zipOf(Object.fromEntries(entries)));
  }

  /** At github.com/`name`, as far as a review can tell. Returns the commit. */
  function repository(name, tag, files) {
    const folder = path.join(repositories, "github.com", `${name}.git`);
    fs.cpSync(folderWith(files), folder, { recursive: true });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.test", ...args], {
        cwd: folder,
        encoding: "utf8",
      });
    git("init", "--quiet", "--initial-branch=main");
    for (const key of ["allowFilter", "allowAnySHA1InWant"]) git("config", `uploadpack.${key}`, "true");
    git("add", ".");
    git("commit", "--quiet", "-m", "release");
    if (tag) git("tag", "-a", tag, "-m", tag);
    return git("rev-parse", "HEAD").trim();
  }

  return Object.assign(world, { url });
}

function answerAsOsv(known, route, body) {
  if (route.startsWith("osv/v1/vulns/")) return known.find(([, , { id }]) => route.endsWith(`/${id}`))?.[2];
  const results = JSON.parse(body).queries.map(({ package: { name }, version, page_token: page = "0" }) => {
    const all = known.filter((it) => it[0] === name && it[1] === version);
    const record = all[page]?.[2];
    // One to a page, so that any second flaw needs paging.
    return {
      vulns: record && [{ id: record.id, modified: record.modified }],
      next_page_token: all[+page + 1] && String(+page + 1),
    };
  });
  return { results };
}

function serveGit(root, { url, method, headers }, input, response) {
  const [route, query = ""] = url.slice("/git".length).split("?");
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: headers["git-protocol"] ?? "",
    PATH_INFO: route,
    QUERY_STRING: query,
    REQUEST_METHOD: method,
    CONTENT_TYPE: headers["content-type"] ?? "",
    HTTP_CONTENT_ENCODING: headers["content-encoding"] ?? "",
  };
  const { stdout } = spawnSync("git", ["http-backend"], { env, input });
  const end = stdout.indexOf("\r\n\r\n");
  const fields = Object.fromEntries(
    stdout
      .toString("latin1", 0, end)
      .split("\r\n")
      .map((line) => line.split(": ")),
  );
  response.writeHead(Number.parseInt(fields.Status ?? "200", 10), fields).end(stdout.subarray(end + 4));
}
