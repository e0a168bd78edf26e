import { createClient } from "../../sdk/client.ts";
import { expect, expectAccessible, settled, test } from "./fixtures.ts";
import { button, row } from "./views.ts";

test("a sign-in link works once and leaves the address", async ({ page, fleet }) => {
  const link = `${fleet.api}/#code=${(await fleet.admin.createSignInCode()).code}`;
  await page.goto(link);
  await expect(page.getByText("Simulated fleet")).toBeVisible();
  expect(page.url()).toBe(`${fleet.api}/`);
  await button(page, "Sign out").click();
  await expect(page.getByLabel("Token")).toBeVisible();
  await page.goto(link);
  await expect(page.getByRole("alert")).toContainText("That link did not sign you in");
  await expectAccessible(page);
});

test("a pasted token is not stored, and outlives signing out", async ({ page, fleet }) => {
  await page.goto(`${fleet.api}/zones`);
  await page.getByLabel("Token").fill(` ${fleet.adminToken} `);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Zones" })).toBeVisible();
  const session = await page.evaluate(() => Object.values({ ...sessionStorage, ...localStorage }));
  expect(session).toHaveLength(1);
  expect(session).not.toContain(fleet.adminToken);

  await button(page, "Sign out").click();
  await expect(page.getByLabel("Token")).toBeVisible();
  await expect(createClient({ api: fleet.api, token: session[0] }).whoami()).rejects.toMatchObject({ status: 401 });
  expect((await fleet.admin.whoami()).role).toBe("admin");
});

test("a reader is told why an action is closed, and is signed out when the token is deleted", async ({
  page,
  open,
  fleet,
}) => {
  const reader = await fleet.admin.createToken({ role: "read", zone: fleet.zoneId });
  await open("/fleet", reader.token);
  await expect(button(page, "Revoke FRA")).toBeDisabled();
  await expect(button(page, "Revoke FRA")).toHaveAccessibleDescription(/needs the admin role/);
  await page.getByRole("link", { name: "Tokens" }).click();
  await expect(page.getByText("Not available to this token")).toBeVisible();
  await fleet.admin.deleteToken({ id: reader.id });
  await expect(page.getByRole("heading", { name: "Sign in to geokey" })).toBeVisible();
});

test("makes and deletes a zone and a sign token", async ({ page, open, fleet }) => {
  const name = "<b>=tenant</b>";
  await open("/zones");
  await button(page, "New zone").click();
  await page.getByLabel("Name").fill(name);
  await page.keyboard.press("Enter");
  await expect(row(page, name)).toBeVisible();

  await page.getByRole("link", { name: "Tokens" }).click();
  await button(page, "New token").click();
  await page.getByLabel("Role").selectOption("sign");
  await page.getByLabel("Zone").selectOption({ label: name });
  await page.getByLabel("Owner").fill("terminator");
  await button(page, "Create token").click();
  await expect(page.getByRole("alert")).toContainText("name the colos");
  await expectAccessible(page);
  await page.getByLabel("Colos at which").fill("fra, NRT");
  await button(page, "Create token").click();
  await expect(page.getByRole("status", { name: "New token" })).toHaveText(/^[\w-]{40,}$/);
  await button(page, "Done").click();
  const made = async () =>
    (await fleet.admin.listTokens({ limit: 1000 })).items.filter(({ owner }) => owner === "terminator");
  expect(await made()).toMatchObject([{ scope: "handshake", colos: ["FRA", "NRT"] }]);
  await button(row(page, "terminator"), "Delete").click();
  await button(page, "Delete token").click();
  await button(page, "Done").click();
  expect(await made()).toEqual([]);

  await page.getByRole("link", { name: "Zones" }).click();
  await button(row(page, name), "Delete").click();
  await button(page, "Delete zone").click();
  await button(page, "Done").click();
  await expect(row(page, name)).toHaveCount(0);
});

test("saves only the settings that were changed", async ({ page, open, fleet }) => {
  await open("/settings");
  await page.getByLabel("Control's country").fill("ch");
  const before = await fleet.admin.updateSettings({ "renewal-grace-minutes": 7 });
  await button(page, "Save settings").click();
  await expect(page.getByText("Saved")).toBeVisible();
  await page.getByLabel("Control's country").fill("ie");
  await button(page, "Save settings").click();
  await expect.poll(() => fleet.admin.getSettings()).toEqual({ ...before, "control-country": "IE" });
  await page.getByRole("link", { name: "Policy" }).click();
  await expect(page.getByText("declares its country as Ireland")).toBeVisible();
});

test("says so when control is down, and recovers", async ({ page, open, fleet }) => {
  await open("/zones");
  await page.getByRole("link", { name: "Audit" }).click();
  await expect(page.getByRole("table", { name: "Audit log" })).toBeVisible();
  await fleet.control.kill();
  await expect(page.getByText("Control is not answering")).toBeVisible();
  await fleet.control.restart();
  await expect(page.getByText("Control is not answering")).toBeHidden();
  await settled(page);
});
