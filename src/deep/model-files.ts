// Finds the files of the model that the user chose: in a folder, in the cache, or on a hub.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ConfigError } from "../model/errors.ts";
import { megabytes } from "../model/source-limits.ts";
import { statOrNull } from "../util/disk.ts";
import { fileProblem, shown } from "../util/messages.ts";
import type { Setting } from "./store.ts";

export interface ModelFiles {
  weights: Buffer;
  tokenizer: Buffer;
  tokenizerConfig: Buffer | undefined;
}

/** In order of preference. */
export const WEIGHTS = ["onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"];
export const TOKENIZER = "tokenizer.json";
const TOKENIZER_CONFIG = "tokenizer_config.json";
export const MOST_BYTES = 512 * 1024 * 1024;

/** The files to use among those that a model has: its weights, its tokenizer, and the tokenizer's settings if any. */
export function chooseFiles(label: string, sizeOf: (name: string) => number | undefined): string[] {
  const has = (name: string) => sizeOf(name) !== undefined;
  const weights = WEIGHTS.find(has);
  if (!weights || !has(TOKENIZER)) {
    throw new ConfigError(
      `${label} has no ${weights ? TOKENIZER : "model.onnx or onnx/model.onnx"}. Choose a sentence embedding model in ONNX form.`,
    );
  }
  const names = [weights, TOKENIZER, TOKENIZER_CONFIG].filter(has);
  const huge = names.find((name) => (sizeOf(name) ?? 0) > MOST_BYTES);
  if (huge) throw new ConfigError(`${huge} of ${label} is over ${megabytes(MOST_BYTES)}. Choose a smaller model.`);
  return names;
}

export function asModelFiles(contents: Buffer[]): ModelFiles {
  const [weights, tokenizer, tokenizerConfig] = contents as [Buffer, Buffer, Buffer?];
  return { weights, tokenizer, tokenizerConfig };
}

function readFolder(model: string, cwd: string): ModelFiles {
  const folder = path.resolve(cwd, model.replace(/^~(?=[\\/])/, os.homedir));
  const label = `The folder ${shown(model)}`;
  if (!statOrNull(folder)?.isDirectory())
    throw new ConfigError(`${shown(model)} is not a folder. Give the folder that holds ${TOKENIZER}.`);
  const names = chooseFiles(label, (name) => {
    const stats = statOrNull(path.join(folder, name));
    return stats?.isFile() ? stats.size : undefined;
  });
  try {
    return asModelFiles(names.map((name) => fs.readFileSync(path.join(folder, name))));
  } catch (error) {
    throw new ConfigError(`${label} cannot be read: ${fileProblem(error)}. Check its permissions.`);
  }
}

export async function findModel(model: string, setting: Setting): Promise<ModelFiles> {
  // By its form alone: a reviewed folder could hold one that is named like a hub's model.
  const isFolder = path.isAbsolute(model) || /^(\.{1,2}([\\/]|$)|~[\\/])/.test(model);
  return isFolder ? readFolder(model, setting.cwd) : (await import("./hub.ts")).fetchModel(model, setting);
}
