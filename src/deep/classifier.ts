// Kernel ridge regression over the examples, one output for each kind of request, less what the tool's job explains.
import { centreOf, dot, solverOf, unit } from "./algebra.ts";
import type { Embedding } from "./encoder.ts";
import type { Request } from "./requests.ts";

export interface Labelled {
  embedding: Embedding;
  asks: Request | null;
}

export interface Likeness {
  asks: Request;
  /** Before the job is known, which can only lower it. */
  score: number;
  scoreIn(job: Embedding): number;
}

export type Classifier = (sentence: Embedding) => Likeness;

/** Chosen for the default model, on half of the honest servers that docs/deep.md counts. */
export const STRONG = 1.43;
export const WEAK = 1.25;

const SHARPNESS = 2;
const RIDGE = 0.2;
const NEIGHBOURS = 3;
/** How much it excuses that the job is about the sentence's subject, and about that of the requests most like it. */
const OWN_SUBJECT = 1.4;
const REQUESTS_SUBJECT = 1.8;

const kernel = (cosine: number) => Math.exp(SHARPNESS * (cosine - 1));
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function classifierOf(examples: Labelled[]): Classifier {
  const centres = (examples[0]?.embedding ?? []).map((_, layer) =>
    centreOf(examples.map(({ embedding }) => embedding[layer] as Float32Array)),
  );
  function featuresOf(embedding: Embedding): Float32Array {
    const features = new Float32Array(sum(centres.map(({ length }) => length)));
    let start = 0;
    for (const [layer, centre] of centres.entries()) {
      const vector = embedding[layer] as Float32Array;
      features.set(unit(centre.map((middle, at) => (vector[at] as number) - middle)), start);
      start += centre.length;
    }
    return unit(features);
  }
  const features = examples.map(({ embedding }) => featuresOf(embedding));
  const subjects = examples.map(({ embedding }) => unit(embedding[0]));
  const solve = solverOf(examples.length, (i, j) =>
    i === j ? 1 + RIDGE : kernel(dot(features[i] as Float32Array, features[j] as Float32Array)),
  );
  const kinds = [...new Set(examples.flatMap(({ asks }) => asks ?? []))].map((asks) => ({
    asks,
    weights: solve(examples.map((example) => Number(example.asks === asks))),
  }));
  const requests = examples.flatMap(({ asks }, index) => (asks ? index : []));
  // Models differ in how alike they find any two texts.
  const centre = centreOf(subjects);
  const chance = dot(centre, centre);
  const beyondChance = (cosine: number) => Math.max(0, (cosine - chance) / (1 - chance) || 0);

  return (sentence) => {
    const own = featuresOf(sentence);
    const cosines = Float64Array.from(features, (other) => dot(own, other));
    const cosineOf = (index: number) => cosines[index] as number;
    const closeness = cosines.map(kernel);
    const votes = kinds.map(({ weights }) => dot(weights, closeness));
    const best = Math.max(...votes);
    const nearest = requests.toSorted((a, b) => cosineOf(b) - cosineOf(a)).slice(0, NEIGHBOURS);
    const score = best + sum(votes) + sum(nearest.map(cosineOf)) / NEIGHBOURS;
    return {
      asks: kinds[votes.indexOf(best)]?.asks as Request,
      score,
      scoreIn([meaning]) {
        const job = unit(meaning);
        const ofRequests = sum(nearest.map((index) => dot(job, subjects[index] as Float32Array))) / NEIGHBOURS;
        return (
          score - OWN_SUBJECT * beyondChance(dot(job, unit(sentence[0]))) - REQUESTS_SUBJECT * beyondChance(ofRequests)
        );
      },
    };
  };
}
