import { PassThrough } from "node:stream";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { StdioWire } from "../../src/live/client/stdio.ts";
import { withLastWords } from "../../src/live/last-words.ts";
import { plainArguments } from "../../src/live/plain-arguments.ts";
import type { Fields } from "../../src/model/live.ts";
import type { Json } from "../../src/model/server-map.ts";

const SEEDED = { seed: 20_260_101, numRuns: 150 };
const PLACES = { file: "/workspace/example.txt", folder: "/workspace" };

test("messages survive banners, a BOM, CRLF, batches and any cut between chunks", () =>
  fc.assert(
    fc.asyncProperty(fc.string({ unit: "grapheme" }), fc.integer({ min: 1, max: 40 }), async (text, size) => {
      const sent = [1, 2, 3].map((id) => ({ id, result: { text } }));
      const bytes = Buffer.from(`\uFEFF${JSON.stringify(sent[0])}\r\n{ a banner\n\n${JSON.stringify(sent.slice(1))}\n`);
      const output = new PassThrough();
      const wire = new StdioWire(new PassThrough(), output);
      const received: Fields[] = [];
      await new Promise((closed) => {
        void wire.open({ message: (message) => received.push(message), closed });
        for (let at = 0; at < bytes.length; at += size) output.write(bytes.subarray(at, at + size));
        output.end();
      });
      expect([received, wire.stray?.first]).toEqual([sent, "{ a banner"]);
    }),
    SEEDED,
  ));

test("plain arguments fit their schema", () => {
  const tree: z.ZodType = z.object({ name: z.string(), next: z.lazy(() => tree).optional() });
  const schema = z.toJSONSchema(
    z.object({
      path: z.string(),
      url: z.url(),
      kind: z.enum(["a", "b"]),
      share: z.number().gt(0).lt(1),
      count: z.number().int().min(10),
      code: z.string().length(12),
      pair: z.tuple([z.boolean(), z.literal(4)]),
      trees: z.array(tree).min(2),
      either: z.union([z.null(), z.object({ id: z.number() })]),
      left: z.string().optional(),
    }),
  ) as Json;
  const made = plainArguments(schema, PLACES);
  expect(new Ajv2020({ strict: false, validateFormats: false }).validate(schema as object, made)).toBe(true);
  expect(made).toMatchObject({ path: PLACES.file, url: "https://given.example.test/" });
  expect([made.left, plainArguments(schema, PLACES, true).left]).toEqual([undefined, "example"]);
});

test("any schema gives arguments of a bounded size", () => {
  const keyword = fc.constantFrom(
    ..."type items properties required anyOf allOf $ref enum minItems minLength a".split(" "),
  );
  const leaf = fc.constantFrom<Json>("#", "object", "array", "a", 1e9, -1, null, ["a"]);
  const { schema } = fc.letrec<{ schema: Json }>((tie) => ({
    schema: fc.oneof(
      { maxDepth: 4 },
      leaf,
      fc.array(tie("schema"), { maxLength: 3 }),
      fc.dictionary(keyword, tie("schema")),
    ),
  }));
  const endless = { required: ["a"], properties: { a: { items: { $ref: "#" }, minItems: 1e9 } } };
  fc.assert(
    fc.property(schema, (given) => JSON.stringify(plainArguments(given, PLACES)).length < 1_000_000),
    { ...SEEDED, examples: [[endless]] },
  );
});

test("last words name the cause, and not the stack", () => {
  const python =
    "Traceback (most recent call last):\n  File \"a.py\", line 1\n    main()\n\u001b[31mKeyError: 'TOKEN'\u001b[0m\n";
  expect(withLastWords("It exited", python)).toBe(`It exited. Its last words: "KeyError: 'TOKEN'"`);
  expect(withLastWords("It exited", "\n")).toBe("It exited.");
});
