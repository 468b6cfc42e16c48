import { createHash } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { Header, Pax } from "tar";
import { onTestFinished, vi } from "vitest";
import { NpmClient } from "../../src/sources/npm/client.ts";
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

/** An empty cache and none of the developer's npm settings. */
export function isolateSettings() {
  const home = folderWith();
  for (const name of Object.keys(process.env)) if (/^npm_config_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("MCPASSAY_CACHE", path.join(home, "cache"));
  vi.stubEnv("npm_config_userconfig", path.join(home, ".npmrc"));
  vi.stubEnv("npm_config_globalconfig", path.join(home, "global-npmrc"));
  onTestFinished(() => vi.unstubAllEnvs());
  return home;
}

export async function open(target, { cwd = os.tmpdir(), offline = false } = {}) {
  const onProgress = () => {};
  const npm = new NpmClient({ offline, onProgress });
  return openTarget(target, { cwd, npm, onProgress });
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

  function publish(name, version, { files = {}, manifest = {}, tag = "latest", dist = {}, archive, deprecated } = {}) {
    const bytes = archive ?? packed({ "package.json": { name, version, ...manifest }, "index.js": version, ...files });
    const file = `${name}/-/${version}.tgz`;
    const integrity = `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
    const document = documents.get(name) ?? { name, "dist-tags": {}, versions: {} };
    document["dist-tags"][tag] = version;
    document.versions[version] = { deprecated, dist: { tarball: server.url + file, integrity, ...dist } };
    documents.set(name, document).set(file, bytes);
  }

  if (asDefault) vi.stubEnv("npm_config_registry", server.url);
  return Object.assign(registry, server);
}
