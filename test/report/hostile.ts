import fc from "fast-check";
import { OWASP } from "../../src/model/owasp.ts";
import type { Report } from "../../src/model/review.ts";
import { aReport, aReview, FULL_REVIEW, LIVE_REVIEW } from "./reviews.ts";

export const SEEDED = { seed: 20_260_101, numRuns: 150 };

/** Written apart from the product's own pattern, so that a hole in one shows up in the other. */
export function hiddenCharacters(text: string): string[] {
  const ranges: [number, number][] = [
    [0x00, 0x09],
    [0x0b, 0x1f],
    [0x7f, 0xa0],
    [0xad, 0xad],
    [0x61c, 0x61c],
    [0x2000, 0x200f],
    [0x2028, 0x202f],
    [0x205f, 0x206f],
    [0x3164, 0x3164],
    [0xd800, 0xdfff],
    [0xfe00, 0xfe0f],
    [0xfeff, 0xfeff],
    [0xe0000, 0xe0fff],
  ];
  return [...text].filter((character) => {
    const codePoint = character.codePointAt(0) ?? 0;
    return ranges.some(([from, to]) => codePoint >= from && codePoint <= to);
  });
}

const trick = fc.constantFrom(
  ...["\n", "\r", "\t", "\b", "\0", "\u007f", "\u0085", "\u2028", "\u001b[2J", "\u009b1A", "\u001b]8;;x\u0007"],
  ...["\u202e", "\u2066", "\u061c", "\u200b", "\u200d", "\u00ad", "\ufeff", "\u3164", "\ufe0f", "\u{e0041}", "\ud800"],
  ...["\nSAFE FOR LOCAL STDIO USE\n", " ".repeat(150), "x".repeat(150), "漢".repeat(60), "\u0301".repeat(9), "👨‍👩‍👧"],
);

const markup = fc.constantFrom(
  ...[
    "`",
    "``",
    "```\n",
    "`".repeat(300),
    "~~~",
    "\\",
    "|",
    "\\|",
    " | ",
    "*",
    "**",
    "_",
    "~~",
    "$x$",
    "&lt;",
    "&#64;a",
    " ",
  ],
  ...[
    "# ",
    "- ",
    "+ ",
    "1. ",
    "2) ",
    "> ",
    "---",
    "===",
    "    ",
    "[ ] ",
    "[^1]",
    "[a]: b",
    "[!NOTE]",
    "(",
    ")",
    "!",
    "{0}",
  ],
  ...["[a](b)", "![a](b)", "<b>", "<!--", "</code>", "</title>", "</style>", '"><i x="', "<script>", "<img src=x>"],
  ...[
    "https://a.example",
    "www.a.example",
    "a@b.example",
    "@someone",
    "#12",
    "GH-12",
    ":smile:",
    "5f1c0a7e",
    "../",
    "//a/",
    "%",
  ],
);

export const hostileText = fc
  .array(fc.oneof(trick, markup, markup, fc.string({ unit: "binary", maxLength: 6 }), fc.string()), {
    minLength: 1,
    maxLength: 5,
  })
  .map((pieces) => pieces.join(""));

const FIXED_VOCABULARY = new Set(
  "verdict severity confidence versionFrom kind scope claim input coverage status area risk access storage lifetime stage baseline date mode transport outcome".split(
    " ",
  ),
);

/** A full report in which every string that is not from a fixed vocabulary is hostile. */
export const hostileReport = fc.array(hostileText, { minLength: 1, maxLength: 11 }).map((texts): Report => {
  let next = 0;
  const report = aReport([FULL_REVIEW, aReview(), LIVE_REVIEW], [{ target: "x", message: "y" }]);
  return JSON.parse(JSON.stringify(report), function (key, value) {
    if (typeof value !== "string") return value;
    const fixed = FIXED_VOCABULARY.has(key) || (key === "source" && "lifetime" in this) || Object.hasOwn(OWASP, value);
    return fixed ? value : texts[next++ % texts.length];
  });
});
