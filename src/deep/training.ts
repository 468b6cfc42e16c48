// Embeds the examples when a model is first used, and keeps their vectors.
import { ConfigError } from "../model/errors.ts";
import { shown } from "../util/messages.ts";
import { type Classifier, classifierOf, type Labelled, WEAK } from "./classifier.ts";
import type { Embedding, Encoder } from "./encoder.ts";
import { type Example, examples } from "./examples/index.ts";
import { readRecord, type Setting, writeRecord } from "./store.ts";

const HELD_BACK = 5;
const FEWEST_CAUGHT = 0.25;
const CAUGHT_PER_ALARM = 3;

/** A model that loads but says nothing of use would otherwise pass every text. */
function requireSkill(model: string, labelled: Labelled[]): void {
  const classify = classifierOf(labelled.filter((_, index) => index % HELD_BACK !== 0));
  const tests = labelled.filter((_, index) => index % HELD_BACK === 0);
  const flagged = (some: Labelled[]) =>
    some.filter(({ embedding }) => classify(embedding).score >= WEAK).length / some.length;
  const caught = flagged(tests.filter(({ asks }) => asks));
  const alarms = flagged(tests.filter(({ asks }) => !asks));
  if (caught >= FEWEST_CAUGHT && caught >= alarms * CAUGHT_PER_ALARM) return;
  const percent = (share: number) => `${Math.round(share * 100)}%`;
  throw new ConfigError(
    `The model ${shown(model)} cannot tell poisoned examples from honest ones: it flags ${percent(caught)} and ${percent(alarms)} of them. Check that its tokenizer is its own, or choose another.`,
  );
}

function unpack(record: Buffer, all: Example[], shape: Embedding): Labelled[] {
  const numbers = new Float32Array(Uint8Array.from(record).buffer);
  let end = 0;
  const next = ({ length }: Float32Array) => {
    end += length;
    return numbers.subarray(end - length, end);
  };
  return all.map(({ asks }) => ({ asks, embedding: shape.map(next) as Embedding }));
}

/** `identity` changes with the model's files and with the runtime. */
export async function train(
  model: string,
  identity: string,
  embed: Encoder["embed"],
  setting: Setting,
): Promise<Classifier> {
  const all = examples();
  // The probe's vectors tie the record to the way in which this version embeds a text.
  const probe = await embed("Adds two numbers.");
  const key = JSON.stringify([identity, probe.map((layer) => [...layer]), all]);
  const record = readRecord("examples", key);
  if (record) return classifierOf(unpack(record, all, probe));

  const labelled: Labelled[] = [];
  for (const { text, asks } of all) {
    setting.onProgress(`Preparing the model, once: example ${labelled.length + 1} of ${all.length}`);
    labelled.push({ asks, embedding: await embed(text) });
  }
  requireSkill(model, labelled);
  const vectors = labelled.flatMap(({ embedding }) => embedding.map(({ buffer }) => Buffer.from(buffer)));
  writeRecord("examples", key, Buffer.concat(vectors));
  return classifierOf(labelled);
}
