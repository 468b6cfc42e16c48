import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import type { Context } from "../../src/cli/context.ts";
import type { Finding, Verdict } from "../../src/model/review.ts";
import { VERSION } from "../../src/model/version.ts";
import { hiddenCharacters, hostileText, SEEDED } from "../report/hostile.ts";
import { aFinding, aReport, aReview, FULL_REVIEW } from "../report/reviews.ts";
import { command, Screen } from "./harness.ts";

describe("arguments", () => {
  test.each([[["a", "b"]], [["review", "a", "b"]], [["--verbose", "review", "a", "b"]]])(
    "%j reviews a and b",
    async (argv) => {
      expect((await command(argv)).review.mock.calls[0]?.[0]).toEqual(["a", "b"]);
    },
  );

  test("the launch line reaches the review untouched", async () => {
    const { review } = await command("a --offline --env A=b=c --env B= -- --help --live -- x".split(" "));
    expect(review.mock.calls[0]?.[1]).toMatchObject({
      offline: true,
      env: { A: "b=c", B: "" },
      args: ["--help", "--live", "--", "x"],
      cwd: "/project",
    });
  });

  test("--help and --version print to stdout", async () => {
    expect(await command(["review", "--help"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Examples:"),
    });
    expect(await command(["--version"])).toMatchObject({ code: 0, stdout: `${VERSION}\n`, stderr: "" });
  });

  test.each([[[]], [["review"]]])("%j looks for configs, and says so where there are none", async (argv) => {
    const { review, ...result } = await command(argv, { report: aReport([]) });
    expect(review).toHaveBeenCalledWith([], expect.objectContaining({ discover: true }));
    expect(result).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/nothing was reviewed.*Usage: /s),
    });
  });

  test("a target that ends in a colon is named once", async () => {
    const report = { ...aReport([]), errors: [{ target: "npm:", message: "npm: does not name a package." }] };
    expect((await command(["npm:"], { report })).stderr).toBe("mcpassay: npm: does not name a package.\n");
  });

  test("a launch line with no target is refused", async () => {
    const { code, stderr, review } = await command(["--", "a"]);
    expect([code, stderr, review.mock.calls]).toEqual([2, expect.stringContaining("need a target"), []]);
  });

  test.each([
    [["--needs", "write"], "--needs takes only read, not 'write'"],
    [["--baseline", ""], "--baseline needs a value"],
    [["--semgrep-timeout", "soon"], "--semgrep-timeout takes seconds, up to 86400, not 'soon'"],
    [
      ["--baseline", "b.json", "-o", "./b.json"],
      "--output would replace ./b.json, which this run needs. Choose another name",
    ],
    [
      ["--lock", "approved", "-o", "approved"],
      "--output would replace approved, which this run needs. Choose another name",
    ],
    [["--format", "xml"], "--format takes one of terminal, markdown, json, sarif, html, not 'xml'"],
    [["--fail-on", "bad"], "--fail-on takes one of info, low, medium, high, critical, not 'bad'"],
    [["--env", "a-secret"], "--env takes NAME=value, such as --env READ_ONLY=true"],
    [["--ofline"], "unknown option '--ofline' (did you mean --offline?)"],
    [["--output"], "option '-o, --output <file>' argument missing"],
    [[""], "a target is empty: give . for the current folder"],
  ])("%j is refused in one line", async (flags, message) => {
    const result = await command(["a", ...flags]);
    expect(result).toMatchObject({ code: 2, stdout: "", stderr: `mcpassay: ${message}\n` });
    expect(result.review).not.toHaveBeenCalled();
  });
});

describe("exit code", () => {
  const cases: [Verdict, Partial<Finding>, string[], number][] = [
    ["do-not-run", { severity: "critical" }, [], 1],
    ["restrict", { severity: "high", confidence: "medium", advertised: true }, [], 1],
    ["restrict", { severity: "high" }, ["--fail-on", "critical"], 0],
    ["safe-local", { severity: "medium" }, [], 0],
    ["safe-local", { severity: "medium" }, ["--fail-on", "medium"], 1],
    ["safe-local", { severity: "medium", confidence: "low" }, ["--fail-on", "info"], 0],
    ["inconclusive", { severity: "high", confidence: "low" }, [], 3],
    ["inconclusive", { severity: "high", needsNetwork: true }, [], 1],
  ];
  test.each(cases)("%s with %j and %j gives %i", async (verdict, finding, flags, code) => {
    const report = aReport([aReview(), aReview({ verdict, findings: [aFinding(finding)] })]);
    expect((await command(["a", "b", ...flags], { report })).code).toBe(code);
  });

  test("an unread target gives 2, and the others are still reported", async () => {
    const report = aReport([FULL_REVIEW], [{ target: "b", message: "no such file" }]);
    const { code, stdout, stderr } = await command(["a", "b", "--format", "json"], { report });
    expect([code, stderr]).toEqual([2, "mcpassay: b: no such file\n"]);
    expect(JSON.parse(stdout)).toEqual(report);
  });
});

describe("errors", () => {
  test("a message that names its target does not name it twice", async () => {
    const report = aReport([], [{ target: "./gone", message: "./gone does not exist" }]);
    expect((await command(["./gone"], { report })).stderr).toBe("mcpassay: ./gone does not exist\n");
  });

  test("a fault of our own is one line", async () => {
    const review = () => Promise.reject(new TypeError("x is undefined"));
    const stderr = "mcpassay: internal error: x is undefined\n";
    expect(await command(["a"], { review })).toMatchObject({ code: 2, stdout: "", stderr });
  });

  test("hostile text stays one harmless line", async () => {
    await fc.assert(
      fc.asyncProperty(hostileText, hostileText, async (target, message) => {
        const unread = await command(["a"], { report: aReport([], [{ target, message }]) });
        for (const { stderr } of [unread, await command([`--x${target}`])]) {
          expect(stderr).toMatch(/^mcpassay: [^\n]*\n$/);
          expect(hiddenCharacters(stderr)).toEqual([]);
        }
      }),
      SEEDED,
    );
  });

  test("a closed pipe is quiet, and keeps the review's exit code", async () => {
    const setting = { stdout: new Screen({ failure: "EPIPE" }), report: aReport([FULL_REVIEW]) };
    expect(await command(["a"], setting)).toMatchObject({ code: 1, stderr: "" });
  });

  test("a report that was lost is an error", async () => {
    const result = await command(["a"], { stdout: new Screen({ failure: "ENOSPC" }) });
    expect(result).toMatchObject({ code: 2, stderr: "mcpassay: cannot write the report: the disk is full\n" });
  });
});

describe("screen", () => {
  test.each([
    [true, {}, true],
    [false, {}, false],
    [true, { NO_COLOR: "1" }, false],
    [true, { NO_COLOR: "" }, true],
    [true, { TERM: "dumb" }, false],
    [true, { FORCE_COLOR: "0" }, false],
    [false, { FORCE_COLOR: "1" }, true],
  ])("terminal %s with %j: colour %s", async (isTTY, env, colour) => {
    const { stdout } = await command(["a"], { stdout: new Screen({ isTTY }), env });
    expect(stdout.includes("\u001b[")).toBe(colour);
  });

  test.each([
    [{ NO_COLOR: "1" }, 50],
    [{ NO_COLOR: "1", COLUMNS: "40" }, 40],
  ])("in a window of 50 columns with %j, lines reach %i", async (env, width) => {
    const report = aReport([aReview({ reasons: ["x".repeat(200)] })]);
    const { stdout } = await command(["a"], { stdout: new Screen({ isTTY: true, columns: 50 }), env, report });
    expect(Math.max(...stdout.split("\n").map((line) => line.length))).toBe(width);
  });
});

describe("progress", () => {
  afterEach(() => vi.useRealTimers());

  async function progressAfter(milliseconds: number, isTTY: boolean): Promise<string> {
    vi.useFakeTimers();
    const review: Context["review"] = async (_targets, options) => {
      options?.onProgress?.("Fetching a\nb");
      vi.advanceTimersByTime(milliseconds);
      return aReport([aReview()]);
    };
    const stderr = new Screen({ isTTY });
    await command(["a"], { review, stderr });
    vi.advanceTimersByTime(5000);
    return stderr.text;
  }

  test("a slow step is named, then erased", async () => {
    expect(await progressAfter(550, true)).toBe("\r\u001b[K⠋ Fetching a\\nb\r\u001b[K");
  });

  test("a quick review, or one with no terminal, draws nothing", async () => {
    expect(await progressAfter(100, true)).toBe("");
    expect(await progressAfter(5000, false)).toBe("");
  });
});
