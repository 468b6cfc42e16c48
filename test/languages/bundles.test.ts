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
    .flatMap(({ rule, severity, tools }) =>
      (tools.length > 0 ? tools : ["server"]).map((tool) => `${tool} ${rule} ${severity}`),
    )
    .sort(),
});

async function reviewBundled(folder: string, options: BuildOptions): Promise<Review> {
  const { outputFiles = [] } = await build({
    entryPoints: [join(folder, "server.js")],
    bundle: true,
    platform: "node",
    write: false,
    logLevel: "silent",
    ...options,
  });
  const bundle = outputFiles[0]?.text ?? "";
  expect(bundle).not.toMatch(/(from|require\()\s*"(zod|express|hono|@modelcontextprotocol)/);
  return reviewSource(bundle, options.format === "esm" ? "server.mjs" : "server.cjs");
}

describe("a bundle with the SDK and zod inlined is reviewed like its source", () => {
  test.each<[string, BuildOptions]>([
    ["ESM", { format: "esm" }],
    ["ESM, minified", { format: "esm", minify: true }],
    ["CommonJS", { format: "cjs" }],
    ["CommonJS, minified", { format: "cjs", minify: true }],
    ["CommonJS for ES2016", { format: "cjs", target: "es2016" }],
    ["CommonJS for ES2016, minified", { format: "cjs", target: "es2016", minify: true }],
  ])("%s", async (_, options) => {
    expect(essence(await reviewBundled(root, options))).toEqual(essence(reviewFolder(root)));
  });
});

describe("a minified bundle with a web framework inlined is reviewed like its source", () => {
  test.each([
    "express-open",
    "express-token-required",
    "express-refusal-falls-through",
    "hono-token-on-other-route",
    "sdk2-express",
    "commonjs-low-level",
    "gateway",
  ])("%s", async (name) => {
    const folder = join(FIXTURES, name);
    const review = await reviewBundled(folder, { format: "esm", minify: true });
    expect(essence(review)).toEqual(essence(reviewFolder(folder)));
  });
});
