// Servers compute their tool lists, so concrete code must give what Node gives. The code run here is made below.
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { reviewSource } from "../engine/support.ts";

type Code = fc.Arbitrary<string>;

/** Code with a random part in each hole. */
const code = (texts: TemplateStringsArray, ...holes: Code[]): Code =>
  fc.tuple(...holes).map((parts) => String.raw({ raw: texts }, ...parts));
const anyOf = (words: string): Code => fc.constantFrom(...words.split(" "));

const digit = fc.nat(5).map(String);
const word = fc.constantFrom("", "a", "b", "Ab", "a-b", " a b ", "10", "2").map((text) => JSON.stringify(text));

const { text, number, truth, list } = fc.letrec<Record<"text" | "number" | "truth" | "list", string>>((tie) => {
  const [text, number, truth, list] = [tie("text"), tie("number"), tie("truth"), tie("list")];
  const nested = { maxDepth: 3, depthIdentifier: "expression" };
  return {
    text: fc.oneof(
      nested,
      fc.oneof(word, anyOf("text")),
      code`(${text} + ${fc.oneof(text, number, truth, list)})`,
      code`\`<\${${text}}\${${number}}>\``,
      code`${text}.${anyOf("toUpperCase toLowerCase trim trimStart")}()`,
      code`${text}.${anyOf("slice substring charAt padStart padEnd")}(${digit})`,
      code`${text}.${anyOf("replace replaceAll")}(${word}, ${word})`,
      code`${text}.replace(/[a-z]/g, (letter) => letter + ${digit})`,
      code`${list}.join(${word})`,
      code`(${truth} ? ${text} : ${text})`,
      code`(${text} ${anyOf("|| && ??")} ${text})`,
      code`(${list}[${digit}]?.trim() ?? ${text})`,
      code`(typeof ${fc.oneof(text, number, truth, list)})`,
      code`JSON.stringify({ first: ${number}, ...{ second: ${list} } })`,
      code`(({ given = ${text} }) => given)({ given: ${list}[${digit}] })`,
    ),
    number: fc.oneof(
      nested,
      fc.oneof(digit, anyOf("count")),
      code`(${number} ${anyOf("+ - * & | <<")} ${number})`,
      code`${fc.oneof(text, list)}.length`,
      code`${fc.oneof(text, list)}.indexOf(${word})`,
      code`Math.${anyOf("min max")}(${number}, ${number})`,
      code`${list}.reduce((sum, item) => sum + item.length, ${number})`,
    ),
    truth: fc.oneof(
      nested,
      anyOf("true false"),
      code`(${number} ${anyOf("< <= > >= === !==")} ${number})`,
      code`(${text} ${anyOf("< >= === !==")} ${text})`,
      code`(!${fc.oneof(text, number, truth)})`,
      code`${text}.${anyOf("includes startsWith endsWith")}(${word})`,
      code`${list}.${anyOf("some every")}((item) => item === ${word})`,
      code`/^a/i.test(${text})`,
    ),
    list: fc.oneof(
      nested,
      fc.oneof(code`[${word}, ${word}]`, anyOf("items")),
      code`[...${list}, ${text}]`,
      code`${text}.split(${word})`,
      code`${list}.map((item, index) => item + index)`,
      code`${list}.filter((item) => item !== ${word})`,
      code`${list}.concat(${list})`,
      code`${list}.slice(${digit})`,
      code`[...${list}].${anyOf("sort reverse")}()`,
      code`[...new Set(${list})]`,
      code`Object.keys({ b: 1, [${word}]: 2, [${word}]: 3 })`,
    ),
  };
});

const { statement } = fc.letrec<{ statement: string }>((tie) => {
  const inner = tie("statement");
  return {
    statement: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(code`text = ${text};`, code`count += ${number};`, code`items.push(${text});`, anyOf("count++;")),
      code`if (${truth}) { ${inner} } else { ${inner} }`,
      code`for (let round = 0; round < 3; round++) { if (${truth}) ${anyOf("break continue")}; ${inner} }`,
      code`for (const item of ${list}.slice(0, 3)) { text += item; ${inner} }`,
      code`switch (${number}) { case 0: ${inner} case 1: ${inner} break; default: ${inner} }`,
      code`try { if (${truth}) throw new Error(${text}); ${inner} } catch (error) { text += error.message; } finally { count++; }`,
      code`(() => { if (${truth}) return; ${inner} })();`,
      code`{ const [head = "none", ...tail] = ${list}; text = head; items = tail; }`,
    ),
  };
});

const withState = (body: string) => `(() => { let text = "a", count = 1, items = ["b"]; ${body} })()`;

function expectSameAsNode(bodies: Code): void {
  const property = fc.property(bodies.map(withState), (expression) => {
    const { tools } = reviewSource(`
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      const server = new McpServer({ name: "constants", version: "1.0.0" });
      server.registerTool("tool", { description: "[" + ${expression} + "]" }, () => ({ content: [] }));`).server;
    expect(tools.map(({ description }) => description)).toEqual([`[${runInNewContext(expression)}]`]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
}

test("a description computed by an expression is read as Node computes it", () => {
  expectSameAsNode(code`return ${fc.oneof(text, number, truth, list)};`);
});

test("a description computed by statements is read as Node computes it", () => {
  expectSameAsNode(code`${statement} ${statement} return [text, count, items.join()].join("|");`);
});
