import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page, type Request } from "@playwright/test";
import { createClient } from "../../sdk/client.ts";
import { CITIES, startFleet, type TestColo, type TestFleet } from "../support/fleet.ts";
import { TestCa } from "../support/openssl.ts";

export { expect };

const COLOS: TestColo[] = [
  { id: "FRA", ...CITIES.FRA, labels: { security: ["high"], compliance: ["fips"] } },
  { id: "AMS", ...CITIES.AMS, labels: { security: ["standard"] } },
  { id: "IAD", ...CITIES.IAD, labels: { security: ["high"], compliance: ["fips", "fedramp"] } },
  { id: "RUN", city: "Saint-Denis", country: "RE", lat: -20.89, lon: 55.51 },
  "WAW",
  "CDG",
  "NRT",
];

interface Fixtures {
  /** Every request that the page has made. */
  requests: Request[];
  /** Opens a path of the console, signed in as an admin unless another token is given. */
  open(path: string, token?: string): Promise<void>;
}

export const test = base.extend<Fixtures, { colos: TestColo[]; fleet: TestFleet; ca: TestCa }>({
  // A file that sets this gets a fleet of its own.
  colos: [COLOS, { scope: "worker", option: true }],
  fleet: [
    async ({ colos }, use) => {
      const fleet = await startFleet({ colos });
      await use(fleet);
      await fleet.stop();
    },
    { scope: "worker", timeout: 240_000 },
  ],
  ca: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const ca = new TestCa();
      await use(ca);
      ca.remove();
    },
    { scope: "worker" },
  ],

  // Every test also checks that the page threw nothing, kept to its content security policy and called no other host.
  requests: [
    async ({ page, fleet }, use) => {
      const requests: Request[] = [];
      const faults: string[] = [];
      page.on("request", (request) => requests.push(request));
      page.on("pageerror", (error) => faults.push(String(error)));
      await page.exposeFunction("reportViolation", (violation: string) => faults.push(violation));
      await page.addInitScript(`addEventListener("securitypolicyviolation",
        (event) => reportViolation(event.violatedDirective + " blocked " + event.blockedURI))`);
      await use(requests);
      expect(faults).toEqual([]);
      expect([...new Set(requests.map((request) => new URL(request.url()).origin))]).toEqual([fleet.api]);
    },
    { auto: true },
  ],

  open: async ({ page, fleet }, use) => {
    await use(async (path, token = fleet.adminToken) => {
      const { code } = await createClient({ api: fleet.api, token }).createSignInCode();
      await page.goto(`${fleet.api}${path}#code=${code}`);
      await settled(page);
    });
  },
});

export async function settled(page: Page): Promise<void> {
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await expect(page.getByText("Loading…")).toHaveCount(0);
}

export async function expectAccessible(page: Page): Promise<void> {
  // Legacy mode runs in the page itself; the default opens a second page for each check.
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ preload: false, resultTypes: ["violations"] })
    .analyze();
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`));
  expect.soft(found, page.url()).toEqual([]);
}
