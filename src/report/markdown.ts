import type { Report } from "../model/review.ts";
import { aside, code, list, paragraph, type Section, section, strong } from "./document/blocks.ts";
import { type Context, contextsOf } from "./document/context.ts";
import { VERDICT_MEANINGS } from "./document/labels.ts";
import { byline, contents, DISCLAIMER, datedWords, warnings } from "./document/overview.ts";
import { sectionsOf } from "./document/sections.ts";
import { writeMarkdown } from "./markdown/write.ts";
import { condensedReasons, subjectWords, tally, VERDICT_WORDS } from "./wording.ts";

/** The written review, in GitHub's Markdown. */
export function renderMarkdown(report: Report): string {
  return writeMarkdown([
    ...section("Security reviews", contents(report)),
    ...contextsOf(report).flatMap(written),
    ...warnings(report),
  ]);
}

function written(context: Context): Section[] {
  const { review, report } = context;
  return section(
    ["Security review: ", code(subjectWords(review.subject))],
    [
      ...paragraph(byline(context)),
      ...paragraph([
        strong(`Verdict: ${VERDICT_WORDS[review.verdict]}`),
        ` (${tally(review)}). `,
        VERDICT_MEANINGS[review.verdict],
      ]),
      ...list(condensedReasons(review)),
      ...aside([datedWords(report), ". ", DISCLAIMER]),
      ...sectionsOf(context),
    ],
  );
}
