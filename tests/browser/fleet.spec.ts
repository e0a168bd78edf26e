import { readFileSync } from "node:fs";
import { EU_BUT_FRANCE, signAt, upload } from "../edge/client.ts";
import type { TestFleet } from "../support/fleet.ts";
import { expect, expectAccessible, test } from "./fixtures.ts";
import { areaInColour, button, chooseFile, fact, marker, row, STRONG_ARC_AREA } from "./views.ts";

test.use({ colos: [["FRA", "AMS", "WAW", "CDG", "NRT"], { scope: "worker" }] });
// Each step leaves the fleet as the next one needs it.
test.describe.configure({ mode: "serial" });

let key: Awaited<ReturnType<typeof upload>>;
test.beforeAll(async ({ fleet }) => {
  key = await upload(fleet, EU_BUT_FRANCE);
});

const coloOf = async (fleet: TestFleet, id: string) =>
  (await fleet.admin.getFleet()).colos.find((colo) => colo.id === id);

test("health shows forwards as they happen", async ({ page, open, fleet }) => {
  await open("/live");
  const forwards = row(page.getByRole("table", { name: "Forwarding" }), "NRT");
  await expect(async () => {
    await signAt(fleet.colo("NRT").url, fleet.signToken, key);
    await expect(forwards.first()).toContainText(/(AMS|FRA|WAW)in use/, { timeout: 500 });
  }).toPass();
  await expect.poll(() => areaInColour(page, "accent")).toBeGreaterThan(STRONG_ARC_AREA);
  await expectAccessible(page);
});

test("adds a colo after previewing the keys that it gains", async ({ page, open, fleet }) => {
  await open("/fleet");
  await button(page, "Add a colo").click();
  const fields = {
    Id: "mad",
    City: "Madrid",
    "Country code": "es",
    Latitude: "40.42",
    Longitude: "-3.7",
    Labels: "security: high",
  };
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(value);
  await expectAccessible(page);
  await button(page, "Preview").click();
  await expect(page.getByRole("table", { name: "Keys gained" })).toContainText(key.keyId);
  expect(await coloOf(fleet, "MAD")).toBeUndefined();

  await button(page, "Add colo").click();
  const download = page.waitForEvent("download");
  await button(page, "Download token").click();
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(/^gke\.MAD\./);
  expect(await coloOf(fleet, "MAD")).toMatchObject({ state: "invited", country: "ES", labels: { security: ["high"] } });
});

test("imports a fleet file, naming the row of a mistake, and removes a colo", async ({ page, open, fleet }) => {
  const file = (lat: number) => `id,city,country,lat,lon\nSIN,Singapore,SG,1.35,103.82\nLHR,London,UK,${lat},-0.13\n`;
  await open("/fleet");
  await button(page, "Import").click();
  await chooseFile(page, "fleet.csv", file(515));
  await expect(page.getByRole("alert")).toContainText("Row 3");
  await chooseFile(page, "fleet.csv", file(51.5));
  await expect(page.getByText("fleet.csv has 2 colos")).toBeVisible();
  await button(page, "Preview").click();
  await button(page, "Add colos").click();
  await expect(page.getByText("0 of 2 colos enrolled")).toBeVisible();
  await button(page, "Done").click();
  await expect(row(page, "London")).toContainText("United Kingdom");

  await button(page, "Remove SIN").click();
  await button(page.getByRole("dialog"), "Remove SIN").click();
  await button(page, "Done").click();
  expect((await coloOf(fleet, "SIN"))?.state).toBe("removed");
});

test("draining warns of a policy that falls short, and can be undone", async ({ page, open, fleet }) => {
  await open("/fleet");
  await button(page, "Drain WAW").click();
  await expect(page.getByRole("dialog")).toContainText(`${EU_BUT_FRANCE}: 2 holders`);
  await button(page, "Drain").click();
  await button(page, "Done").click();
  await expect(marker(page, "WAW")).toHaveAccessibleName(/draining/);
  await page.getByRole("link", { name: "Policy" }).click();
  await expect(marker(page, "WAW")).toHaveAccessibleName(/draining, but can open the key/);
  await page.goBack();
  await button(page, "Undrain WAW").click();
  await button(page, "Return to service").click();
  await expect.poll(async () => (await coloOf(fleet, "WAW"))?.state).toBe("serving");
});

test("relabels a colo", async ({ page, open, fleet }) => {
  await open("/fleet");
  await button(page, "Edit MAD").click();
  await page.getByLabel("Labels").fill("tier: gold");
  await button(page, "Preview").click();
  await button(page, "Apply changes").click();
  await button(page, "Done").click();
  expect((await coloOf(fleet, "MAD"))?.labels).toEqual({ tier: ["gold"] });
});

test("rotates the master key and follows it to the end", async ({ page, open }) => {
  await open("/rotation");
  await button(page, "Rotate master key").click();
  const generation = await fact(page, "New generation").innerText();
  await button(page, "Rotate").click();
  await expect(page.getByRole("dialog")).toContainText("Settled");
  await button(page, "Done").click();
  await expect(row(page, "New policy keys").getByRole("cell").first()).toHaveText(generation);
});

test("revokes a country, lists the exposed key, and leaves evidence", async ({ page, open, fleet }) => {
  await open("/fleet");
  await button(page, "Revoke a country").click();
  await page.getByRole("combobox", { name: "Country" }).selectOption({ label: "Poland" });
  await button(page, "Preview").click();
  await expect(page.getByRole("table", { name: "Keys that could have been opened" })).toContainText(key.keyId);
  await expect(page.getByRole("table", { name: "Tokens to disable" })).toContainText("Any colo");
  await expectAccessible(page);
  expect((await coloOf(fleet, "WAW"))?.state).toBe("serving");

  await button(page, "Revoke these colos").click();
  await expect(page.getByRole("dialog")).toContainText("Settled");
  expect((await coloOf(fleet, "WAW"))?.state).toBe("revoked");
  await page.getByRole("link", { name: "marked as exposed" }).click();
  await expect(row(page.getByRole("table", { name: "Exposed keys" }), key.keyId)).toContainText("WAW");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Report", exact: true }).click();
  await page.emulateMedia({ media: "print" });
  await expect(page.getByRole("article")).toContainText("WAW (PL)");
  await expect(page.getByRole("navigation")).toBeHidden();
  await page.emulateMedia({ media: "screen" });
  await page.getByRole("link", { name: "Audit" }).click();
  await expect(row(page, "colo.revoke")).toContainText("WAW");
});

test("revokes one colo, and pressing Enter twice does not confirm it", async ({ page, open, fleet }) => {
  await open("/fleet");
  await button(page, "Revoke NRT").press("Enter");
  await expect(fact(page, "Keys exposed")).toHaveText("0");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  expect((await coloOf(fleet, "NRT"))?.state).toBe("serving");

  await button(page, "Revoke NRT").click();
  await button(page.getByRole("dialog"), "Revoke NRT").click();
  await button(page, "Done").click();
  await expect(row(page, "Tokyo")).toContainText("revoked");
});
