// An encoder's last layer tells what a sentence is about. Its middle layers tell far better what the sentence asks
// for, but an exported model does not give them out.

const LAYER_OUTPUT = /\/(?:\w{1,30}\/){0,3}layer\.(\d{1,2})\/output\/LayerNorm\/(?:Add_1|LayerNormalization)_output_0/g;

/** Field numbers in onnx.proto. */
const MODEL_GRAPH = 7;
const GRAPH_OUTPUT = 12;
const VALUE_NAME = 1;

function field(number: number, content: Buffer): Buffer {
  const head = [(number << 3) | 2];
  let length = content.length;
  for (; length > 127; length >>>= 7) head.push((length & 127) | 128);
  return Buffer.concat([Buffer.from([...head, length]), content]);
}

const CHUNK = 1 << 24;
const LONGEST_NAME = 200;

/** The names of the two middle layers' results. None where the model names its layers in another way than BERT. */
export function middleLayers(weights: Buffer): string[] {
  const layers = new Map<number, string>();
  for (let start = 0; start < weights.length; start += CHUNK) {
    const text = weights.toString("latin1", start, start + CHUNK + LONGEST_NAME);
    for (const [name, index] of text.matchAll(LAYER_OUTPUT))
      if (name.length > (layers.get(Number(index))?.length ?? 0)) layers.set(Number(index), name);
  }
  const middle = Math.ceil(layers.size / 2);
  return [middle - 1, middle].flatMap((index) => layers.get(index) ?? []);
}

/** Protobuf merges a message that follows another, so the model itself need not be parsed. */
export function withOutputs(weights: Buffer, names: string[]): Buffer {
  const outputs = names.map((name) => field(GRAPH_OUTPUT, field(VALUE_NAME, Buffer.from(name))));
  return Buffer.concat([weights, field(MODEL_GRAPH, Buffer.concat(outputs))]);
}
