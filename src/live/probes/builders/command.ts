import { breaksOuterShell, commandWordOf, interpreted } from "../../../checks/input/command-word.ts";
import { hasStep } from "../../../checks/judges/judgement.ts";
import { shellDanger } from "../../../checks/judges/shell.ts";
import { lexShell } from "../../../checks/judges/shell-lexer.ts";
import { mayPass, mustExist, neededEnd, neededName, neededStart, onArrival, percentEncoded } from "../passing.ts";
import { type Builder, type Lead, markerProgram, type Probe, type Site, TO_THE_TOP } from "../probe.ts";

type Break = (command: string) => string;

const BREAKS: Break[] = [
  (command) => `$(${command})`,
  (command) => `;${command} `,
  (command) => `\`${command}\``,
  (command) => `|${command} `,
  (command) => `\n${command} `,
  (command) => `&${command} `,
];

/** What closes a quote, and what keeps the rest of the line whole. A backslash may undo the server's own escaping. */
const QUOTES = [
  ["", ""],
  ['"', '"'],
  ["'", "'"],
  ['\\"', " #"],
  ["\\'", " #"],
] as const;

/** For a value that may hold no slash. `expr` only prints its argument, and no shell has it built in. */
function bareProgram({ name }: Site): { program: string; effect: Omit<Probe, "value"> } {
  const shows = `The shell started \`expr ${name}\`, which the probe had named.`;
  return { program: `expr ${name}`, effect: { plants: [], sign: { kind: "ran", argv: ["expr", name] }, shows } };
}

function shellProbes(lead: Lead, before: string): Probe[] {
  const { flow, plain } = lead;
  const { words, quote } = lexShell(before);
  const { isLive } = shellDanger(before);
  const [start, end] = [neededStart(flow), neededEnd(flow)];
  const firstWord = /^\S+ /.exec(start ?? plain)?.[0];
  const delimiter = /<<-? *['"\\]?(\w+)/.exec(before)?.[1];
  const breaks: Break[] = [
    ...(quote === "heredoc" ? [(command: string) => `\n${delimiter}\n${command}\n`] : []),
    ...BREAKS.slice(0, 1),
    // Where each command in a list has to start with an allowed word.
    ...(firstWord ? [(command: string) => `;${firstWord}$(${command})`] : []),
    ...BREAKS.slice(1),
  ];
  const spellings = (text: string) => (hasStep(flow.steps, "decode") ? [text, percentEncoded(text)] : [text]);

  function breakingOut(by: Break, target: typeof bareProgram): Probe[] {
    const site = lead.site();
    const { program, effect } = target(site);
    const head = mustExist(flow) ? `${site.folder}/a` : (start ?? plain);
    const value = QUOTES.flatMap(([close, reopen]) => spellings(close + by(program) + reopen))
      .map((text) => head + text + end)
      .find((text) => {
        const pieces = onArrival(flow, text);
        return isLive(pieces) && pieces.join(" ").includes(program) && mayPass(flow, text);
      });
    if (value === undefined) return [];
    return [
      {
        ...effect,
        value,
        plants: [...effect.plants, ...(mustExist(flow) ? [{ kind: "folder" as const, path: value }] : [])],
      },
    ];
  }

  const isWhole = quote === "bare" && words.length === 1 && words[0] === "" && start === null;
  return [
    ...(isWhole ? programProbes(lead, "") : []),
    ...breaks.flatMap((by) => breakingOut(by, markerProgram)).slice(0, 3),
    ...breaks.flatMap((by) => breakingOut(by, bareProgram)),
  ];
}

function programProbes(lead: Lead, prefix: string): Probe[] {
  const { program, effect } = markerProgram(lead.site(), neededName(lead.flow)?.replaceAll("/", "") || undefined);
  return [{ ...effect, value: prefix ? TO_THE_TOP + program.slice(1) : program }];
}

export const commandProbes: Builder = (lead) => {
  const { effect, flow } = lead;
  if (effect.kind === "shell" && breaksOuterShell(lead)) return shellProbes(lead, flow.before);
  const inner = interpreted(lead, "shell");
  if (!inner) return programProbes(lead, commandWordOf(lead)?.prefix ?? "");
  return inner.interpreter.remote
    ? `The shell behind \`${inner.interpreter.name}\` is on another machine or in a container, and the sandbox has neither.`
    : shellProbes(lead, inner.word.prefix);
};
