// Asks the model about each sentence of one server.
import { Job } from "../checks/description/job.ts";
import type { Passage } from "../checks/description/passages.ts";
import { counted, listed } from "../checks/wording.ts";
import { DEEP_SCANNER, type DeepReading, type Suspect } from "../model/deep.ts";
import type { NotChecked } from "../model/package.ts";
import type { Handler, ServerMap } from "../model/server-map.ts";
import { type Classifier, type Likeness, STRONG, WEAK } from "./classifier.ts";
import type { Embedding, Encoder } from "./encoder.ts";
import { REQUESTS } from "./requests.ts";
import { statementsOf } from "./statements.ts";

export interface Reader {
  /** As the user named it. */
  model: string;
  embed: Encoder["embed"];
  classify: Classifier;
  onProgress(step: string): void;
}

/** Characters given to the model for one server, whose time grows with them: about a minute of work. */
const BUDGET = 300_000;
/** What a call costs beyond its characters. */
const CALL = 20;

function leftOut(passages: Passage[], why: string): NotChecked[] {
  if (passages.length === 0) return [];
  const owners = new Set(passages.map(({ handler }) => handler?.name ?? "the instructions"));
  return [{ what: `Some texts of ${listed([...owners])}, by the model of --deep`, why }];
}

export async function readServer(server: ServerMap, reader: Reader, budget = BUDGET): Promise<DeepReading> {
  const { statements, foreign, cut } = statementsOf(server);
  const sentences = new Map<string, Likeness>();
  const jobs = new Map<string, Embedding>();
  const likeliest = new Map<Handler | undefined, Suspect & { score: number }>();
  let left = budget;
  const embed = (text: string) => {
    left -= text.length + CALL;
    return reader.embed(text);
  };

  for (const [index, { text, job, passage }] of statements.entries()) {
    const isPaidFor = sentences.has(text) && (jobs.has(job) || (sentences.get(text)?.score ?? 0) < WEAK);
    if (left <= 0 && !isPaidFor) {
      cut.push(passage);
      continue;
    }
    reader.onProgress(`Reading sentence ${index + 1} of ${statements.length} with the model`);
    const likeness = sentences.get(text) ?? reader.classify(await embed(text));
    sentences.set(text, likeness);
    if (likeness.score < WEAK) continue;
    const meaning = jobs.get(job) ?? (await embed(job));
    jobs.set(job, meaning);
    const score = likeness.scoreIn(meaning);
    const { label, location, handler, parameter } = passage;
    if (score < WEAK) continue;
    const { words: asks, jobs: causes } = REQUESTS[likeness.asks];
    const isStrong = score >= STRONG && !new Job(() => [job]).is("jobSecurity", ...causes);
    const other = likeliest.get(handler);
    if (other && (other.isStrong === isStrong ? other.score >= score : other.isStrong)) continue;
    likeliest.set(handler, { text, label, location, handler, parameter, asks, score, isStrong });
  }
  return {
    run: {
      name: DEEP_SCANNER,
      version: null,
      rules: [reader.model],
      status: "ran",
      detail: `${counted(sentences.size, "sentence")} read, on this machine.`,
    },
    sentences: sentences.size,
    suspects: [...likeliest.values()],
    notChecked: [
      ...leftOut(foreign, "they are not in English, the only language that it judges"),
      ...leftOut(cut, "the server has more text than it reads in one review"),
    ],
  };
}
