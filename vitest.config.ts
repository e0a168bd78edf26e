import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Most tests wait on real processes, so even two cores have room for two at once.
    maxWorkers: 2,
    projects: [
      { test: { name: "unit", include: ["{schemas,core,sdk,cli,web}/**/*.test.ts"], testTimeout: 60_000 } },
      { test: { name: "system", include: ["tests/**/*.test.ts"], testTimeout: 180_000, hookTimeout: 180_000 } },
      "worker/*/vitest.config.ts",
    ],
  },
});
