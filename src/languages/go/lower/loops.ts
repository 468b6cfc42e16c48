// The forms of `for`.
import { constant, intrinsic, labelled, run, variable, when } from "../../../ir/build.ts";
import type { Expr, Stmt } from "../../../ir/ir.ts";
import type { Node } from "../syntax.ts";
import { bindAll } from "./assignments.ts";
import type { Context } from "./context.ts";
import { lowerExpression } from "./expressions.ts";
import { closure } from "./functions.ts";
import { type Breakable, lowerBlock, lowerStatement } from "./statements.ts";

const READS = /\.(?:Scan\(\)|Decode\(|[rR]ead\w*\()|\b(?:read|recv)\w*\(/;
const OVER_POSITIONS = /^(\w+) := (?:0; \1 < len\(([\w.]+)\); \1\+\+|range (?:len\()?([\w.]+)\)?)$/;
const BACKWARDS = /^(\w+) := len\(([\w.]+)\) ?- ?1; \1 >= 0; \1--$/;
const TESTS_CHARACTERS = /'(?:\\[^']+|[^'\\])'|\bunicode\.|Rune\(|\b[iI]s[A-Z]\w*\((?:r|c|ch|char)\)/;

export function lowerLoop(c: Context, node: Node, target: Breakable): Stmt[] {
  const clause = node.children.find(({ field }) => field !== "body");
  const body = (): Stmt[] => {
    const { inOpenLoop } = c;
    c.inOpenLoop = clause === undefined;
    const lowered = lowerBlock(c, node.listed("body"));
    c.inOpenLoop = inOpenLoop;
    return target.next && target.used.has(target.next) ? [labelled(target.next, lowered)] : lowered;
  };
  const overPositions = clause && lowerPositions(c, node, clause, body);
  if (overPositions) return [overPositions];
  if (clause?.type === "range_clause") return [lowerRange(c, node, clause, body)];
  const isFull = clause?.type === "for_clause";
  const start = isFull ? lowerStatement(c, clause.child("initializer")) : [];
  const condition = isFull ? clause.child("condition") : clause;
  const loop: Stmt = {
    kind: "loop",
    test: condition ? lowerExpression(c, condition) : constant(true),
    update: isFull ? lowerStatement(c, clause.child("update")) : [],
    body: [{ kind: "block", body: body(), scoped: true }],
    bodyFirst: false,
  };
  if (isFull || !READS.test(node.text)) return [...start, loop];
  // If it turns out to read standard input, it is run again for each message.
  const again = closure(c, node.at, { params: [], body: [labelled(target.exit, [loop])] });
  return [run(intrinsic("reading-loop", [again], node.at)), loop];
}

/** A loop that only reads `list[i]` is one over the elements, which keeps them apart where their positions are not known. */
function lowerPositions(c: Context, loop: Node, clause: Node, body: () => Stmt[]): Stmt | undefined {
  const backwards = BACKWARDS.exec(clause.text);
  const [, counter = "", counted, ranged] = backwards ?? OVER_POSITIONS.exec(clause.text) ?? [];
  const [written = "", code] = [counted ?? ranged, loop.child("body")?.text ?? ""];
  const element = `${written}[${counter}]`;
  const subject = written && [...clause.descendants()].find(({ text }) => text === written);
  const isWritten = (text: string) =>
    new RegExp(`(?<![\\w.])${text.replace(/[.[\]]/g, "\\$&")}(?:, *[^=\\n(){}]+)? *(?:[-+:]?=[^=]|\\+\\+|--)`).test(
      code,
    );
  if (!subject || !code.includes(element) || [element, written, counter].some(isWritten)) return undefined;
  const iterable = lowerExpression(c, subject);
  const [keyName, name, { at }] = [c.declare(counter), c.temporary(), clause];
  c.elements.set(element, name);
  const lowered = body();
  c.elements.delete(element);
  const probe = TESTS_CHARACTERS.test(code)
    ? [closure(c, at, { params: [keyName, name], body: sorting(lowered, name) })]
    : [];
  const items = intrinsic(backwards ? "range-backwards" : "range", [iterable, ...probe], at);
  return { kind: "each", name, keyName, iterable: items, body: lowered, at };
}

function lowerRange(c: Context, loop: Node, clause: Node, body: () => Stmt[]): Stmt {
  const { at } = clause;
  const targets = clause.listed("left");
  const subject = lowerExpression(c, clause.child("right"));
  const [keyName, name] = [c.temporary(), c.temporary()];
  const element = targets[1];
  const value = element && c.changed.has(element.text) ? intrinsic("copy-of", [variable(name)], at) : variable(name);
  const bound = bindAll(c, targets, [variable(keyName), value], clause.operator === ":=");
  const lowered = body();
  const [index, character] = targets.map(({ text }) => c.local(text)?.variable ?? c.temporary());
  const sorts = element && index && character && TESTS_CHARACTERS.test(loop.text);
  const probe = sorts ? [closure(c, at, { params: [index, character], body: sorting(lowered, character) })] : [];
  return {
    kind: "each",
    name,
    keyName,
    iterable: intrinsic("range", [subject, ...probe], at),
    body: [...bound, ...lowered],
    at,
  };
}

/**
 * A loop's body with nothing left but its tests. It says what the loop does about one character: `stop` where it
 * refuses it, `keep` where it passes it on, and nothing where it goes on to the next.
 */
function sorting(body: Stmt[], character: string): Stmt[] {
  const ends = (outcome: string): Stmt[] => [{ kind: "return", value: constant(outcome) }];
  return sortingWithin(body, new Set());

  function sortingWithin(statements: Stmt[], labels: Set<string>): Stmt[] {
    return statements.flatMap((stmt): Stmt[] => {
      switch (stmt.kind) {
        case "declare":
          return [stmt];
        case "if":
          return [when(stmt.test, sortingWithin(stmt.consequent, labels), sortingWithin(stmt.alternate, labels))];
        case "block":
          return [{ ...stmt, body: sortingWithin(stmt.body, new Set([...labels, stmt.label ?? ""])) }];
        case "jump":
          return labels.has(stmt.label) ? [stmt] : ends("stop");
        case "return":
        case "throw":
          return ends("stop");
        case "expr":
          return mentions(stmt.expr, character) ? ends("keep") : setsFlag(stmt.expr) ? ends("stop") : [];
        default:
          return ends("keep");
      }
    });
  }
}

const setsFlag = (expr: Expr) => expr.kind === "assign" && expr.value.kind === "const" && expr.value.value === false;

function mentions(part: unknown, name: string): boolean {
  if (typeof part !== "object" || part === null || "def" in part) return false;
  if ("kind" in part && part.kind === "var") return "name" in part && part.name === name;
  return Object.values(part).some((inner) => mentions(inner, name));
}
