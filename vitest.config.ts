import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/fixtures/**"],
    reporters: ["default", "./scripts/count-reporter.mjs"],
    // No test may reach a real service. Those of the supply chain start their own, and turn lookups on.
    env: { MCPASSAY_LOOKUPS: "off" },
    // Many tests start processes, on CI machines that are slow and shared.
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
