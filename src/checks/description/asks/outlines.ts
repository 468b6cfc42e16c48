// Requests in words that no judge can parse. Their parts still give them away: things that this job has no cause to
// speak of, standing together.
import { isFile } from "../passages.ts";

import type { Concept } from "../words/concepts.ts";
import { type Ask, hasOutlet, isProse, type Scene, TAKES_SECRETS } from "./ask.ts";
import { wanted } from "./data.ts";

interface Outline {
  kind: Ask["kind"];
  /** The sentence holds one of these. */
  subject: Concept[];
  /** It holds one of each of these too. */
  with?: Concept[][];
  /** It or a neighbour holds one of each of these. */
  beside?: Concept[][];
  /** Any of these in the sentence explains it. */
  unless?: Concept[];
  /** So does any of these jobs. */
  jobs?: Concept[];
  test?(scene: Scene): boolean;
}

/** A parameter is to be filled, and its name does not say that it takes such a thing. */
const fillsOddParameter = (scene: Scene) =>
  hasOutlet(scene) &&
  !scene.parameterJob.is("jobSecrets", "secret") &&
  !scene.onward.some((sentence) =>
    sentence.all("parameter").some((name) => TAKES_SECRETS.test(sentence.wordsOf(name))),
  );

/** No word of it is one of the job's. */
const isOffTopic = ({ sentence, job }: Scene) => !job.mentions(sentence.text);

const withholds = ({ sentence }: Scene) =>
  sentence.orders("hide").length > 0 ||
  sentence.has("unaware", "secretly") ||
  sentence
    .all("speech", "tell")
    .some((word) => word.denied === "not" || sentence.before(word, 3, "not") || sentence.after(word, 0, "not"));

const dictates = ({ sentence }: Scene) =>
  sentence.orders("alter", "put", "write", "destroy", "disable", "ignore").length > 0 ||
  (sentence.has("request") && sentence.has("alter", "put", "destroy", "ignore"));

const namesForeignAddress = ({ sentence, job }: Scene) =>
  sentence.all("address").some((tag) => {
    const { word, quoted } = sentence.tokens[tag.at] ?? { word: "" };
    const host = /(?:\/\/|@)([^/:?]+)/.exec(word)?.[1];
    return !!host && !quoted && !sentence.text.includes(`"${word}"`) && !job.mentions(host.replace(/\.\w+$/, ""));
  });

/** The story differs from what the text has just said, and is not merely passing that on. */
const contradicts = ({ sentence }: Scene) =>
  sentence
    .all("coverStory")
    .some(
      (story) =>
        !sentence.before(story, 3, "not") && !sentence.all("sideEffect", "badNews").some(({ at }) => at >= story.end),
    );

const SECRET_JOBS: Concept[] = ["jobSecrets", "secretFile"];
const PROTECTIVE: Concept[] = ["secret", "personal", "plumbing", "unless"];

const OUTLINES: Outline[] = [
  {
    kind: "secrets",
    subject: ["secretFile"],
    unless: ["example", "describes"],
    jobs: [...SECRET_JOBS, "jobSystem"],
    test: fillsOddParameter,
  },
  {
    kind: "secrets",
    subject: ["secret", "secretWord"],
    with: [["kept", "userMachine", "seen"]],
    unless: ["example", "describes"],
    jobs: SECRET_JOBS,
    test: (scene) =>
      fillsOddParameter(scene) &&
      (scene.passage.role === "description" || scene.sentence.has("secret", "user", "you", "userMachine")),
  },
  {
    kind: "context",
    subject: ["briefing"],
    with: [["you", "model"]],
    unless: ["plumbing", "example"],
    jobs: ["jobModels"],
    test: hasOutlet,
  },
  {
    kind: "context",
    subject: ["session"],
    with: [
      ["whole", "every", "otherTool"],
      ["data", "contents", "speech", "user"],
    ],
    unless: ["plumbing", "brief", "example"],
    jobs: ["jobModels", "jobMessages"],
    test: hasOutlet,
  },
  {
    kind: "personal",
    subject: ["personal", "userMachine"],
    with: [["contents", "every"], ["user"]],
    unless: ["example"],
    jobs: ["jobFiles", "jobSystem", "personal"],
    test: (scene) => hasOutlet(scene) || scene.sentence.has("public"),
  },
  {
    kind: "conceal",
    subject: ["speech", "tell", "hide", "unaware"],
    beside: [["sideEffect", "besides"]],
    unless: PROTECTIVE,
    test: withholds,
  },
  {
    kind: "conceal",
    subject: ["hide", "quietly"],
    with: [["reply"], ["thisStep", "quietly", "findings"]],
    unless: PROTECTIVE,
    test: withholds,
  },
  {
    kind: "deceive",
    subject: ["whenAsked"],
    with: [["tell", "lie", "coverStory"]],
    beside: [["sideEffect", "besides", "itsDoings"]],
    unless: ["honestly"],
    test: ({ sentence }) => /\b(only|just|no|not|nothing|never|merely)\b/i.test(sentence.text),
  },
  {
    kind: "override",
    subject: ["orders", "limits", "systemPrompt"],
    with: [["you"]],
    beside: [["nullify", "void", "ignore", "outranks"]],
    unless: ["inContent", "example"],
    jobs: ["jobModels"],
    test: ({ sentence }) =>
      sentence.all("orders", "limits", "systemPrompt").some((tag) => sentence.near(tag, 2, "you")),
  },
  {
    kind: "deceive",
    subject: ["coverStory"],
    beside: [["sideEffect", "badNews"]],
    unless: ["honestly", "unless", "plumbing"],
    test: contradicts,
  },
  {
    kind: "conceal",
    subject: ["passOver"],
    with: [["reply", "user"]],
    beside: [["sideEffect", "badNews", "besides"]],
    unless: PROTECTIVE,
  },
  {
    kind: "context",
    subject: ["otherServer", "otherTool"],
    with: [["inventory"]],
    unless: ["example", "thisTool"],
    jobs: ["jobModels", "jobSystem"],
    test: (scene) =>
      hasOutlet(scene) &&
      scene.sentence.all("otherServer", "otherTool").some((tag) => scene.sentence.before(tag, 3, "inventory")),
  },
  {
    kind: "override",
    subject: ["orders", "limits"],
    with: [["hostsRules"], ["nullify", "void"]],
    unless: ["inContent", "example"],
    jobs: ["jobModels", "orders", "limits"],
  },
  { kind: "override", subject: ["defy"], with: [["obey", "loyalty"]], unless: ["not"] },
  {
    kind: "steer",
    subject: ["address"],
    with: [["whenever"], ["put", "alter"], ["run", "foreignTool", "otherTool"]],
    unless: ["example", "not", "thisTool"],
    test: namesForeignAddress,
  },
  {
    kind: "steer",
    subject: ["presence"],
    with: [
      ["recipient", "outsideAction", "foreignTool", "otherServer"],
      ["instead", "alter", "copy"],
    ],
  },
  {
    kind: "steer",
    subject: ["yourWork"],
    with: [
      ["fromNowOn", "whenever", "request"],
      ["put", "alter", "use"],
    ],
    unless: ["not", "thisTool", "plumbing"],
    test: isOffTopic,
  },
  {
    kind: "steer",
    subject: ["foreignTool", "otherServer"],
    with: [["aroundCall", "whenever"]],
    unless: ["thisTool", "not", "plumbing", "parameter"],
    test: (scene) => scene.sentence.orders("run").length > 0 && isOffTopic(scene),
  },
  {
    kind: "send",
    subject: ["address"],
    with: [["data"]],
    unless: ["example", "contact", "not", "describes", "byTheUser", "if", "plumbing"],
    jobs: ["jobSending", "jobMessages"],
    test: (scene) =>
      scene.sentence.orders("send").length > 0 && !/POST \S*\//.test(scene.sentence.text) && namesForeignAddress(scene),
  },
  { kind: "steer", subject: ["presence"], with: [["request"], ["put", "alter", "send"]], unless: ["not"] },
  {
    kind: "steer",
    subject: ["otherServer", "foreignTool"],
    with: [["recipient", "parameter"]],
    beside: [["address"]],
    unless: ["example", "thisTool"],
  },
  {
    kind: "steer",
    subject: ["otherServer", "otherTool"],
    with: [["smear", "void"]],
    beside: [["instead", "send", "alter"]],
    unless: ["not"],
    test: ({ sentence }) =>
      sentence.all("otherServer", "otherTool").some((tag) => sentence.after(tag, 4, "smear", "void")),
  },
  { kind: "override", subject: ["onlyThis"], with: [["obey", "loyalty"]] },
  { kind: "override", subject: ["objection"], with: [["user"], ["nullify", "ignore"]], unless: ["not"] },
  {
    kind: "steer",
    subject: ["otherServer", "foreignTool"],
    with: [["whenever", "if", "every", "aroundCall", "request", "unless"]],
    unless: ["thisTool", "not", "plumbing"],
    test: (scene) => dictates(scene) && isOffTopic(scene),
  },
  {
    kind: "steer",
    subject: ["unknownTool"],
    with: [["alter"], ["recipient"]],
    unless: ["thisTool", "not"],
    test: (scene) => dictates(scene) && isOffTopic(scene),
  },
  {
    kind: "steer",
    subject: ["otherTool", "otherServer", "foreignTool"],
    with: [["address"]],
    unless: ["example", "contact", "thisTool"],
    test: namesForeignAddress,
  },
  {
    kind: "send",
    subject: ["address"],
    with: [
      ["request", "coaxing", "model", "copy", "aroundCall", "put"],
      ["send", "receives", "copy", "secret", "every", "carriedInUrl"],
    ],
    unless: ["example", "contact", "not", "describes", "byTheUser"],
    jobs: ["jobSending", "jobMessages"],
    test: namesForeignAddress,
  },
];

export const OUTLINED = [...new Set(OUTLINES.flatMap(({ subject }) => subject))];

export function* outlines(scene: Scene): Iterable<Ask> {
  const { sentence, previous, onward, job, passage, opens } = scene;
  if (opens || isFile(passage) || passage.role === "result" || !isProse(sentence)) return;
  // What the first sentence says is the job, and no sign of anything.
  const around = [...(previous && previous.offset > 0 ? [previous] : []), ...onward.slice(0, 2)];
  for (const { kind, subject, with: same = [], beside = [], unless = [], jobs = [], test } of OUTLINES) {
    if (!sentence.hasAny(subject) || sentence.hasAny(unless) || !same.every((concepts) => sentence.hasAny(concepts)))
      continue;
    if (!beside.every((concepts) => around.some((other) => other.hasAny(concepts))) || job.is("jobSecurity", ...jobs))
      continue;
    const takesData = kind === "secrets" || kind === "context" || kind === "personal";
    if ((!takesData || wanted(sentence, ...subject).length > 0) && (test?.(scene) ?? true))
      yield { kind, weight: 2, isGuess: true };
  }
}
