import http from "node:http";
import type { AddressInfo } from "node:net";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Report } from "../../src/model/review.ts";
import { renderHtml } from "../../src/report/html.ts";
import { chromium as chromiumPath } from "../tools.ts";
import { manyTools } from "./many-tools.ts";
import { aFinding, aHandler, aReport, aReview, at, FULL_REVIEW } from "./reviews.ts";

const FULL = aReport([FULL_REVIEW]);

describe("the HTML report in Chromium", { timeout: 120_000 }, () => {
  let browser: Browser;
  let served = "";
  let requests: string[] = [];
  const server = http.createServer((request, response) => {
    requests.push(request.url ?? "");
    response.setHeader("content-type", "text/html").end(served);
  });

  beforeAll(async () => {
    await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
    browser = await chromium.launch({ executablePath: chromiumPath() });
  }, 120_000);

  afterAll(async () => {
    await browser?.close();
    server.close();
  }, 60_000);

  async function open(report: Report | string, options: BrowserContextOptions = {}) {
    served = typeof report === "string" ? report : renderHtml(report);
    requests = [];
    const page = await browser.newPage(options);
    const heard: string[] = [];
    page.on("console", (message) => heard.push(message.text()));
    page.on("request", (request) => heard.push(new URL(request.url()).pathname));
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/report`);
    return { page, heard };
  }

  const openAll = (page: Page) =>
    page.$$eval("details", (all) => all.map((details) => details.toggleAttribute("open", true)));
  const styleOf = (page: Page, selector: string, property: string) =>
    page.$eval(selector, (element, name) => getComputedStyle(element).getPropertyValue(name), property);

  test("asks for nothing, and its style passes its own policy", async () => {
    const { page, heard } = await open(FULL);
    expect(await page.textContent(".verdict h2")).toBe("Do not run");
    expect(await styleOf(page, ".picture", "display")).toBe("grid");
    expect(heard).toEqual(["/report"]);
    expect(requests).toEqual(["/report"]);
  });

  test("its policy would stop a script, an image or a style that slipped in", async () => {
    const slipped = `<script>document.title = "ran"</script><img src="/image"><style>h1 { display: none }</style><main>`;
    const { page } = await open(renderHtml(FULL).replace("<main>", slipped));
    expect(await page.title()).toBe("Security review: acme-notes-mcp 1.4.0");
    expect(await page.isVisible("h1")).toBe(true);
    expect(requests).toEqual(["/report"]);
  });

  test("the keyboard singles out a box's lines, and opens a finding into its trace", async () => {
    const { page } = await open(FULL);
    const tabTo = async (selector: string) => {
      for (let presses = 0; presses < 60 && !(await page.$(`${selector}:focus`)); presses++)
        await page.keyboard.press("Tab");
    };
    await tabTo(".node.from-0");
    expect(await styleOf(page, "path.from-0", "opacity")).toBe("1");
    expect(Number(await styleOf(page, "path.from-1", "opacity"))).toBeLessThan(0.5);

    await tabTo("#finding-1 summary");
    expect(await styleOf(page, "#finding-1 summary", "outline-style")).toBe("solid");
    expect(await page.isVisible("#finding-1 .steps")).toBe(false);
    await page.keyboard.press("Enter");
    expect(await page.innerText("#finding-1 .steps")).toContain("await execAsync(cmd)");
  });

  test.each([
    ["light", "rgb(255, 255, 255)"],
    ["dark", "rgb(18, 22, 28)"],
  ] as const)("passes axe's accessibility rules, contrast included, in %s", async (colorScheme, background) => {
    const { page } = await open(aReport([FULL_REVIEW, aReview()], [{ target: "./gone", message: "No such folder." }]), {
      colorScheme,
    });
    await openAll(page);
    expect(await styleOf(page, "body", "background-color")).toBe(background);
    await page.evaluate(axe.source);
    const { violations, passes } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
    expect(passes.map(({ id }) => id)).toContain("color-contrast");
  });

  test("prints in light, with every finding open", async () => {
    const { page } = await open(FULL, { colorScheme: "dark" });
    await page.emulateMedia({ media: "print" });
    expect(await styleOf(page, "body", "background-color")).toBe("rgb(255, 255, 255)");
    expect(
      await page.$$eval("details .opened", (all) => [...new Set(all.map((body) => body.checkVisibility()))]),
    ).toEqual([true]);
    expect(await page.isVisible("nav")).toBe(false);
  });

  test.each([320, 850, 1280])("nothing is wider than a screen of %i pixels", async (width) => {
    const long = "x".repeat(300);
    const finding = aFinding({ title: long, message: long, fix: long, tools: [long], location: at(long, 1) });
    const hostile = aReview(
      { subject: { ...FULL_REVIEW.subject, name: long }, reasons: [long], findings: [finding] },
      { tools: [aHandler(long, { does: [`calls ${long}`] })] },
    );
    const { page } = await open(aReport([FULL_REVIEW, hostile]), { viewport: { width, height: 800 } });
    await openAll(page);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
  });

  test.each([3, 150])("the picture of %i tools fits one screen, and its lines meet their boxes", async (count) => {
    const { page } = await open(aReport([aReview({}, { tools: manyTools(count) })]));
    expect((await page.locator(".picture").boundingBox())?.height).toBeLessThan(720);
    const misses = await page.$$eval(".lines path", (paths) =>
      (paths as SVGPathElement[]).flatMap((path) =>
        [0, path.getTotalLength()].map((length, end) => {
          const point = path.getPointAtLength(length);
          const { x, y } = new DOMPoint(point.x, point.y).matrixTransform(path.getScreenCTM() ?? undefined);
          const box = document.querySelector(`.node.${path.classList[end + 1]}`)?.getBoundingClientRect();
          return box ? Math.hypot(x - (end ? box.left : box.right), y - (box.top + box.bottom) / 2) : Number.NaN;
        }),
      ),
    );
    expect(misses.length).toBeGreaterThanOrEqual(6);
    expect(Math.max(...misses)).toBeLessThan(1);
  });
});
