import { upload } from "../edge/client.ts";
import { expect, expectAccessible, settled, test } from "./fixtures.ts";

const LOOKS = [
  { name: "light, on a desktop", colorScheme: "light", viewport: { width: 1440, height: 900 } },
  { name: "dark, on a phone", colorScheme: "dark", viewport: { width: 375, height: 740 } },
] as const;

for (const { name, ...look } of LOOKS) {
  test.describe(name, () => {
    test.use(look);

    test("every page loads, fits the screen and passes axe", async ({ page, open, fleet }) => {
      const { id: zone } = await fleet.admin.createZone({ name });
      const { keyId, certificate } = await upload(fleet, "region: EU", zone);
      const headings = {
        "/?policy=not country: FR&compare=region: EU": "Where may a key live?",
        [`/certificates?zone=${zone}`]: "Certificates",
        "/certificates/upload": "Upload a certificate",
        [`/certificates/${zone}/${certificate.id}`]: certificate.hosts[0] as string,
        [`/keys?zone=${zone}`]: "Keys",
        "/keys/exposed": "Exposed keys",
        [`/keys/${zone}/${keyId}/policy`]: "Change a key's policy",
        "/fleet?colo=FRA": "Fleet",
        "/live": "Health",
        "/rotation": "Rotation",
        "/audit": "Audit log",
        [`/audit/report?zone=${zone}`]: "Key custody report",
        "/zones": "Zones",
        "/tokens": "Tokens",
        "/settings": "Settings",
        "/nowhere": "Page not found",
      };
      await open("/zones");
      for (const [path, heading] of Object.entries(headings)) {
        await page.evaluate((path) => history.pushState(null, "", path), path);
        await expect(page.getByRole("heading", { level: 1 })).toHaveText(heading);
        await settled(page);
        await expect(page.getByRole("alert"), path).toHaveCount(0);
        expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(look.viewport.width);
        await expectAccessible(page);
      }
    });
  });
}

test("the chosen theme outlasts a reload", async ({ page, open }) => {
  await open("/zones");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await page.reload();
  await settled(page);
  expect(await background()).not.toBe(light);
});

test("the first page is under 700 kB as sent", async ({ page, open, requests }) => {
  await open("/");
  await page.evaluate(() => document.fonts.ready);
  const sizes = await Promise.all(requests.map((request) => request.sizes()));
  expect(requests.some((request) => request.url().endsWith(".wasm"))).toBe(true);
  expect(sizes.reduce((sum, size) => sum + size.responseBodySize + size.responseHeadersSize, 0)).toBeLessThan(700_000);
});
