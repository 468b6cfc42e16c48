import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { describe, expect, test } from "vitest";
import type { Review } from "../../src/model/review.ts";
import { FIXTURES, listing, reviewFolder, reviewSource, seriousFindings } from "../engine/support.ts";

const root = join(FIXTURES, "for-bundling");

/** All that bundling must leave as it was. Places move, so a finding is known by its tools. */
const essence = (review: Review) => ({
  verdict: review.verdict,
  tools: listing(review.server.tools),
  coverage: review.server.tools.map(({ name, coverage }) => `${name} ${coverage}`).sort(),
  transports: review.server.transports.map(({ kind }) => kind),
  findings: seriousFindings(review)
    .flatMap(({ rule, severity, tools }) => tools.map((tool) => `${tool} ${rule} ${severity}`))
    .sort(),
});

describe("a bundle with the SDK and zod inlined is reviewed like its source", () => {
  test.each<[string, BuildOptions]>([
    ["ESM", { format: "esm" }],
    ["ESM, minified", { format: "esm", minify: true }],
    ["CommonJS", { format: "cjs" }],
    ["CommonJS, minified", { format: "cjs", minify: true }],
    ["CommonJS for ES2016", { format: "cjs", target: "es2016" }],
    ["CommonJS for ES2016, minified", { format: "cjs", target: "es2016", minify: true }],
  ])("%s", async (_, options) => {
    const { outputFiles = [] } = await build({
      entryPoints: [join(root, "server.js")],
      bundle: true,
      platform: "node",
      write: false,
      logLevel: "silent",
      ...options,
    });
    const bundle = outputFiles[0]?.text ?? "";
    expect(bundle).not.toMatch(/(from|require\()\s*"(zod|@modelcontextprotocol)/);
    const review = reviewSource(bundle, options.format === "esm" ? "server.mjs" : "server.cjs");
    expect(essence(review)).toEqual(essence(reviewFolder(root)));
  });
});
