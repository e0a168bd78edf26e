// Needs `node scripts/build.ts workers console`.
import { defineConfig } from "@playwright/test";
import { chromiumPath } from "./tests/browser/chromium.ts";

export default defineConfig({
  testDir: "tests/browser",
  testMatch: "*.spec.ts",
  workers: 1,
  forbidOnly: true,
  timeout: 240_000,
  expect: { timeout: 45_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 45_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromiumPath() },
  },
});
