import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/fixtures/**"],
    reporters: ["default", "./scripts/count-reporter.mjs"],
    // Many tests start processes, on CI machines that are slow and shared.
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
