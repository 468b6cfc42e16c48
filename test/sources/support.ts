import { createHash } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { Header, Pax } from "tar";
import { onTestFinished, vi } from "vitest";
import { mapPackage } from "../../src/review/map-package.ts";
import { openClients } from "../../src/sources/clients.ts";
import { openTarget } from "../../src/sources/open.ts";

const text = (content) => (typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));

/** A folder that lasts for one test. An object is written as JSON. */
export function folderWith(files = {}) {
  const root = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-test-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text(content));
  }
  return root;
}

/** An empty cache and none of the developer's settings. */
export function isolateSettings() {
  const home = folderWith();
  for (const name of Object.keys(process.env))
    if (/^(npm_config_|PIP_|UV_|GO[A-Z]+$|NETRC$)|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("MCPASSAY_CACHE", path.join(home, "cache"));
  vi.stubEnv("npm_config_userconfig", path.join(home, ".npmrc"));
  vi.stubEnv("npm_config_globalconfig", path.join(home, "global-npmrc"));
  for (const name of ["HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS"]) vi.stubEnv(name, home);
  vi.stubEnv("GOSUMDB", "off");
  // Otherwise `go` leaves a process behind, which writes into the home while that is being removed.
  vi.stubEnv("GO_TELEMETRY_CHILD", "2");
  onTestFinished(() => vi.unstubAllEnvs());
  return home;
}

export async function open(target, { cwd = os.tmpdir(), offline = false, ...flags } = {}) {
  const onProgress = () => {};
  const { clients, close } = openClients({ offline, onProgress, ...flags });
  return openTarget(target, { cwd, onProgress, ...clients }).finally(close);
}

export const packageAt = async (target, options = {}) => (await open(target, options)).main.package;

/** Entries are written as given, so that a test can make what no packer would. */
export function tarOf(entries) {
  const blocks = entries.flatMap(({ body = "", ...fields }) => {
    const content = Buffer.from(text(body));
    const header = new Header({ type: "File", mode: 0o644, size: content.length, ...fields });
    const longName = header.encode() ? [new Pax({ path: fields.path }).encode()] : [];
    return [...longName, header.block, content, Buffer.alloc(-content.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export const packed = (files) =>
  gzipSync(tarOf(Object.entries(files).map(([name, body]) => ({ path: `package/${name}`, body }))));

/** A value may be `[content, options]`, as fflate takes them. */
export function zipOf(files) {
  const entry = (body) => (Array.isArray(body) ? [Buffer.from(text(body[0])), body[1]] : Buffer.from(text(body)));
  const entries = Object.entries(files).map(([name, body]) => [name, entry(body)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { mtime: "2020-01-01" }));
}

export function wheelOf(name, version, files = {}, requires = []) {
  const info = `${name.replaceAll("-", "_")}-${version}.dist-info`;
  const lines = [
    "Metadata-Version: 2.1",
    `Name: ${name}`,
    `Version: ${version}`,
    ...requires.map((it) => `Requires-Dist: ${it}`),
  ];
  return zipOf({
    ...files,
    [`${info}/METADATA`]: lines.join("\n"),
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true",
    [`${info}/RECORD`]: "",
  });
}

export const contentOf = (pkg, file) => fs.readFileSync(path.join(pkg.root, file), "utf8");

/** A folder for the PATH, with shell scripts in place of programs. */
export function programs(scripts, folder = folderWith()) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, body] of Object.entries(scripts)) {
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return folder;
}

/** Maps a target with a stand-in for the engine, which asks for these dependencies. */
export async function mapWanting(target, wantedDependencies, { offline = false } = {}) {
  const { clients, close } = openClients({ offline, onProgress() {} });
  onTestFinished(close);
  const analyse = async () => ({ analysis: { servers: [], wantedDependencies }, unparseable: [] });
  const context = { ...clients, cwd: ".", analyser: { analyse }, launch: { env: {}, args: [] }, onProgress() {} };
  const mapped = await mapPackage((await openTarget(target, context)).main, context);
  return { ...mapped, mounted: mapped.source.package.dependencies };
}

export async function listen(handler) {
  const server = http.createServer(handler);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}/`, stop };
}

/** An npm registry on loopback. Set `intercept` to answer in its place, returning true. */
export async function startRegistry({ asDefault = true } = {}) {
  const documents = new Map();
  const registry = { requests: [], intercept: null, url: "", stop: null, publish };
  const server = await listen((request, response) => {
    const name = decodeURIComponent(request.url.slice(1));
    registry.requests.push({ name, authorization: request.headers.authorization });
    if (registry.intercept?.(name, response)) return;
    response.writeHead(documents.has(name) ? 200 : 404).end(text(documents.get(name) ?? {}));
  });

  function publish(name, version, { files = {}, manifest = {}, tag = "latest", dist = {}, archive, ...listed } = {}) {
    const bytes = archive ?? packed({ "package.json": { name, version, ...manifest }, "index.js": version, ...files });
    const file = `${name}/-/${version}.tgz`;
    const integrity = `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
    const document = documents.get(name) ?? { name, "dist-tags": {}, versions: {} };
    document["dist-tags"][tag] = version;
    document.versions[version] = { ...listed, dist: { tarball: server.url + file, integrity, ...dist } };
    documents.set(name, document).set(file, bytes);
  }

  if (asDefault) vi.stubEnv("npm_config_registry", server.url);
  return Object.assign(registry, server);
}
