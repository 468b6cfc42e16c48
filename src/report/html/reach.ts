import type { HandlerSummary, Reach } from "../../model/review.ts";
import { groupedBy } from "../../util/grouped.ts";
import type { Tone } from "../document/blocks.ts";
import { byRisk } from "../document/tools.ts";

/** More boxes than this, and the lines between them can no longer be followed. */
export const MOST_GROUPS = 10;

export interface Target {
  title: string;
  tone: Tone;
  /** The folders, programs, hosts or credentials. */
  names: string[];
}

export interface Group {
  /** The riskiest first. */
  tools: HandlerSummary[];
  /** By index in `targets`. `all` is false where only some of the tools reach it. */
  links: { target: number; all: boolean }[];
}

const isAnyHost = ({ kind, name }: Reach) => kind === "host" && name === "any host";

/** In the order of the picture. The first that fits takes a reach. */
const KINDS: { title: string; tone: Tone; takes(reach: Reach): boolean }[] = [
  {
    title: "Runs shell commands or code",
    tone: "bad",
    takes: ({ kind, name }) => kind === "shell" && (name === "shell" || name === "code evaluation"),
  },
  { title: "Starts programs", tone: "warn", takes: ({ kind }) => kind === "shell" },
  {
    title: "Changes or deletes files",
    tone: "warn",
    takes: ({ kind, access }) => kind === "files" && access !== "read",
  },
  { title: "Reads files", tone: "quiet", takes: ({ kind }) => kind === "files" },
  {
    title: "Can change a database",
    tone: "warn",
    takes: ({ kind, access }) => kind === "database" && access !== "read",
  },
  { title: "Reads a database", tone: "quiet", takes: ({ kind }) => kind === "database" },
  { title: "Drives a browser", tone: "warn", takes: ({ kind }) => kind === "browser" },
  { title: "Calls any address", tone: "warn", takes: isAnyHost },
  {
    title: "Changes data in a service",
    tone: "warn",
    takes: ({ kind, access }) => kind === "host" && (access === "write" || access === "delete"),
  },
  { title: "Calls a service", tone: "quiet", takes: ({ kind }) => kind === "host" },
  { title: "Uses credentials", tone: "quiet", takes: ({ kind }) => kind === "credential" },
];

/** Where the tools go that fit no kind. They follow the kinds. */
const REMAINDERS: Target[] = [
  { title: "Something else", tone: "quiet", names: ["see the matrix and the findings"] },
  { title: "Not known", tone: "unsure", names: ["code that was not followed"] },
  { title: "Nothing outside the server", tone: "good", names: [] },
];
const [OTHER, UNKNOWN, NOTHING] = [KINDS.length, KINDS.length + 1, KINDS.length + 2];
export const MOST_TARGETS = KINDS.length + REMAINDERS.length;

export const isGrave = ({ risk }: HandlerSummary): boolean => risk === "critical" || risk === "high";
const kindOf = (reach: Reach) => KINDS.findIndex(({ takes }) => takes(reach));

/** A tool that was not followed to its end, or has some other risk, is never drawn as reaching nothing. */
function kindsOf({ reaches, coverage, does, risk }: HandlerSummary): number[] {
  const kinds = new Set([...reaches.map(kindOf), ...(coverage === "complete" ? [] : [UNKNOWN])]);
  return kinds.size > 0 ? [...kinds].sort((a, b) => a - b) : [does.length > 0 || risk !== "low" ? OTHER : NOTHING];
}

function targetOf(kind: number, tools: HandlerSummary[]): Target {
  const known = KINDS[kind];
  if (!known) return REMAINDERS[kind - KINDS.length] as Target;
  const reaches = tools.flatMap((tool) => tool.reaches).filter((reach) => kindOf(reach) === kind);
  // These names only repeat their titles.
  const names = reaches.filter((reach) => reach.kind !== "browser" && !isAnyHost(reach)).map(({ name }) => name);
  return { title: known.title, tone: known.tone, names: [...new Set(names)] };
}

/** Tools that reach the same things share a box. Where that leaves too many, the least risky share one. */
export function reachOf(tools: HandlerSummary[]): { groups: Group[]; targets: Target[] } {
  const kinds = [...new Set(tools.flatMap(kindsOf))].sort((a, b) => a - b);
  const boxes: HandlerSummary[][] = groupedBy(byRisk(tools), (tool) => `${isGrave(tool)} ${kindsOf(tool)}`);
  const rest = boxes.length > MOST_GROUPS ? [byRisk(boxes.splice(MOST_GROUPS - 1).flat())] : [];
  const groupOf = (members: HandlerSummary[]): Group => {
    const reached = members.map(kindsOf);
    const links = kinds.map((kind, target) => ({ target, count: reached.filter((own) => own.includes(kind)).length }));
    return {
      tools: members,
      links: links
        .filter(({ count }) => count > 0)
        .map(({ target, count }) => ({ target, all: count === members.length })),
    };
  };
  // Each box stands near the middle of what it reaches, so that few lines cross.
  const middle = ({ links }: Group) => links.reduce((sum, { target }) => sum + target, 0) / links.length;
  return {
    groups: [...boxes.map(groupOf).sort((a, b) => middle(a) - middle(b)), ...rest.map(groupOf)],
    targets: kinds.map((kind) => targetOf(kind, tools)),
  };
}
