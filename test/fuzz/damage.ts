import fc from "fast-check";

/** FUZZ_TIMES multiplies the runs and FUZZ_SEED picks others, for a long search by hand. */
export const runs = (numRuns: number) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: numRuns * Number(process.env.FUZZ_TIMES ?? 1),
  endOnFailure: true,
});

/** fast-check favours the ends of a range, and a file is to be damaged all over. */
export const anyPlace = fc.noBias(fc.nat(2 ** 30));

const TOKEN = /\w+|\s+|./g;
const ODD = [..."()[]{}<>\"'`\\/,.:;=*#@-!|&$%\n\t\0\ufeff", "", "null", "-1", "1e999", "__proto__", "constructor"];

/** The text with a few of its words and marks dropped, replaced by odd ones, or copied from elsewhere in it. */
export function damagedText(text: string): fc.Arbitrary<string> {
  const tokens = text.match(TOKEN) ?? [];
  const put = fc.oneof(
    fc.constantFrom(...ODD),
    fc.tuple(anyPlace, fc.nat(6)).map(([from, length]) =>
      tokens
        .slice(from % tokens.length)
        .slice(0, length)
        .join(""),
    ),
  );
  return fc.array(fc.tuple(anyPlace, fc.nat(3), put), { minLength: 1, maxLength: 3 }).map((edits) => {
    const edited = [...tokens];
    for (const [at, dropped, word] of edits) edited.splice(at % tokens.length, dropped, word);
    return edited.join("");
  });
}

const ODD_VALUES = [null, true, -1, 1e300, "", "..", "constructor", "a\0b", "%", [], [null], [[]], {}, { toString: 1 }];

/** Valid JSON, in which a few values are of a kind that the format does not expect. */
export function damagedJson(text: string): fc.Arbitrary<string> {
  let count = 0;
  JSON.parse(text, (_, value) => (count++ < 0 ? null : value));
  return fc
    .array(fc.tuple(anyPlace, fc.constantFrom(undefined, ...ODD_VALUES)), { minLength: 1, maxLength: 3 })
    .map((edits) => {
      const changes = new Map(edits.map(([at, value]) => [at % count, value]));
      let at = -1;
      return JSON.stringify(JSON.parse(text, (_, value) => (changes.has(++at) ? changes.get(at) : value)) ?? null);
    });
}

export function damaged(text: string): fc.Arbitrary<string> {
  try {
    return fc.oneof(damagedText(text), { weight: 3, arbitrary: damagedJson(text) });
  } catch {
    return damagedText(text);
  }
}
