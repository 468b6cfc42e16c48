// SQL drivers and builders.
import { arg, argIf, literal, type Member, receiver, rest } from "../define.ts";
import { anyOf, harmless, inert, library, type Members, mixes, under } from "./shapes.ts";

const statement = (at: number, more: Member = {}): Member => ({
  effect: "sql",
  text: arg(at),
  data: rest(at + 1),
  returns: "Rows#",
  native: "statement",
  // With no values to bind, the drivers send the text as it is, and most run every statement in it.
  traits: { "multiple-statements": { unless: arg(at + 1) } },
  ...more,
});
const quotes: Member = { carries: arg(-1), step: { kind: "sql-quote" } };
const connection: Member = { returns: "DB#" };
const transaction: Member = { ...connection, native: "transaction" };
const scans: Member = { native: "scans" };

const rows: Members = {
  "**": inert,
  "**.Scan|StructScan|MapScan|SliceScan": scans,
};

const standard: Members = {
  ...rows,
  "OpenDB|ConnectContext|NewDb": connection,
  "Open|Connect|MustConnect|MustOpen": { ...connection, native: "opens-database" },
  "Named|In|Rebind": mixes,
  ...under("DB#|Tx#|Conn#", {
    "Query|QueryRow|Exec|Queryx|QueryRowx|MustExec|NamedExec|NamedQuery": statement(0),
    "QueryContext|QueryRowContext|ExecContext|QueryxContext|QueryRowxContext|MustExecContext|NamedExecContext|NamedQueryContext":
      statement(1),
    "Get|Select": statement(1),
    "GetContext|SelectContext": statement(2),
    "Prepare|Preparex|PrepareNamed": statement(0, { returns: "Statement#", traits: {} }),
    "PrepareContext|PreparexContext": statement(1, { returns: "Statement#", traits: {} }),
    "Begin|Beginx|MustBegin|Conn|Connx|Unsafe": connection,
    "BeginTx|BeginTxx": transaction,
    Rebind: { carries: arg(0) },
    DB: { is: "DB#" },
  }),
};

const pgx: Members = {
  ...rows,
  "Connect|ConnectConfig|New|NewWithConfig|OpenDB|OpenDBFromPool": connection,
  ReadOnly: { value: "read only" },
  "CollectRows|CollectOneRow|ParseConfig": inert,
  "BeginFunc|BeginTxFunc": { callbacks: ["DB#"] },
  "Identifier#.Sanitize": { ...quotes, carries: receiver },
  ...under("DB#|Tx#|Conn#|Pool#", {
    "Query|QueryRow": statement(1, { traits: {} }),
    Exec: statement(1),
    Prepare: statement(2, { traits: {} }),
    "Begin|Acquire|Conn": connection,
    BeginTx: transaction,
  }),
  "Batch#.Queue": statement(0, { traits: {} }),
};

const changes = (verb: string): Member => ({
  effect: "sql",
  text: literal(verb),
  data: rest(0),
  returns: "DB#",
  native: "scans",
});
/** A text given to these is put into the statement as it is; a struct or a map is bound. */
const fragment: Member = { effect: "sql", text: argIf(0, "text"), data: rest(0), returns: "DB#" };

const gorm: Members = {
  "**": inert,
  Open: connection,
  ...under("DB#", {
    "*": connection,
    "Raw|Exec": statement(0, { returns: "DB#" }),
    [anyOf("Where Or Not Order Group Having Joins Select Table Distinct")]: fragment,
    "Find|First|Last|Take|Count|Pluck|Scan": changes("SELECT"),
    "Create|CreateInBatches|FirstOrCreate": changes("INSERT"),
    "Save|Update|Updates|UpdateColumn|UpdateColumns": changes("UPDATE"),
    Delete: changes("DELETE"),
    Transaction: { callbacks: ["DB#"] },
    Error: inert,
    DB: { module: "database/sql", is: "Open" },
  }),
};

export default [
  library(
    "database/sql database/sql/driver ~jmoiron/sqlx ~uptrace/opentelemetry-go-extra/otelsql ~XSAM/otelsql",
    standard,
  ),
  library("~jackc/pgx/* ~jackc/pgconn", pgx),
  library("gorm.io/* ~glebarez/sqlite", gorm),
  library("~ClickHouse/clickhouse-go/*", {
    ...rows,
    "Open|OpenDB": connection,
    "DB#.Query|QueryRow|Exec": statement(1, { traits: {} }),
  }),
  harmless(
    "~lib/pq ~go-sql-driver/mysql ~mattn/go-sqlite3 modernc.org/sqlite ~microsoft/go-mssqldb ~marcboeker/go-duckdb/*",
    {
      "QuoteIdentifier|QuoteLiteral": quotes,
      Array: mixes,
    },
  ),
];
