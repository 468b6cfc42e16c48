import fc from "fast-check";
import { expect, test } from "vitest";
import { ambiguityOf, canonical, keeping, nodeAt } from "../../src/guard/wire/json-text.ts";
import { LineReader } from "../../src/guard/wire/lines.ts";
import { idAtEnds, readLine } from "../../src/guard/wire/messages.ts";

const SEEDED = { seed: 7, numRuns: 300 };
const awkward = fc.string({
  unit: fc.constantFrom('"', "\\", ":", ",", "{", "]", "\n", "\r", "é", "😀", "\u2028", "a"),
});
const values = fc.jsonValue({ maxDepth: 3, stringUnit: fc.constantFrom('"', "\\", ":", "\n", "é", "a") });

test("lines come out the same however the bytes are cut, and one that is too long harms no other", () => {
  const lines = fc.array(awkward.map((it) => it.replaceAll("\n", "")));
  fc.assert(
    fc.property(
      lines,
      fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 1 }),
      fc.boolean(),
      (sent, cuts, ends) => {
        const got: (string | null)[] = [];
        const reader = new LineReader({ line: (it) => got.push(it), tooLong: () => got.push(null) }, 12);
        const all = [...sent, "last"];
        const bytes = Buffer.from(all.join("\n") + (ends ? "\n" : ""));
        for (let at = 0, turn = 0; at < bytes.length; turn++) {
          const size = cuts[turn % cuts.length] ?? 1;
          reader.push(bytes.subarray(at, at + size));
          at += size;
        }
        reader.end();
        expect(got).toEqual(all.map((it) => (Buffer.byteLength(it) > 12 ? null : it)));
      },
    ),
    SEEDED,
  );
});

test("a line that is too long is known by the id at either end", () => {
  const filler = `"result":{"id":1,"text":"${"x".repeat(5000)}","id":2}`;
  const ids: unknown[] = [];
  const reader = new LineReader({ line: () => {}, tooLong: (head, tail) => ids.push(idAtEnds(head, tail)) }, 1000);
  const lines = `{"jsonrpc":"2.0","id":"a",${filler}}\n{${filler},"jsonrpc":"2.0","id":7}\r\n{${filler}}\n`;
  for (const piece of lines.match(/[\s\S]{1,300}/g) ?? []) reader.push(Buffer.from(piece));
  expect(ids).toEqual(['"a"', "7", null]);
});

test("what is forwarded is one line that means what was sent, alone or in a batch", () => {
  const message = fc.record({
    id: fc.oneof(fc.integer(), awkward),
    method: awkward,
    params: fc.record({ value: values }),
  });
  fc.assert(
    fc.property(
      fc.array(message, { minLength: 1, maxLength: 3 }),
      fc.constantFrom("", "\r", "\t", "\n"),
      (messages, indent) => {
        const { items } = readLine(JSON.stringify(messages.length > 1 ? messages : messages[0], null, indent));
        const texts = items.map((it) => (it.kind === "request" ? it.text : "null"));
        expect(texts.join()).not.toMatch(/[\r\n]/);
        expect(texts.map((it) => JSON.parse(it))).toEqual(JSON.parse(JSON.stringify(messages)));
        expect(items.map((it) => "id" in it && it.id)).toEqual(messages.map(({ id }) => JSON.stringify(id)));
      },
    ),
    SEEDED,
  );
});

test("a key is found to stand twice exactly when it does", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom("a", '"', "\\", ":", "__proto__"), values)), (entries) => {
      const text = `[{"in":{${entries.map((entry) => entry.map((it) => JSON.stringify(it)).join(":"))}}}]`;
      expect(ambiguityOf(text, JSON.parse(text)) !== null).toBe(new Map(entries).size < entries.length);
    }),
    SEEDED,
  );
});

test("any line is read without an exception", () => {
  const field = fc.constantFrom("id", "method", "params", "result", "error", "ID");
  const lines = fc.oneof(
    awkward,
    fc.json(),
    fc.dictionary(field, values).map((it) => JSON.stringify(it)),
  );
  fc.assert(
    fc.property(lines, (line) => readLine(line).items.length > 0 === (line.trim() !== "")),
    SEEDED,
  );
});

test("taking elements out leaves the rest as it was written", () => {
  const text = '{"result":{"tools":[ {"n":1e400} , 2,"]" ],"next":1.0}}';
  expect(keeping(text, ["result", "tools"], (at) => at !== 1)).toBe(
    '{"result":{"tools":[{"n":1e400},"]"],"next":1.0}}',
  );
  expect(keeping(text, ["result"], (key) => key !== "tools")).toBe('{"result":{"next":1.0}}');
});

test("arguments are the same in any order or spelling, but not with another last digit", () => {
  const form = (text: string) => canonical(text, nodeAt(text, []) ?? expect.fail());
  expect(form('{"a":[1.0,"\\u0062"],"c":null}')).toBe(form('{ "c":null, "a":[1,"b"] }'));
  expect(form('{"id":12345678901234567890}')).not.toBe(form('{"id":12345678901234567891}'));
});
