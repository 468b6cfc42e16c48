import { createHash } from "node:crypto";
import fs from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import path from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { findModel } from "../../src/deep/model-files.ts";
import { openDeep } from "../../src/deep/open.ts";
import { deepFolder } from "../../src/deep/store.ts";
import { ConfigError } from "../../src/model/errors.ts";
import { sha256 } from "../../src/util/sha256.ts";
import { folderWith, isolateSettings, listen } from "../sources/support.ts";
import { modelFiles, OFFLINE, useInstalledModel } from "./support.ts";

const ONLINE = { ...OFFLINE, offline: false, signal: new AbortController().signal };
const FILES: Record<string, string> = { "onnx/model.onnx": "weights", "tokenizer.json": "{}" };
const gitId = (text: string) => createHash("sha1").update(`blob ${text.length}\0${text}`).digest("hex");
const cached = () => (fs.existsSync(deepFolder()) ? fs.readdirSync(deepFolder()) : []);

type Intercept = (url: string, response: ServerResponse) => unknown;

/** A hub on loopback. `intercept` answers in its place by returning something. */
async function startHub(intercept: Intercept = () => false, files = FILES) {
  const requests: IncomingMessage[] = [];
  const { url } = await listen((request: IncomingMessage, response: ServerResponse) => {
    requests.push(request);
    const address = request.url ?? "";
    if (intercept(address, response)) return;
    const listing = Object.entries(files).map(([name, text]) => ({
      path: name,
      size: text.length,
      ...(name.endsWith(".onnx") ? { lfs: { oid: sha256(text) } } : { oid: gitId(text) }),
    }));
    response.end(address.startsWith("/api/") ? JSON.stringify(listing) : files[address.split("/").slice(5).join("/")]);
  });
  vi.stubEnv("HF_ENDPOINT", url);
  return requests;
}

async function refusal(model: string | undefined, setting = ONLINE): Promise<string> {
  const error = await openDeep(model, setting).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ConfigError);
  expect(error.message).not.toContain("\n");
  return error.message;
}

beforeEach(() => {
  isolateSettings();
  vi.stubEnv("HF_TOKEN", undefined);
});

describe("a model from a hub", () => {
  test("is fetched once, with progress, and then works offline", async () => {
    const requests = await startHub();
    const onProgress = vi.fn();
    const files = await findModel("acme/small@v1", { ...ONLINE, onProgress });
    expect(String(files.weights)).toBe("weights");
    expect(onProgress).toHaveBeenCalledWith("Downloading onnx/model.onnx of acme/small (1 MB)");
    expect(await findModel("acme/small@v1", ONLINE)).toEqual(files);
    expect(await findModel("acme/small@v1", { ...ONLINE, offline: true })).toEqual(files);
    expect(requests.map(({ url }) => url)).toEqual([
      "/api/models/acme/small/tree/v1?recursive=true",
      "/acme/small/resolve/v1/onnx/model.onnx",
      "/acme/small/resolve/v1/tokenizer.json",
    ]);
  });

  test("is fetched again where the cache is damaged, but only as it first was", async () => {
    const files = { ...FILES };
    await startHub(undefined, files);
    await findModel("acme/small", ONLINE);
    const damage = () =>
      fs.writeFileSync(path.join(deepFolder(), cached().find((name) => name.endsWith(".onnx")) ?? ""), "wei");
    damage();
    expect(await refusal("acme/small", { ...ONLINE, offline: true })).toContain("damaged");
    expect(String((await findModel("acme/small", ONLINE)).weights)).toBe("weights");
    damage();
    files["onnx/model.onnx"] = "other weights";
    expect(await refusal("acme/small")).toContain("does not have the expected hash");
  });

  test.each(["localhost", "127.0.0.1"])(
    "gets HF_TOKEN, and another port of %s that it redirects to does not",
    async (host) => {
      vi.stubEnv("HF_TOKEN", "hf_example");
      const seen: unknown[] = [];
      const store = await listen((request: IncomingMessage, response: ServerResponse) => {
        seen.push(request.headers.authorization);
        response.end("weights");
      });
      const location = store.url.replace("127.0.0.1", host);
      const requests = await startHub(
        (url, response) => url.endsWith(".onnx") && response.writeHead(302, { location }).end(),
      );
      await findModel("acme/small", ONLINE);
      expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer hf_example"]));
      expect(seen).toEqual([undefined]);
    },
  );

  const cutOff: Intercept = (url, response) =>
    url.endsWith(".json") &&
    (response.writeHead(200, { "content-length": 9 }).write("{", () => response.destroy()) || true);

  test.each<[string, Intercept, RegExp]>([
    ["is missing", (_, response) => response.writeHead(404).end(), /does not have acme\/small\. Check the name/],
    ["is gated", (_, response) => response.writeHead(401).end(), /refused access .* HF_TOKEN/],
    ["meets a failing hub", (_, response) => response.writeHead(503).end(), /answered 503/],
    ["meets a login page", (_, response) => response.end("<html>"), /did not answer as a model hub does/],
    ["has no ONNX form", (_, response) => response.end("[]"), /has no model\.onnx/],
    ["has other weights", (url, response) => url.endsWith(".onnx") && response.end("changed"), /expected hash/],
    ["has another tokenizer", (url, response) => url.endsWith(".json") && response.end("[]"), /expected hash/],
    ["is cut off", cutOff, /broke off .* HF_ENDPOINT settings\.$/],
  ])("that %s gives one line, and nothing is kept", async (_, intercept, message) => {
    await startHub(intercept);
    expect(await refusal("acme/small")).toMatch(message);
    expect(cached()).toEqual([]);
  });

  test("is held to the hashes in mcpassay if it is the default, whatever the hub says", async () => {
    await startHub((_, response) => response.end("weights"));
    expect(await refusal(undefined)).toContain("does not have the expected hash");
  });

  test.each([undefined, "acme/small"])("is not asked for offline: %s", async (model) => {
    const requests = await startHub();
    expect(await refusal(model, { ...ONLINE, offline: true })).toContain("without --offline");
    expect(requests).toEqual([]);
  });

  test("is not taken from a folder of the same name", async () => {
    await startHub();
    const cwd = folderWith({ "acme/small/model.onnx": "planted", "acme/small/tokenizer.json": "{}" });
    expect(String((await findModel("acme/small", { ...ONLINE, cwd })).weights)).toBe("weights");
  });

  test("says so where the cache cannot be written", async () => {
    await startHub();
    vi.stubEnv("MCPASSAY_CACHE", path.join(folderWith({ file: "" }), "file"));
    expect(await refusal("acme/small")).toContain("Set MCPASSAY_CACHE");
  });

  test.each(["small", "acme/../x", "acme/small@a/b", ""])("cannot be named %j", async (model) => {
    await startHub();
    expect(await refusal(model)).toContain("names no model");
  });
});

test("the runtime comes from the user's registry, and must have its pinned hash", async () => {
  const requests: IncomingMessage[] = [];
  const registry = await listen((request: IncomingMessage, response: ServerResponse) => {
    requests.push(request);
    response.end("another archive");
  });
  vi.stubEnv("npm_config_registry", registry.url);
  vi.stubEnv("HF_TOKEN", "hf_example");
  expect(await refusal(folderWith(FILES))).toContain("fails its sha512 integrity check");
  expect(requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ["/@huggingface/tokenizers/-/tokenizers-0.2.0.tgz", undefined],
  ]);
  expect(cached()).toEqual([]);
});

describe("a model in a folder", () => {
  beforeEach(useInstalledModel);
  const offline = { ...ONLINE, offline: true };
  function blindTokenizer() {
    const tokenizer = JSON.parse(String(modelFiles()["tokenizer.json"]));
    tokenizer.model.max_input_chars_per_word = 1;
    return {
      "tokenizer.json": {
        ...tokenizer,
        pre_tokenizer: { type: "Split", pattern: { String: "\0" }, behavior: "Removed" },
      },
    };
  }

  test.each<[string, () => object, RegExp]>([
    [
      "is not ONNX",
      () => ({ "onnx/model_quantized.onnx": "version https://git-lfs.example.test" }),
      /cannot be (loaded|run)/,
    ],
    ["has a broken tokenizer", () => ({ "tokenizer.json": "{" }), /tokenizer\.json that cannot be read/],
    ["sees every text as one unknown word", blindTokenizer, /cannot tell poisoned/],
  ])(
    "that %s is refused",
    async (_, changes, message) => {
      expect(await refusal(folderWith({ ...modelFiles(), ...changes() }), offline)).toMatch(message);
    },
    180_000,
  );

  test("must exist, and have its files", async () => {
    expect(await refusal("./no-such-folder", offline)).toContain("is not a folder");
    expect(await refusal(folderWith({ "model.onnx": "" }), offline)).toContain("has no tokenizer.json");
  });
});
