// Installs and loads what runs a model. Only the files named here are unpacked, and no install script is run.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { SOURCE_LIMITS } from "../model/source-limits.ts";
import { notInstalled, type Pinned, placeOf, readPinned, type Setting, writePinned } from "./store.ts";

export interface Tensor {
  dims: readonly number[];
  data: unknown;
}

export interface Session {
  inputNames: readonly string[];
  run(inputs: Record<string, Tensor>): Promise<Record<string, Tensor>>;
  release(): Promise<void>;
}

interface Onnx {
  env: { logLevel: string; wasm: Record<string, unknown> };
  Tensor: new (type: "int64", data: BigInt64Array, dims: number[]) => Tensor;
  InferenceSession: { create(model: Uint8Array, options: object): Promise<Session> };
}

export interface Runtime {
  onnx: Onnx;
  Tokenizer: new (tokenizer: unknown, config: unknown) => { encode(text: string): { ids: number[] } };
}

interface RuntimePackage {
  name: string;
  version: string;
  /** Of its archive, as npm writes it. */
  sha512: string;
  /** By their paths in its dist folder. */
  files: Record<string, Pinned>;
}

// Named .cjs in the cache, which may lie under a package.json of type "module".
const ONNX = { name: "onnxruntime.cjs", sha256: "b8a78c408c40da65fdc8ba0846f7b2948e92a4c6d6b23cc8e4165e428ad95443" };
const GLUE = { name: "onnxruntime.mjs", sha256: "30ed0b5cd1182ede931fea448afb567d4dc705ec957af09f108a2be5f770dac3" };
const WASM = { name: "onnxruntime.wasm", sha256: "4b884c203b0fa48d057be3332c65513ff85aa3c5bddd6946acc0fab7ecda001d" };
const TOKENIZER = {
  name: "tokenizers.cjs",
  sha256: "823659581561e4845b2f5b08b86d2289614dc2a392be35ae6b49a45e284966a6",
};

export const PACKAGES: RuntimePackage[] = [
  {
    name: "@huggingface/tokenizers",
    version: "0.2.0",
    sha512: "LidMHe1FpcSYH4vcSjXooda34pC0M8m1gmDOv7SQi6Iv+ib1zX7J3sHBCC9/3FPCkn2k1b55FneVqMRxrr99pg==",
    files: { "tokenizers.min.cjs": TOKENIZER },
  },
  {
    name: "onnxruntime-web",
    version: "1.31.1",
    sha512: "5GeH+bWQ+HxM10z7erGlsWqryrwMbSvm/1tkIsKTT48g0fI19VXVVC435t4t7VsPdSQeS7NmuZPXrQ73k82URw==",
    files: { "ort.wasm.min.js": ONNX, "ort-wasm-simd-threaded.mjs": GLUE, "ort-wasm-simd-threaded.wasm": WASM },
  },
];

async function install({ name, version, sha512, files }: RuntimePackage, setting: Setting): Promise<void> {
  const label = `${name}@${version}`;
  if (setting.offline) throw notInstalled(`The runtime ${label}`);
  const [{ readNpmSettings, registryFor }, { askRegistry }, { tarArchive }, { digestOf, tamperedWith }] =
    await Promise.all([
      import("../sources/npm/settings.ts"),
      import("../sources/npm/request.ts"),
      import("../sources/archive/read-tar.ts"),
      import("../sources/archive/store.ts"),
    ]);
  const settings = readNpmSettings();
  const registry = registryFor(name, settings);
  const url = new URL(`${name}/-/${name.split("/").at(-1)}-${version}.tgz`, registry);
  setting.onProgress(`Downloading ${label}`);
  const request = { url, registry, settings, label, accept: "*/*", signal: setting.signal };
  const archive = await askRegistry({ ...request, mostBytes: SOURCE_LIMITS.archiveBytes });
  if (digestOf(archive).hex !== Buffer.from(sha512, "base64").toString("hex")) throw tamperedWith(label, "sha512");
  const wanted = new Map(Object.entries(files).map(([file, pinned]) => [`package/dist/${file}`, pinned]));
  const contents = new Map<Pinned, Buffer>();
  await tarArchive(archive, label).read(({ path }) => {
    const pinned = wanted.get(path);
    return pinned && ((content) => contents.set(pinned, content));
  });
  for (const [pinned, content] of contents) writePinned(pinned, content);
}

export async function loadRuntime(setting: Setting): Promise<Runtime> {
  for (const wanted of PACKAGES) if (!Object.values(wanted.files).every(readPinned)) await install(wanted, setting);
  const load = createRequire(placeOf(ONNX));
  const onnx: Onnx = load(placeOf(ONNX));
  onnx.env.logLevel = "fatal";
  // One thread adds up in one order, so a text always gets the same score.
  Object.assign(onnx.env.wasm, {
    numThreads: 1,
    wasmBinary: readPinned(WASM),
    wasmPaths: { mjs: pathToFileURL(placeOf(GLUE)).href },
  });
  return { onnx, Tokenizer: load(placeOf(TOKENIZER)).Tokenizer };
}
