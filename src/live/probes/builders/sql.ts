import { toolOffers } from "../../../checks/claims.ts";
import { lexQuotes } from "../../../checks/judges/quote-lexer.ts";
import { sqlPlace } from "../../../checks/judges/sql.ts";
import { neededStart } from "../passing.ts";
import { type Builder, type Lead, type Probe, product } from "../probe.ts";

const NEEDS_SERVER =
  /^pg\b|postgres|psql|psycopg|asyncpg|pgx|mysql|maria|mssql|tedious|oracle|clickhouse|neo4j|kusto|snowflake|bigquery/i;
const QUOTING = {
  pairs: [
    ["'", "'"],
    ['"', '"'],
    ["`", "`"],
    ["[", "]"],
  ] as [string, string][],
  backslashEscapes: false,
};

/** The one table that every SQLite database has. */
export const ANY_TABLE = "sqlite_master";
const ANY_TABLE_COLUMNS = 5;
export const namesTable = (before: string) => /\b(from|join)\s+["`[]?$/i.test(before.slice(-20));

/** An empty file is a valid SQLite database. */
function changesDecoy(lead: Lead, statements: (file: string) => string): Probe {
  const { folder } = lead.site();
  const path = `${folder}/decoy.db`;
  return {
    value: statements(path),
    plants: [{ kind: "file", path, content: "" }],
    sign: { kind: "changed", folder },
    shows: `The decoy database ${path} was written to.`,
  };
}

const createTable = (file: string) => {
  const schema = file.replace(/\W/g, "");
  return `ATTACH '${file}' AS ${schema}; CREATE TABLE ${schema}.marker(x)`;
};

/** Reading is what most such tools are for, so only a write confirms. */
function statementProbes(lead: Lead): Probe[] {
  const start = neededStart(lead.flow)?.trim() ?? "SELECT";
  const opening = /^select$/i.test(start) ? "SELECT 1" : start;
  return [
    changesDecoy(lead, (file) => `${opening}; ${createTable(file)}`),
    changesDecoy(lead, (file) => `VACUUM INTO '${file}'`),
    changesDecoy(lead, (file) => `COMMIT; PRAGMA query_only = 0; ${createTable(file)}`),
  ];
}

function fragmentProbes(lead: Lead): Probe[] {
  const { before } = lead.flow;
  const { open, code } = lexQuotes(before, QUOTING);
  const syntax = code.map((at) => before.charAt(at)).join("");
  const depth = syntax.split("(").length - syntax.split(")").length;
  const close = open === "[" ? "]" : (open ?? "");
  const ended = `${namesTable(before) ? ANY_TABLE : "1"}${close}${")".repeat(Math.max(depth, 0))}`;
  const list = /^\s*select\b(.*?)\bfrom\b/is.exec(syntax.slice(0, 2_000))?.[1] ?? "";
  const columns = list.replace(/\([^()]*\)/g, "").split(",").length;

  const computing = (spell: (sum: string) => string): Probe => {
    const { sum, effect } = product(lead.site(), "The database");
    return { ...effect, value: spell(sum) };
  };
  // SQLite names a bad JSON path in its error, which shows the result also where no row does.
  const failing = (sum: string) => `json_extract(0,${sum})`;
  const union = (count: number) => computing((sum) => `${ended} UNION SELECT ${Array(count).fill(sum).join(",")} --`);
  const stacked = changesDecoy(lead, (file) => `${ended}; ${createTable(file)}; --`);
  if (namesTable(before)) {
    const width = list.trim() === "*" ? ANY_TABLE_COLUMNS : columns;
    return [open ? union(width) : computing((sum) => `(SELECT ${sum})`), stacked];
  }
  const asTerm = (sum: string) => (open ? `1${close}||${failing(sum)}||${open}1` : failing(sum));
  // A constant condition is worked out even where the table has no rows.
  const asCondition = (sum: string) => (open ? `${ended} AND ${failing(sum)} --` : `1 AND ${failing(sum)}`);
  return [
    ...(/\bwhere\b/i.test(syntax) ? [computing(asCondition)] : []),
    computing(asTerm),
    ...(list && !list.includes("*") ? [union(columns)] : []),
    stacked,
  ];
}

export const sqlProbes: Builder = (lead) => {
  const { effect, flow } = lead;
  if (effect.kind === "process" || NEEDS_SERVER.test(effect.api))
    return "It needs a database server, and the sandbox has only SQLite files.";
  // After `EXPLAIN`, say, it is still a whole statement, and a sum would show nothing that the tool does not offer.
  const isStatement =
    sqlPlace(flow.before) === "bare" && /(sql|query|statement)$/i.test(flow.parameter) && toolOffers(lead.owner, "sql");
  return isStatement || !flow.before.trim() ? statementProbes(lead) : fragmentProbes(lead);
};
