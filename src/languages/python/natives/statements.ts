// Pieces of SQL that libraries wrap in objects, and the calls that make a connection read-only.
import { invoke, invokeMethod } from "../../../engine/core/calls.ts";
import { truthy } from "../../../engine/core/compare.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { applyStep, concat, joinItems, render, toText } from "../../../engine/core/text.ts";
import {
  hostOf,
  isConstant,
  isList,
  isNullish,
  MISSING,
  type Native,
  type Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { instanceOf } from "../../../engine/library/externals.ts";
import { selecting } from "../../../engine/library/select.ts";
import { arg, first, literal, maker, named } from "../../../libraries/define.ts";
import { itself, table } from "../../table.ts";
import { fromOutside, given, lastName, memberOf, type Natives, record, Textual } from "./support.ts";

class Fragment extends Textual {
  override method(name: string): Native | undefined {
    return METHODS.get(name);
  }
}

const fragment = (m: Machine, text: Value): Obj => m.object(undefined, new Fragment(toText(m, text)));

const METHODS = table<Native>({
  format: (m, call) => fragment(m, invokeMethod(m, toText(m, call.self), "format", call)),
  join: (m, { self, args }) => fragment(m, joinItems(m, itemsOf(m, args[0]), self)),
  __add__: (m, { self, args }) => fragment(m, concat(m, [self, args[0]])),
  "as_string|as_bytes|__str__": (m, { self }) => toText(m, self),
  "bindparams|columns|execution_options|label|desc|asc": itself,
});

function quoted(m: Machine, value: Value, mark: string): Value {
  return m.each(toText(m, value), (text) =>
    typeof text === "string"
      ? mark + text.replaceAll(mark, mark + mark) + mark
      : applyStep(m, text, { kind: "sql-quote" }),
  );
}

export const STATEMENT_NATIVES: Natives = {
  "sql-fragment": (m, call) => {
    const text = given(m, call, 0, "text");
    return fragment(m, isList(text) ? joinItems(m, itemsOf(m, text), "") : text);
  },
  "sql-quoted": (m, { args }, external) => {
    const mark = lastName(external) === "Literal" ? "'" : '"';
    return fragment(
      m,
      concat(
        m,
        args.flatMap((value, index) => [index > 0 ? "." : "", quoted(m, value, mark)]),
      ),
    );
  },
  "sql-placeholder": (m) => fragment(m, "%s"),
  "sql-clause": (m, call, external) => {
    for (const value of call.args) {
      m.each(value, (single) => {
        if (!hostOf(single, Fragment)) return undefined;
        const text = concat(m, [lastName(external) === "from_statement" ? "" : "SELECT … ", single]);
        return void record(m, { self: undefined, args: [text] }, external, { effect: "sql", text: arg(0) });
      });
    }
    return MISSING;
  },
  "read-only-if": (m, call, external) => {
    m.under(truthy(m, selecting(m, call, external)(memberOf(external).carries)), () =>
      record(m, call, external, { effect: "sql", text: literal("SET TRANSACTION READ ONLY") }),
    );
    return call.self;
  },
  /** ClickHouse's `readonly` setting. Code that sets it mostly keeps a stricter value that the database reports. */
  "query-with-settings": (m, call, external) => {
    const setting = first(named("settings", "readonly"), maker(named("settings", "readonly")));
    const levels = m
      .options(selecting(m, call, external)(setting))
      .flatMap(({ value }) => (isConstant(value) && !isNullish(value) ? [Number(value)] : []));
    if (levels.length === 0 || levels.includes(0)) return MISSING;
    record(m, call, external, { ...memberOf(external), traits: { "read-only-connection": true } });
    return new Unknown(fromOutside(m).marks);
  },
  "open-database": (m, call, external) => {
    const name = render(m, given(m, call, 0, "database"));
    if (name !== ":memory:") record(m, call, external);
    const type = /^file:.*[?&](mode=ro|immutable=1)/.test(name) ? "ReadOnly#" : "Connection#";
    return instanceOf(m, external, type, { call, by: external });
  },
  "run-in-transaction": (m, { args: [work, ...others], named }, external) =>
    invoke(m, work, {
      self: undefined,
      args: [instanceOf(m, external, memberOf(external).returns ?? ""), ...others],
      named,
    }),
};
