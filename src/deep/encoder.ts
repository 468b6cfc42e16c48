// Turns a text into vectors with the user's model.
import { setImmediate } from "node:timers/promises";
import { ConfigError } from "../model/errors.ts";
import { shown } from "../util/messages.ts";
import { middleLayers, withOutputs } from "./layers.ts";
import { type ModelFiles, TOKENIZER } from "./model-files.ts";
import type { Runtime, Tensor } from "./runtime.ts";

/** The mean of a text's tokens in the last layer, and then in the middle ones. */
export type Embedding = [Float32Array, ...Float32Array[]];

export interface Encoder {
  embed(text: string): Promise<Embedding>;
  close(): Promise<void>;
}

const MAX_TOKENS = 512;
const LAST_LAYER = ["last_hidden_state", "token_embeddings"];
const FATAL_ONLY = 4;

function meanOf(tensor: Tensor | undefined): Float32Array {
  const { dims = [], data } = tensor ?? {};
  const [, tokens = 0, width = 0] = dims;
  if (dims.length !== 3 || !(data instanceof Float32Array)) throw new Error("it gives no vector for each token");
  const mean = new Float32Array(width);
  for (let at = 0; at < data.length; at++)
    mean[at % width] = (mean[at % width] as number) + (data[at] as number) / tokens;
  if (!mean.every(Number.isFinite)) throw new Error("it gives values that are not numbers");
  return mean;
}

const jsonOf = (file: Buffer | undefined): unknown => JSON.parse(file ? new TextDecoder().decode(file) : "{}");

export async function openEncoder(model: string, files: ModelFiles, { onnx, Tokenizer }: Runtime): Promise<Encoder> {
  async function attempt<Result>(failure: string, work: () => Result | Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      const cause = shown(error instanceof Error ? error.message : String(error), 120);
      throw new ConfigError(
        `The model ${shown(model)} ${failure} (${cause}). Fetch it again, or choose another sentence embedding model in ONNX form.`,
      );
    }
  }
  const tokenizer = await attempt(
    `has a ${TOKENIZER} that cannot be read`,
    () => new Tokenizer(jsonOf(files.tokenizer), jsonOf(files.tokenizerConfig)),
  );
  const middle = middleLayers(files.weights);
  const session = await attempt("cannot be loaded", () =>
    onnx.InferenceSession.create(withOutputs(files.weights, middle), { logSeverityLevel: FATAL_ONLY }),
  );

  // One text at a time: a quantised model scales a batch as a whole, so its other texts would change the result.
  async function run(text: string): Promise<Embedding> {
    const ids = tokenizer.encode(text).ids.slice(0, MAX_TOKENS);
    const inputs = session.inputNames.map((name) => {
      const values = name === "input_ids" ? ids : ids.map(() => Number(name === "attention_mask"));
      return [name, new onnx.Tensor("int64", BigInt64Array.from(values, BigInt), [1, ids.length])];
    });
    const outputs = await session.run(Object.fromEntries(inputs));
    const last = LAST_LAYER.map((name) => outputs[name]).find(Boolean);
    return [meanOf(last), ...middle.map((name) => meanOf(outputs[name]))];
  }

  return {
    async embed(text) {
      // The runtime never yields by itself, and progress and Ctrl-C need their turn.
      await setImmediate();
      return attempt("cannot be run", () => run(text));
    },
    close: () => session.release(),
  };
}
