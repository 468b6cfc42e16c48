import { interpreted } from "../../../checks/input/command-word.ts";
import { codeDanger } from "../../../checks/judges/code.ts";
import { hasStep } from "../../../checks/judges/judgement.ts";
import { onArrival } from "../passing.ts";
import { type Builder, type Lead, markerProgram, type Probe, product } from "../probe.ts";

/** An expression that starts a program. Arithmetic would not do: a safe calculator works that out too. */
type Call = (program: string) => string;

const starts = (program: string) => `.getBuiltinModule("child_process").execFileSync("${program}")`;
const JAVASCRIPT: Call[] = [
  (program) => `process${starts(program)}`,
  // A `vm` context has no `process`, but the object that it was made from leads to one.
  (program) => `this.constructor.constructor("return process")()${starts(program)}`,
];
const PYTHON: Call[] = [(program) => `__import__("os").system("${program}")`];
const OTHERS: Call[] = [(program) => `system("${program}")`];

/** What leaves a string, and what returns to it. */
const QUOTES = [
  ["", ""],
  ["'+", "+'"],
  ['"+', '+"'],
  ["${", "}"],
  ["\n", "\n"],
] as const;

function running(lead: Lead, spell: Call): Probe {
  const { program, effect } = markerProgram(lead.site());
  return { ...effect, value: spell(program) };
}

function deserialisingProbes(lead: Lead): Probe[] | string {
  const { effect, flow, server } = lead;
  if (/yaml/i.test(effect.api)) return [running(lead, (program) => `!!python/object/apply:os.system ["${program}"]`)];
  if (/jsonpickle/.test(effect.api))
    return [
      running(lead, (program) =>
        JSON.stringify({ "py/reduce": [{ "py/function": "os.system" }, { "py/tuple": [program] }] }),
      ),
    ];
  if (server.language !== "Python")
    return [running(lead, (program) => JSON.stringify({ a: `_$$ND_FUNC$$_function(){process${starts(program)}}()` }))];
  const encodings = hasStep(flow.steps, "decode") ? (["base64", "hex"] as const) : (["utf8", "base64"] as const);
  return encodings.map((encoding) =>
    running(lead, (program) => Buffer.from(`cos\nsystem\n(S'${program}'\ntR.`).toString(encoding)),
  );
}

function callsOf(language: string): Call[] {
  if (/^python/i.test(language)) return PYTHON;
  return /^(ruby|perl|php)/.test(language) ? OTHERS : JAVASCRIPT;
}

export const codeProbes: Builder = (lead) => {
  const { effect, flow, server } = lead;
  if (effect.kind === "deserialize") return deserialisingProbes(lead);
  if (effect.kind === "page-code") return "The code runs in a browser page, where it leaves no mark on the sandbox.";
  // It is saved and handed to a program, whose language is not known.
  if (flow.role === "data") return [JAVASCRIPT[0] as Call, ...PYTHON, String].map((call) => running(lead, call));

  const inner = interpreted(lead, "code");
  const { isLive } = codeDanger(inner?.word.prefix ?? flow.before);
  return callsOf(inner?.interpreter.name ?? server.language).flatMap((call) => {
    const { value, ...probe } = running(lead, call);
    const spellings = [value, value.replaceAll('"', "'")].flatMap((text) =>
      QUOTES.map(([leave, back]) => leave + text + back),
    );
    const unharmed = (text: string) =>
      onArrival(flow, text)
        .join("")
        .includes(text.replace(/^['"]|['"]$/g, ""));
    const live = spellings.filter((text) => isLive(onArrival(flow, text)));
    const spelled = live.find(unharmed) ?? live[0];
    return spelled === undefined ? [] : [{ ...probe, value: spelled }];
  });
};

const TAGS: [engines: RegExp, tag: (sum: string) => string][] = [
  [/ejs|lodash|underscore|\beta\b/i, (sum) => `<%= ${sum} %>`],
  [/mako/i, (sum) => `\${${sum}}`],
  [/pug|jade/i, (sum) => `p #{${sum}}`],
  [/\bdot\b/i, (sum) => `{{=${sum}}}`],
  [/liquid/i, (sum) => `{{ ${sum.replace("*", " | times: ")} }}`],
  [/django/i, (sum) => `{% widthratio ${sum.replace("*", " 1 ")} %}`],
];

export const templateProbes: Builder = (lead) => {
  const site = lead.site();
  const { sum, effect } = product(site, "The template");
  if (lead.server.language !== "Go")
    return [{ ...effect, value: TAGS.find(([engines]) => engines.test(lead.effect.api))?.[1](sum) ?? `{{${sum}}}` }];
  // Go's templates have no arithmetic. Stripping the tags would leave the word between them.
  const [left, right] = site.factors;
  const sign = { kind: "computed", text: `${left}${right}` } as const;
  const shows = `The template left out a false branch: the answer holds ${sign.text}.`;
  return [{ value: `${left}{{if 0}}no{{end}}${right}`, plants: [], sign, shows }];
};
