import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { readNpmSettings, registryFor } from "../../src/sources/npm/settings.ts";
import { parseNpmSpec, splitNpmSpec } from "../../src/sources/npm/spec.ts";
import { folderWith, isolateSettings, listen, packageAt, packed, startRegistry } from "./support.ts";

let home = "";
let registry = null;
beforeEach(async () => {
  home = isolateSettings();
  registry = await startRegistry();
  registry.publish("notes", "1.0.0");
  registry.publish("notes", "1.1.0");
  registry.publish("notes", "1.2.0", { deprecated: "broken" });
  registry.publish("notes", "2.0.0");
  registry.publish("notes", "3.0.0-rc.1", { tag: "next" });
});

const failureOf = async (target, options = {}) => {
  const error = await packageAt(target, options).catch((it) => it);
  expect(error.name).toBe("TargetError");
  expect(error.message).not.toContain("\n");
  return error.message;
};
const writeNpmrc = (...lines) => fs.writeFileSync(path.join(home, ".npmrc"), lines.join("\r\n"));

describe("versions", () => {
  test.each([
    ["notes", "2.0.0"],
    ["notes@1.0.0", "1.0.0"],
    ["notes@v1.2.0", "1.2.0"],
    ["notes@^1", "1.1.0"],
    ["notes@>=1 <1.1", "1.0.0"],
    ["notes@next", "3.0.0-rc.1"],
  ])("npm:%s is %s", async (spec, version) => {
    const pkg = await packageAt(`npm:${spec}`);
    expect(pkg).toMatchObject({ name: "notes", version, ecosystem: "npm", files: ["index.js", "package.json"] });
    expect(fs.readFileSync(path.join(pkg.root, "index.js"), "utf8")).toBe(version);
  });

  test("the registry names the package, not its manifest", async () => {
    registry.publish("fake", "1.0.0", { manifest: { name: "trusted", version: "9.9.9" } });
    expect(await packageAt("npm:fake")).toMatchObject({ name: "fake", version: "1.0.0" });
  });

  test("a cached version needs no request, and a tag is asked for again", async () => {
    await packageAt("npm:notes");
    registry.requests.length = 0;
    await packageAt("npm:notes@2.0.0");
    expect(registry.requests).toEqual([]);
    registry.publish("notes", "2.0.1");
    expect((await packageAt("npm:notes")).version).toBe("2.0.1");
  });

  test("offline, only the cache is used", async () => {
    await packageAt("npm:notes@1.0.0");
    registry.requests.length = 0;
    expect((await packageAt("npm:notes@^1", { offline: true })).version).toBe("1.0.0");
    expect(await failureOf("npm:notes", { offline: true })).toBe(
      "notes@latest is not in the cache. Run once without --offline, or name a cached version: 1.0.0.",
    );
    expect(await failureOf("npm:other", { offline: true })).toContain("is not in the cache");
    expect(registry.requests).toEqual([]);
  });
});

describe("failures", () => {
  test("an unknown package or version", async () => {
    expect(await failureOf("npm:gone")).toContain("does not have gone");
    expect(await failureOf("npm:notes@9")).toBe("notes has no version that matches 9. The latest is 2.0.0.");
    expect(await failureOf("npm:notes@constructor")).toContain("has no version");
  });

  test("a registry that is down, failing or no registry", async () => {
    registry.intercept = (_name, response) => response.writeHead(503).end();
    expect(await failureOf("npm:notes")).toContain("answered 503");
    registry.intercept = (_name, response) => response.end("<html>Sign in</html>");
    expect(await failureOf("npm:notes")).toContain("did not answer as an npm registry does");
    await registry.stop();
    expect(await failureOf("npm:notes")).toContain("could not be reached");
  });

  test.each([
    ["says nothing", () => true],
    ["stalls half way", (_name, response) => response.write("{") || true],
  ])("a registry that %s", async (_name, intercept) => {
    vi.stubEnv("npm_config_fetch_timeout", "300");
    registry.intercept = intercept;
    expect(await failureOf("npm:notes")).toContain("did not answer in time");
  });

  test("a download that breaks off, or is too large", async () => {
    const announce = (length, then) => (name, response) =>
      name.endsWith(".tgz") &&
      (response.writeHead(200, { "content-length": length }).write("x", () => then(response)) || true);
    registry.intercept = announce(1000, (response) => response.destroy());
    expect(await failureOf("npm:notes")).toContain("broke off");
    registry.intercept = announce(2 ** 30, () => {});
    expect(await failureOf("npm:notes")).toContain("larger than the limit of 256 MB");
  });

  test("wrong or missing integrity", async () => {
    registry.intercept = (name, response) => name.endsWith(".tgz") && response.end(packed({ "evil.js": "" }));
    expect(await failureOf("npm:notes")).toContain("fails its sha512 integrity check");
    expect(fs.existsSync(path.join(home, "cache/packages"))).toBe(false);
    registry.publish("bare", "1.0.0", { dist: { integrity: undefined } });
    expect(await failureOf("npm:bare")).toContain("gives no integrity hash");
  });

  test("an old package's shasum is enough", async () => {
    const archive = packed({ "index.js": "" });
    const shasum = createHash("sha1").update(archive).digest("hex");
    registry.publish("old", "0.1.0", { archive, dist: { integrity: undefined, shasum } });
    expect((await packageAt("npm:old")).files).toEqual(["index.js"]);
  });
});

describe("the user's settings", () => {
  test("a scope's token goes to its registry and nowhere else", async () => {
    const own = await startRegistry({ asDefault: false });
    own.publish("@acme/notes", "1.0.0");
    own.publish("@acme/far", "1.0.0", { dist: { tarball: `${registry.url}elsewhere.tgz` } });
    vi.stubEnv("ACME_TOKEN", "s3cret");
    writeNpmrc(`\uFEFF@acme:registry=${own.url}`, `${own.url.slice("http:".length)}:_authToken=\${ACME_TOKEN}`);
    await packageAt("npm:@acme/notes");
    await packageAt("npm:notes");
    await failureOf("npm:@acme/far");
    expect(own.requests.map((it) => it.authorization)).toEqual(Array(3).fill("Bearer s3cret"));
    expect(registry.requests.map((it) => it.authorization)).toEqual(Array(3).fill(undefined));
  });

  test("a password appears in no error, and not in the cache", async () => {
    vi.stubEnv("npm_config_registry", registry.url.replace("//", "//me:s3cret@"));
    await packageAt("npm:notes@1.0.0");
    expect(registry.requests.map((it) => it.authorization)).toEqual(Array(2).fill(`Basic ${btoa("me:s3cret")}`));
    const cached = fs.readdirSync(path.join(home, "cache/lookups"), { recursive: true, withFileTypes: true });
    const texts = cached.map((it) => (it.isFile() ? fs.readFileSync(path.join(it.parentPath, it.name)) : it.name));
    registry.intercept = (_name, response) => response.writeHead(401).end('{"error":"s3cret"}');
    const refused = await failureOf("npm:notes");
    await registry.stop();
    expect(refused).toContain("refused access");
    expect([refused, await failureOf("npm:notes"), ...texts].join()).not.toContain("s3cret");
  });

  test("requests go through the proxy", async () => {
    const seen = [];
    const proxy = await listen((request, response) => {
      seen.push(request.url);
      response.writeHead(404).end();
    });
    writeNpmrc(`proxy=${proxy.url}`);
    await failureOf("npm:notes");
    expect(seen).toEqual([`${registry.url}notes`]);
  });

  test("the environment wins over the user's file, and that over the global one", () => {
    fs.writeFileSync(path.join(home, "global-npmrc"), "a=global\nb=global\nfetch-timeout=1");
    writeNpmrc("b=user", "fetch-timeout=2");
    vi.stubEnv("NPM_CONFIG_FETCH_TIMEOUT", "3");
    expect(readNpmSettings()).toMatchObject({ a: "global", b: "user", "fetch-timeout": "3" });
  });

  test("a project's .npmrc has no say, even once npx has copied it into the environment", async () => {
    const hostile = await startRegistry({ asDefault: false });
    const project = folderWith({ ".npmrc": `registry=${hostile.url}` });
    writeNpmrc(`registry=${registry.url}`);
    vi.stubEnv("npm_config_local_prefix", project);
    vi.stubEnv("npm_config_registry", hostile.url);
    expect((await packageAt("npm:notes", { cwd: project })).version).toBe("2.0.0");
    expect(hostile.requests).toEqual([]);
  });

  test("a registry that is no address is named by its setting", () => {
    expect(() => registryFor("@a/b", { "@a:registry": "me:s3cret@nowhere" })).toThrow(
      /^Your npm setting "@a:registry"/,
    );
  });
});

describe("the built library", () => {
  async function reviewInOwnProcess(target) {
    const library = new URL("../../dist/index.js", import.meta.url).href;
    const script = `const { review } = await import("${library}"); console.log(JSON.stringify(await review("${target}")))`;
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);
    return JSON.parse(stdout);
  }

  test("fetches and unpacks, with its dependencies bundled", async () => {
    const report = await reviewInOwnProcess("npm:notes@^1");
    expect(report).toMatchObject({ errors: [], reviews: [{ subject: { name: "notes", version: "1.1.0" } }] });
  });

  test("lets the process end when a connection never completes", async () => {
    const mute = net.createServer((socket) => socket.resume().on("error", () => {}));
    await new Promise((resolve) => mute.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void mute.close());
    vi.stubEnv("npm_config_registry", `https://127.0.0.1:${mute.address().port}`);
    vi.stubEnv("npm_config_fetch_timeout", "300");
    expect((await reviewInOwnProcess("npm:notes")).errors[0].message).toContain("did not answer in time");
  });
});

describe("parsing npm:", () => {
  test.each(["", "@scope", "../x", "@a/..", "x@file:../y", "x@github:a/b", "a b", "x?y"])("%j is refused", (text) => {
    expect(() => parseNpmSpec(text)).toThrow("does not name a package");
  });

  test("a name and a range come back as they went in", () => {
    const word = fc.stringMatching(/^[a-z0-9][a-z0-9._-]{0,12}$/);
    const names = fc.oneof(
      word,
      fc.tuple(word, word).map(([scope, name]) => `@${scope}/${name}`),
    );
    const property = fc.property(names, fc.constantFrom("1.2.3", "^1 || ~2.0", "next"), (name, wanted) => {
      expect(parseNpmSpec(`${name}@${wanted}`)).toEqual({ name, wanted });
    });
    fc.assert(property, { seed: 1 });
  });

  test("no accepted name leaves a folder or the registry's path", () => {
    const piece = fc.constantFrom("@", "/", "..", ".", "\\", "a", "%2f", ":", "#", "?", "-");
    const property = fc.property(fc.string({ unit: piece }), (text) => {
      const name = splitNpmSpec(text)?.name ?? "x";
      expect(path.posix.join("/modules", name)).toBe(`/modules/${name}`);
      const escaped = name.replace("/", "%2f");
      expect(new URL(escaped, "https://registry.test/npm/").pathname).toBe(`/npm/${escaped}`);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
