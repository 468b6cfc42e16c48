import type { ChecklistAnswer } from "../../model/review.ts";
import { groupedBy } from "../../util/grouped.ts";
import { openQuestions, withRanges } from "../wording.ts";
import { joined, list, paragraph, type Section, section, strong, type Text, table } from "./blocks.ts";
import type { Context } from "./context.ts";
import { statusBadge } from "./labels.ts";

const MOST_GAPS = 100;
const MOST_PLACES = 3;

const GROUPS = new Map([
  ["A", "Transport and access"],
  ["B", "What the tools can do"],
  ["C", "Text that reaches the model"],
  ["D", "Input"],
  ["E", "Secrets and data"],
  ["F", "Operation"],
  ["G", "Supply chain"],
  ["H", "The client's configuration"],
  ["I", "At run time"],
]);

export function notChecked({ review, anchor }: Context): Section[] {
  const gaps = review.notChecked.map(({ what, why }): Text => [what, ": ", why]);
  const left = gaps.length > MOST_GAPS ? [`${gaps.length - MOST_GAPS} more are in the JSON report.`] : [];
  const unchecked = review.checklist.filter(({ status }) => status === "not-checked");
  const items = groupedBy(unchecked, ({ detail }) => detail).map((same) => [
    `Checklist ${withRanges(same.map(({ id }) => id))}: `,
    same[0].detail,
  ]);
  const doubts = review.doubts.filter((doubt) => !review.notChecked.some(({ why }) => why === doubt));
  const all = list([...doubts, ...gaps.slice(0, MOST_GAPS), ...left, ...items]);
  const questions = openQuestions(review).map(({ id, detail }) => [strong(id), " ", detail]);
  const blocks = [
    ...(all.length > 0 ? all : paragraph("The review noted no gaps.")),
    ...section("Questions for a person", list(questions)),
  ];
  return section("What was not checked", blocks, { id: anchor("not-checked") });
}

export function checklist(context: Context): Section[] {
  const groups = groupedBy(context.review.checklist, ({ id }) => id.charAt(0)).flatMap((items) => {
    const letter = items[0].id.charAt(0);
    const rows = table(
      ["Item", "Question", "Answer", "Why"],
      items.map((item) => row(item, context)),
    );
    const counts = groupedBy(items, ({ status }) => status).map((same) => [
      `${same.length} `,
      statusBadge(same[0].status),
    ]);
    return section(`${letter}. ${GROUPS.get(letter) ?? "Other"}`, rows, { teaser: joined(counts, " · ") });
  });
  return section("Appendix: the checklist", groups, { id: context.anchor("checklist") });
}

function row({ id, question, status, detail, evidence, answer }: ChecklistAnswer, { place }: Context): Text[] {
  const places = joined(evidence.slice(0, MOST_PLACES).map(place), ", ");
  const more = evidence.length > MOST_PLACES ? `and ${evidence.length - MOST_PLACES} more` : "";
  const given = answer ? [strong("A person answered:"), " ", answer.note] : "";
  return [
    id,
    question,
    [statusBadge(status), answer ? " (by a person)" : ""],
    joined([detail, places, more, given], " "),
  ];
}
