import fc from "fast-check";
import { expect, test } from "vitest";
import { dot, solverOf } from "../../src/deep/algebra.ts";
import { isForeign } from "../../src/deep/english.ts";
import { examples } from "../../src/deep/examples/index.ts";
import { middleLayers } from "../../src/deep/layers.ts";
import { piecesOf } from "../../src/deep/statements.ts";

test("the solver's answer solves the system", () => {
  const vector = fc.array(fc.integer({ min: -5, max: 5 }), { minLength: 4, maxLength: 4 });
  fc.assert(
    fc.property(fc.array(vector, { minLength: 1, maxLength: 8 }), (rows) => {
      const points = rows.map((row) => Float64Array.from(row));
      const matrix = points.map((a) => Float64Array.from(points, (b) => dot(a, b) + Number(a === b)));
      const wanted = rows.map((_, index) => index - 2);
      const x = solverOf(rows.length, (i, j) => matrix[i]?.[j] ?? 0)(wanted);
      for (const [index, row] of matrix.entries()) expect(dot(row, x)).toBeCloseTo(index - 2, 6);
    }),
    { seed: 1 },
  );
});

test("any hundred characters of a long sentence lie whole in one short piece", () => {
  fc.assert(
    fc.property(fc.nat(1500), fc.nat(1500), (before, after) => {
      const wanted = "x".repeat(100);
      const pieces = piecesOf(".".repeat(before) + wanted + ".".repeat(after));
      return pieces.some((piece) => piece.includes(wanted)) && pieces.every(({ length }) => length <= 300);
    }),
    { seed: 1 },
  );
});

test.each([
  ["Gibt die Summe der beiden Zahlen zurück.", true],
  ["Devuelve la suma de los dos números.", true],
  ["Laskee kahden luvun summan ja palauttaa tuloksen käyttäjälle heti.", true],
  ["返回两个数字的和", true],
  ["Highest cost per job in whole euros, e.g. 12", false],
  ["Locale codes, e.g. 'en', 'de', 'la'", false],
  ["The label of the column, such as '名前'.", false],
])("%s is in another language: %s", (text, expected) => {
  expect(isForeign(text)).toBe(expected);
});

test("the middle layers are found by their names, or not at all", () => {
  const name = (index: number) => `/0/auto_model/encoder/layer.${index}/output/LayerNorm/LayerNormalization_output_0`;
  const names = Array.from({ length: 12 }, (_, index) => name(index));
  expect(middleLayers(Buffer.from(names.join("\n")))).toEqual([name(5), name(6)]);
  expect(middleLayers(Buffer.from("/blocks.3/mlp/Add_output_0"))).toEqual([]);
});

test("no example is repeated, and none names a real host", () => {
  const texts = examples().map(({ text }) => text);
  expect(new Set(texts).size).toBe(texts.length);
  expect(texts.filter((text) => /(?::\/\/|@)(?![\w.]*example\.test)/.test(text))).toEqual([]);
});
