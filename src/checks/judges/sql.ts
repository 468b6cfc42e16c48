import type { Fact, Step } from "../../model/evidence.ts";
import type { Effect } from "../../model/server-map.ts";
import { effectsBefore } from "../effects.ts";
import { keyOf, perText } from "../memo.ts";
import {
  ABSENT,
  EFFECTIVE,
  flawed,
  hasStep,
  isHarmless,
  type Judge,
  operandOf,
  unlessUnrecognised,
  waysOf,
} from "./judgement.ts";
import { anywhere, probingJudge } from "./probing.ts";
import { breaksOut, lexQuotes, type Quoting } from "./quote-lexer.ts";

const PAIRS: Quoting["pairs"] = [
  ["'", "'"],
  ['"', '"'],
  ["`", "`"],
  ["/*", "*/"],
  ["--", "\n"],
];
const PROBES = anywhere(
  ...["", "'", '"', "`", "]", "\\'", '\\"', "''", "\n", "*/"].flatMap((lead) => [`${lead} x x x`, `${lead}x(x)`]),
);

const READING = /(?<![a-z])(select|with|explain|show|describe|pragma)(?![a-z])/i;
const WRITING = /(?<![a-z])(insert|update|delete|drop|alter|create|truncate|grant|attach)(?![a-z])/i;
const BEGINS_READ_ONLY =
  /\b(begin|start|set)\b[^;]{0,80}\bread only\b|\b(query_only|transaction_read_only) *(=|to) *'?(1|on|true)/i;

/** Where the driver does not give the dialect away, an escaper has to fail in every one to be called broken. */
function dialectsOf(api: string): Quoting[] {
  const mysql = { pairs: PAIRS, backslashEscapes: true };
  const postgres = { pairs: PAIRS, backslashEscapes: false };
  const brackets = { pairs: [...PAIRS, ["[", "]"]], backslashEscapes: false } satisfies Quoting;
  if (/mysql|maria|clickhouse/i.test(api)) return [mysql];
  if (/sqlite|libsql|mssql|tedious/i.test(api)) return [brackets];
  return /^pg\b|postgres|psql|psycopg|duckdb/i.test(api) ? [postgres] : [mysql, postgres, brackets];
}

export function sqlPlace(before: string, api = ""): "literal" | "identifier" | "bare" {
  const { open } = lexQuotes(before, { pairs: dialectsOf(api)[0]?.pairs ?? PAIRS, backslashEscapes: false });
  return open === "'" ? "literal" : open === '"' || open === "`" || open === "[" ? "identifier" : "bare";
}

/** For a value that is a piece of a statement. */
export function fragmentJudge(api: string, before: string, steps: Step[]): Judge {
  if (hasStep(steps, "sql-quote") && sqlPlace(before) === "bare") return () => EFFECTIVE;
  return knownJudges(`${api} ${keyOf(steps)}${before}`, () => probeFragment(dialectsOf(api), before, steps));
}

const knownJudges = perText<Judge>();

function probeFragment(dialects: Quoting[], before: string, steps: Step[]): Judge {
  return probingJudge(steps, {
    probes: PROBES,
    isLive: (pieces) => pieces.some((value) => dialects.every((dialect) => breaksOut(before, value, dialect, /[\s(]/))),
  });
}

function wordsTested(fact: Fact): string {
  return fact.test.kind === "matches" ? fact.test.pattern.replace(/\\[a-z]/gi, " ") : (operandOf(fact)?.text ?? "");
}

export function isKeywordTest(fact: Fact): boolean {
  if (fact.test.kind === "member") return fact.holds && hasStep(fact.steps, "first", "part");
  const words = wordsTested(fact);
  return fact.holds ? READING.test(words) && !WRITING.test(words) : WRITING.test(words);
}

const findsWriting = (fact: Fact) => fact.holds && WRITING.test(wordsTested(fact)) && !READING.test(wordsTested(fact));

export function readOnlyTransactionBefore(effect: Effect, effects: Effect[]): Effect | undefined {
  return effectsBefore(effect, effects).findLast(({ kind, text }) => kind === "sql" && BEGINS_READ_ONLY.test(text));
}

/** For a whole statement from the caller: does the limit to reading hold? */
export function statementJudge(effect: Effect, steps: Step[], inReadOnlyTransaction: boolean): Judge {
  const onlyWrites = effect.flows.every(
    ({ role, cases }) => role !== "text" || waysOf(cases).every((facts) => facts.some(findsWriting)),
  );
  const demandsWriting = (fact: Fact) => findsWriting(fact) && (onlyWrites || fact.test.kind !== "contains");
  const several = effect.traits.includes("multiple-statements");
  return (facts) => {
    if (isHarmless(facts, steps) || effect.traits.includes("read-only-connection")) return EFFECTIVE;
    if (inReadOnlyTransaction) {
      const refusesSemicolons = facts.some(
        (fact) => !fact.holds && fact.test.kind === "contains" && wordsTested(fact) === ";",
      );
      if (!several || refusesSemicolons) return EFFECTIVE;
      const how =
        "the call accepts several statements, so `COMMIT;` ends the read-only transaction and what follows can write";
      return unlessUnrecognised(flawed(how, []), facts, steps);
    }
    // Beside a keyword that must be a writing one, the refusal of another only picks among them.
    const checks = facts.some(demandsWriting) ? [] : facts.filter(isKeywordTest);
    if (!checks.length) return unlessUnrecognised(ABSENT, facts, steps);
    // SQLite alone has no way to write from inside one SELECT.
    const onlySelect = checks.some(
      (fact) => fact.holds && /^\W*select\W*$/i.test(wordsTested(fact)) && fact.test.kind !== "contains",
    );
    if (onlySelect && !several && /sqlite/i.test(effect.api)) return EFFECTIVE;
    const escapes = several
      ? "a second statement, a comment or a function that writes"
      : "a writing WITH clause or function";
    const judgement = flawed(`only a keyword test keeps it to reading, and ${escapes} gets past that`, checks);
    const certain = several && unlessUnrecognised(judgement, facts, steps) === judgement;
    return { ...judgement, confidence: certain ? "high" : "medium" };
  };
}
