// `match`: each pattern becomes a test that binds names as it goes.
import type { Node } from "web-tree-sitter";
import { call, constant, declare, get, intrinsic, listOf, run, sequence, variable, when } from "../../../ir/build.ts";
import type { Expr, Stmt } from "../../../ir/ir.ts";
import { both, type Context, childrenOf, either, partOf, temporary, writeName } from "./context.ts";
import { comparison, expression, test } from "./expressions.ts";
import { block } from "./statements.ts";

const MATCHES = constant(true);
const all = (tests: Expr[]): Expr => tests.reduce(both, MATCHES);

export function matchStatement(cx: Context, node: Node): Stmt[] {
  const subject = variable(temporary(node));
  const given = node.childrenForFieldName("subject").map((part) => expression(cx, part));
  const cases = childrenOf(partOf(node, "body")).map((clause) => {
    const patterns = childrenOf(clause).filter((child) => child.type === "case_pattern");
    const fits = patterns.length === 1 ? pattern(cx, patterns[0], subject) : elements(cx, clause, patterns, subject);
    const guard = partOf(clause, "guard");
    return {
      holds: guard ? both(fits, test(cx, childrenOf(guard)[0])) : fits,
      body: block(cx, partOf(clause, "consequence")),
    };
  });
  return [
    declare(subject.name, given.length === 1 && given[0] ? given[0] : listOf(given)),
    ...cases.reduceRight((otherwise: Stmt[], { holds, body }) => [when(holds, body, otherwise)], []),
  ];
}

const capture = (cx: Context, name: Node | undefined, value: Expr): Expr =>
  name ? sequence([run(writeName(cx, name.text, value, name.startIndex))], MATCHES) : MATCHES;

/** Tests a part of the subject, which is worked out once. */
function inner(cx: Context, node: Node | undefined, value: Expr): Expr {
  if (!node) return MATCHES;
  const part = variable(`${temporary(node)} part`);
  return sequence([declare(part.name, value)], pattern(cx, node, part));
}

function pattern(cx: Context, node: Node | undefined, subject: Expr): Expr {
  if (!node || node.text === "_") return MATCHES;
  const at = node.startIndex;
  const parts = childrenOf(node);
  switch (node.type) {
    case "case_pattern":
      return pattern(cx, parts[0], subject);
    case "as_pattern":
      return both(pattern(cx, parts[0], subject), capture(cx, parts[1], subject));
    case "union_pattern":
      return parts.map((part) => pattern(cx, part, subject)).reduce(either, constant(/\|\s*_$/.test(node.text)));
    case "tuple_pattern":
    case "list_pattern": {
      const isGroup = node.type === "tuple_pattern" && parts.length === 1 && !/,\s*\)$/.test(node.text);
      return isGroup ? pattern(cx, parts[0], subject) : elements(cx, node, parts, subject);
    }
    case "dict_pattern": {
      const values = node.childrenForFieldName("value");
      const keys = node.childrenForFieldName("key").filter((key) => key.isNamed);
      const entries = keys.map((written, index) => {
        const key = expression(cx, written);
        return both(
          comparison("in", key, subject, at),
          inner(cx, values[index], intrinsic("item", [subject, key], at)),
        );
      });
      const rest = parts.find((part) => part.type === "splat_pattern");
      return all([isInstance(subject, variable("dict"), at), ...entries, capture(cx, childrenOf(rest)[0], subject)]);
    }
    case "class_pattern": {
      const type = expression(cx, parts[0]);
      const fields = parts.slice(1).map((field, index) => {
        const [keyword] = childrenOf(field);
        if (keyword?.type !== "keyword_pattern")
          return inner(cx, field, intrinsic("match-field", [subject, type, constant(index)], at));
        const [name, value] = childrenOf(keyword);
        return inner(cx, value, intrinsic("attribute", [subject, constant(name?.text)], at));
      });
      return all([isInstance(subject, type, at), ...fields]);
    }
    default: {
      if (node.type === "dotted_name" && parts.length === 1) return capture(cx, parts[0], subject);
      const isNegative = node.previousSibling?.type === "-";
      return comparison("==", subject, isNegative ? constant(-Number(node.text)) : expression(cx, node), at);
    }
  }
}

const isInstance = (subject: Expr, type: Expr, at: number) => call(variable("%isinstance"), [subject, type], at);

function elements(cx: Context, node: Node, patterns: Node[], subject: Expr): Expr {
  const at = node.startIndex;
  const star = patterns.findIndex(({ text }) => text.startsWith("*"));
  const count = patterns.length;
  const length = call(variable("%len"), [subject], at);
  const fits = comparison(star === -1 ? "==" : ">=", length, constant(star === -1 ? count : count - 1), at);
  const parts = variable(temporary(node));
  const tests = patterns.map((part, index) =>
    index === star
      ? capture(cx, childrenOf(childrenOf(part)[0])[0], get(parts, index, at))
      : inner(cx, part, get(parts, index, at)),
  );
  const unpacked = declare(parts.name, intrinsic("unpack", [subject, constant(count), constant(star)], at));
  return all([isInstance(subject, variable("list"), at), fits, sequence([unpacked], all(tests))]);
}
