import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { HandlerSummary } from "../../src/model/review.ts";
import { MOST_GROUPS, reachOf } from "../../src/report/html/reach.ts";
import { renderHtml } from "../../src/report/html.ts";
import { visible } from "../../src/report/visible.ts";
import { hiddenCharacters, hostileReport, SEEDED } from "./hostile.ts";
import { manyTools } from "./many-tools.ts";
import { parsed } from "./pages.ts";
import { aHandler, aReport, aReview, FULL_REVIEW } from "./reviews.ts";

test("every link leads to one part of the page, also with several reviews", () => {
  const page = parsed(renderHtml(aReport([FULL_REVIEW, aReview(), FULL_REVIEW])));
  const ids = page.values("id");
  expect(new Set(ids).size).toBe(ids.length);
  expect(page.values("href").length).toBeGreaterThan(20);
  expect(page.values("href").filter((href) => !ids.includes(href.slice(1)))).toEqual([]);
});

describe("the picture", () => {
  const drawn = (tools: HandlerSummary[]) => {
    const { groups, targets } = reachOf(tools);
    return groups.map(
      (group) =>
        `${group.tools.map(({ name }) => name)}: ${group.links.map(({ target }) => targets[target]?.title).join(", ")}`,
    );
  };

  test("joins each tool to what it reaches", () => {
    expect(drawn(FULL_REVIEW.server.tools).sort()).toEqual([
      "debug: Not known",
      "delete_note: Changes or deletes files",
      "import_page: Changes or deletes files, Calls any address",
      "search_notes: Runs shell commands or code, Reads files",
      "ノート共有: Calls a service, Uses credentials, Not known",
    ]);
  });

  test("says 'nothing' only of a tool that was followed to its end and does nothing", () => {
    const tools = [
      aHandler("a"),
      aHandler("b", { coverage: "partial" }),
      aHandler("c", { does: ["inspects files"] }),
      aHandler("d", { risk: "medium" }),
    ];
    expect(drawn(tools)).toEqual(["d,c: Something else", "b: Not known", "a: Nothing outside the server"]);
  });

  test("holds 150 tools in a few boxes, and draws a whole line only where it is true of each tool", () => {
    const tools = manyTools(150);
    const { groups, targets } = reachOf(tools);
    expect(groups).toHaveLength(MOST_GROUPS);
    expect(groups.flatMap((group) => group.tools)).toHaveLength(150);
    for (const group of groups) {
      const own = group.tools.map((tool) => reachOf([tool]).targets.map(({ title }) => title));
      const lines = group.links.map(({ target, all }) => [targets[target]?.title, all]);
      const expected = [...new Set(own.flat())].map((title) => [title, own.every((titles) => titles.includes(title))]);
      expect(lines.sort()).toEqual(expected.sort());
    }
  });
});

test("hostile text makes no element, attribute or comment, and is shown", () => {
  const OWN_ELEMENTS = new Set(
    `#document #documentType #text html head meta title style body main header footer article section nav details summary div
    h1 h2 h3 p ul ol li dl dt dd table thead tbody tr th td pre code span strong b small a wbr figure figcaption svg path`.split(
      /\s+/,
    ),
  );
  const OWN_ATTRIBUTES =
    /^(lang|charset|http-equiv|content|name|id|class|href|scope|data-label|tabindex|aria-\w+|viewBox|preserveAspectRatio|d)$/;
  fc.assert(
    fc.property(hostileReport, (report) => {
      const html = renderHtml(report);
      const page = parsed(html);
      expect(hiddenCharacters(html)).toEqual([]);
      expect(page.faults).toEqual([]);
      expect(page.nodes.map(({ nodeName }) => nodeName).filter((name) => !OWN_ELEMENTS.has(name))).toEqual([]);
      expect(page.elements.flatMap(({ attrs }) => attrs).filter(({ name }) => !OWN_ATTRIBUTES.test(name))).toEqual([]);
      expect(page.values("href").filter((href) => !/^#[\w-]+$/.test(href))).toEqual([]);
      expect(page.texts(/^(style|title)$/)).toHaveLength(2);
      expect(page.texts(/^code$/)).toContain(visible(report.reviews[0]?.server.tools[0]?.name ?? ""));
    }),
    { ...SEEDED, numRuns: 60 },
  );
}, 60_000);
