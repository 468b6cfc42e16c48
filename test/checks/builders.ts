import { assess } from "../../src/checks/assess.ts";
import type { Fact, Location, Origin, Step, Test } from "../../src/model/evidence.ts";
import type { Finding, Review } from "../../src/model/review.ts";
import type { Effect, Flow, Handler, Listener, ServerMap, Transport } from "../../src/model/server-map.ts";

export const at = (line: number): Location => ({ file: "index.js", line, column: 1 });

type BareStep = Exclude<
  Step,
  { base: unknown } | { pattern: string } | { separator: string } | { part: string } | { name: string }
>;
export const step = (kind: BareStep["kind"]): Step => ({ kind }) as Step;
export const replace = ({ source, flags }: RegExp, replacement: string | null): Step => ({
  kind: "replace",
  pattern: source,
  flags,
  all: flags.includes("g"),
  replacement,
});
export const split = (separator: string): Step => ({ kind: "split", separator });

const fact = (test: Test, steps: Step[]): Fact => ({ test, holds: true, steps, location: at(5) });
const comparing =
  (kind: "equals" | "starts-with" | "ends-with" | "contains") =>
  (text: string, steps: Step[] = [], origins: Origin[] = []) =>
    fact({ kind, operand: { text, origins } }, steps);

export const equals = comparing("equals");
export const startsWith = comparing("starts-with");
export const endsWith = comparing("ends-with");
export const contains = comparing("contains");
export const matching = ({ source, flags }: RegExp, steps: Step[] = []) =>
  fact({ kind: "matches", pattern: source, flags }, steps);
export const is = (kind: "member" | "empty" | "is-absolute" | "is-link" | "exists" | "is-number", steps: Step[] = []) =>
  fact({ kind }, steps);
export const unrecognised = (name: string) => fact({ kind: "unrecognised", name }, []);
export const not = (tested: Fact): Fact => ({ ...tested, holds: false });
export const onLine = (line: number, tested: Fact): Fact => ({ ...tested, location: at(line) });

export function flow(parts: Partial<Flow> = {}): Flow {
  const trace = [{ ...at(2), note: "argument" }];
  return {
    parameter: "value",
    role: "text",
    before: "",
    after: "",
    steps: [],
    cases: [[]],
    approximate: false,
    trace,
    ...parts,
  };
}

export function effect(kind: Effect["kind"], flows: Flow[] = [], parts: Partial<Effect> = {}): Effect {
  return {
    kind,
    api: "library.call",
    location: at(10),
    text: "",
    traits: [],
    settings: [],
    variables: [],
    flows,
    ...parts,
  };
}

export function tool(effects: Effect[] = [], parts: Partial<Handler> = {}): Handler {
  return {
    kind: "tool",
    name: "notes",
    title: null,
    description: null,
    inputSchema: {},
    schemaEnforced: true,
    annotations: {},
    location: at(1),
    conditional: false,
    settings: [],
    listed: true,
    confidence: "high",
    coverage: "complete",
    gaps: [],
    effects,
    ...parts,
  };
}

export function listening(
  guards: Partial<Record<keyof Listener["guards"], Fact[][]>> = {},
  parts: Partial<Listener> = {},
  transport: Partial<Transport> = {},
): Transport {
  const guard = (cases: Fact[][] = [[]]) => ({ cases, enabledBy: [] });
  const listener: Listener = {
    location: at(50),
    host: "127.0.0.1",
    hostSettings: [],
    port: 3000,
    reaches: "tools",
    unknownMiddleware: [],
    trace: [],
    guards: { credential: guard(guards.credential), host: guard(guards.host), origin: guard(guards.origin) },
    ...parts,
  };
  return { kind: "streamable-http", location: at(51), conditional: false, settings: [], listener, ...transport };
}

export function review(tools: Handler[], parts: Partial<ServerMap> = {}): Review {
  const server: ServerMap = {
    name: "demo",
    language: "JavaScript",
    entry: "index.js",
    sdk: null,
    instructions: null,
    tools,
    resources: [],
    prompts: [],
    transports: [{ kind: "stdio", location: at(60), conditional: false, settings: [] }],
    environment: [],
    startupEffects: [],
    blindSpots: [],
    notChecked: [],
    ...parts,
  };
  return assess({
    subject: { name: "demo", version: "1.0.0", target: ".", entry: "index.js" },
    server,
    sdk: null,
    notChecked: [],
    durationMs: 0,
  });
}

/** Findings in short, such as "high ssrf advertised". One `?` marks medium confidence, and two mark low. */
export function brief(findings: Finding[]): string {
  const marks = { high: "", medium: "?", low: "??" };
  return findings
    .map(
      (found) =>
        `${found.severity}${marks[found.confidence]} ${found.rule.split("/")[1]}${found.advertised ? " advertised" : ""}`,
    )
    .join(", ");
}

/** As `brief`, with "unfollowed" for an argument whose checks were too many to follow. */
export function outcome({ findings, notChecked }: Review): string {
  const unfollowed = notChecked.some(({ what }) => what.startsWith("Whether the checks on"));
  return [brief(findings), unfollowed ? "unfollowed" : ""].filter(Boolean).join(", ");
}

export function judged(
  kind: Effect["kind"],
  arriving: Partial<Flow>,
  call: Partial<Effect> = {},
  handler: Partial<Handler> = {},
): string {
  return outcome(review([tool([effect(kind, [flow(arriving)], call)], handler)]));
}
