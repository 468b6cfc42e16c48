import type { Report } from "../../model/review.ts";
import { groupedBy } from "../../util/grouped.ts";
import {
  configuredWords,
  counted,
  coverageWords,
  languageWords,
  sdkWords,
  subjectWords,
  tally,
  tellingEntry,
  transportWords,
} from "../wording.ts";
import { inSummaryOrder } from "../worst-first.ts";
import {
  aside,
  type Block,
  badge,
  code,
  type Fact,
  facts,
  joined,
  link,
  list,
  type Section,
  section,
  type Text,
  table,
} from "./blocks.ts";
import { type Context, contextsOf } from "./context.ts";
import { verdictBadge } from "./labels.ts";

const RUNTIMES = new Map([
  ["JavaScript", "Node.js"],
  ["TypeScript", "Node.js"],
  ["Python", "Python"],
  ["Go", "a compiled Go program"],
]);

export const DISCLAIMER =
  "This is an automated review of the version named here, on the date shown. It is not a certification, and it cannot show that a server has no flaws.";

export function datedWords({ date, generator }: Pick<Report, "date" | "generator">): string {
  return `Reviewed on ${date.slice(0, 10)} by ${generator.name} ${generator.version}`;
}

/** Language, SDK and transports, under the name. */
export function byline({ review: { server } }: Context): Text {
  const language = server.language === "unknown" ? "" : languageWords(server.language);
  const sdk = server.sdk ? [code(server.sdk.name), server.sdk.version ? ` ${server.sdk.version}` : ""] : "";
  const kinds = server.transports.map((one) => transportWords({ ...one, binding: null, conditional: false }));
  return joined([language, sdk, [...new Set(kinds)].join(", ")], " · ");
}

export function overview({ review: { server, subject }, anchor, place }: Context): Section[] {
  const transports = groupedBy(server.transports, transportWords).map(
    ([one]): Fact => ["Transport", [transportWords(one), ", at ", place(one.location)]],
  );
  const { configured } = subject;
  const offers = [
    coverageWords(server.tools),
    counted(server.resources.length, "resource"),
    counted(server.prompts.length, "prompt"),
  ];
  const rows = facts([
    ...(transports.length > 0 ? transports : [["Transport", "none found"] as Fact]),
    ["Offers", offers.join(", ")],
    ["Runtime", RUNTIMES.get(languageWords(server.language)) ?? ""],
    ["SDK", server.sdk ? sdkWords(server.sdk) : ""],
    ["Source", code(configured ? (configured.runs ?? "") : subject.target)],
    ["Started by", configured ? [configuredWords(configured), ", at ", place(configured.location)] : ""],
    ["Entry point", code(subject.entry ?? "")],
    ["Hash of its files", code(subject.hash ?? "")],
  ]);
  return section("Server overview", rows, { id: anchor("overview") });
}

/** One row for each target, where a report has more than one review or a target that could not be read. */
export function contents(report: Report): Block[] {
  if (report.reviews.length === 1 && report.errors.length === 0) return [];
  const order = inSummaryOrder(report.reviews);
  const contexts = contextsOf(report).sort((a, b) => order.indexOf(a.review) - order.indexOf(b.review));
  const reviewed = contexts.map(({ review, anchor }): Text[] => {
    const entry = tellingEntry(review, report);
    const name = [link(subjectWords(review.subject), `#${anchor("review")}`), ...(entry ? [" ", code(entry)] : [])];
    const { configured } = review.subject;
    return [
      configured ? [...name, ", in ", configuredWords(configured)] : name,
      verdictBadge(review.verdict),
      tally(review),
    ];
  });
  const unread = report.errors.map(({ target, message }) => [
    code(target),
    badge("could not be read", "unsure"),
    message,
  ]);
  return [...aside(`${datedWords(report)}.`), ...table(["Server", "Verdict", "Result"], [...reviewed, ...unread])];
}

export function warnings({ warnings: all = [] }: Report): Section[] {
  return section(
    "Warnings about the configuration of this review",
    list(all.map(({ source, message }) => [code(source), ": ", message])),
  );
}
