import type { Effect, Flow, Handler } from "../../model/server-map.ts";
import { defineCheck, placeOf } from "../check.ts";
import { claimsReadOnlySql, offers, parameterOffers, toolOffers } from "../claims.ts";
import { effectsBefore } from "../effects.ts";
import { fixFor } from "../fixes.ts";
import { flawed, type Judge, waysOf } from "../judges/judgement.ts";
import { fragmentJudge, isKeywordTest, readOnlyTransactionBefore, sqlPlace, statementJudge } from "../judges/sql.ts";
import { spaced } from "../wording.ts";
import { type Arrival, type Hazard, observeArrivals } from "./arrival.ts";
import { interpreted } from "./command-word.ts";

const PLACES = {
  literal: ["inside a quoted value", "a `'` in it ends the value and adds SQL of the caller's"],
  identifier: ["inside a quoted name", "a quote in it ends the name and adds SQL of the caller's"],
  bare: ["unquoted", "the caller can add SQL of their own"],
} as const;

/** In Cypher nothing after EXPLAIN is run. In SQL the caller could add ANALYZE. */
const isPlanned = ({ api }: Effect, { before }: Flow) => /^\s*EXPLAIN\s+$/i.test(before) && /neo4j/i.test(api);

const ONLY_COMPILES = /^\s*SET\s+(SHOWPLAN_\w+|NOEXEC|PARSEONLY)\s+ON\b/i;

/** SQL Server has just been told to run nothing. */
function isOnlyCompiled({ handler, effect }: Arrival): boolean {
  const earlier = effectsBefore(effect, handler.effects);
  const last = earlier.findLast(
    ({ kind, location }) => kind === "sql" && placeOf(location) !== placeOf(effect.location),
  );
  return ONLY_COMPILES.test(last?.text ?? "");
}

/** To a tool that makes or changes tables, a `query` can only be a statement. To one that searches, it may be a phrase. */
const offersStatement = (tool: Handler, parameter: string) =>
  offers(tool, parameter, "sql") ||
  (/\bquery$/.test(spaced(parameter)) &&
    /\b(create|alter|drop|insert|update|delete) (\w+ )?(table|index|view|schema|row|record)/.test(spaced(tool.name)));

function statementHazard({ server, handler, owner, effect, flow }: Arrival): Hazard {
  const transaction = readOnlyTransactionBefore(effect, handler.effects);
  const optional = transaction?.settings.filter((setting) => !effect.settings.includes(setting)) ?? [];
  const applies = !!transaction && (!optional.length || effect.traits.includes("multiple-statements"));
  const limited = statementJudge(effect, flow.steps, applies);
  // A transaction behind a setting is what holds once that setting is given.
  const backedUp = (facts: Parameters<Judge>[0]) => !!transaction && !applies && !waysOf(flow.cases).includes(facts);
  // A tool that first asks for the statement's plan leaves it to the database to say whether it writes.
  const planned = handler.effects.some((other) => other !== effect && other.flows.some((one) => isPlanned(other, one)));
  const promised = claimsReadOnlySql(owner) && !flow.withSettings && !transaction && !planned;
  return {
    judge: (facts) => {
      const judgement = backedUp(facts) ? statementJudge(effect, flow.steps, true)(facts) : limited(facts);
      if (judgement.kind !== "absent" || !promised) return judgement;
      const forgotten = flow.dropped?.filter(isKeywordTest) ?? [];
      if (forgotten.length > 0) return limited([...facts, ...forgotten]);
      // The database user may have no right to write, which the code does not show.
      return flawed("nothing in the code keeps it to reading, as the tool claims", [], { confidence: "medium" });
    },
    arrives: "is run as a whole SQL statement",
    allows: planned
      ? "the caller can run whatever passes the test of its plan"
      : "the caller can do all that the database user can",
    severity: "high",
    advertised: offersStatement(owner, flow.parameter)
      ? planned && claimsReadOnlySql(owner)
        ? "low"
        : "medium"
      : undefined,
    limitAt: transaction && applies ? { location: transaction.location, settings: optional } : undefined,
    isLimit: isKeywordTest,
    fix: fixFor(server, "sqlReadOnly"),
  };
}

const CATALOGUE = /\b(sqlite_(master|schema)|information_schema|pg_(tables|class)|sys\.(tables|objects))\b/i;

/** The database was asked first whether it has a table of this name. What the code made of the answer is not known. */
const wasLookedUp = ({ handler, effect, flow }: Arrival) =>
  effectsBefore(effect, handler.effects).some(
    ({ text, flows }) =>
      CATALOGUE.test(text) && flows.some(({ role, parameter }) => role === "data" && parameter === flow.parameter),
  );

function hazardOf(arrival: Arrival): Hazard | null {
  const { server, owner, effect, flow } = arrival;
  const inner = effect.kind === "process" ? interpreted(arrival, "sql") : null;
  if (!inner && (effect.kind !== "sql" || flow.role !== "text" || isPlanned(effect, flow))) return null;
  if (isOnlyCompiled(arrival)) return null;

  const place = sqlPlace(flow.before, effect.api);
  const isStatement = /\b(sql|query|statement)$/.test(spaced(flow.parameter)) && toolOffers(owner, "sql");
  if (!flow.before.trim() || (place === "bare" && isStatement)) return statementHazard(arrival);

  const [where, allows] = PLACES[place];
  const isValue = place === "literal" || /([=<>]|\b(limit|offset|like))\s*$/i.test(flow.before.slice(-20));
  return {
    judge: fragmentJudge(inner?.interpreter.name ?? effect.api, flow.before, flow.steps),
    arrives: `reaches a SQL statement ${where}`,
    habit: "is written into a statement",
    allows,
    severity: effect.traits.includes("read-only-connection") ? "medium" : "high",
    confidence: wasLookedUp(arrival) ? "low" : "high",
    advertised:
      place === "bare" && parameterOffers(owner, flow.parameter, "sql") && !/[{}]/.test(flow.parameter)
        ? "medium"
        : undefined,
    fix: fixFor(server, isValue ? "sqlValue" : "sqlName", flow.parameter),
  };
}

export default defineCheck({
  id: "input/sql-injection",
  title: "An argument can run SQL that the tool does not offer",
  advertisedTitle: "A tool runs any SQL it is given",
  answers: ["D3"],
  cwe: [89],
  run: (server) => observeArrivals(server, hazardOf),
});
