import * as fc from "fast-check";
import { signAt, upload } from "../edge/client.ts";
import { expect, expectAccessible, test } from "./fixtures.ts";
import {
  areaInColour,
  button,
  card,
  chooseFile,
  editor,
  fact,
  holdersOnMap,
  marker,
  row,
  tryFleetFile,
  writePolicy,
} from "./views.ts";

const EU = ["AMS", "CDG", "FRA", "WAW"];

test("typing redraws the map with no round trip, and the address keeps the policy", async ({
  page,
  open,
  requests,
}) => {
  await open("/");
  await expect.poll(() => holdersOnMap(page)).toEqual(EU);
  const before = requests.length;
  await editor(page).press("End");
  await page.keyboard.type(" and not country: fr");
  await expect.poll(() => holdersOnMap(page)).toEqual(["AMS", "FRA", "WAW"]);
  await expect(editor(page)).toHaveAccessibleDescription(/in the European Union and outside France/);
  expect(requests.slice(before).filter((request) => request.method() !== "GET")).toEqual([]);

  await expect.poll(() => new URL(page.url()).searchParams.get("policy")).toBe("region: EU and not country: fr");
  await page.reload();
  await expect.poll(() => holdersOnMap(page)).toEqual(["AMS", "FRA", "WAW"]);
});

test("completes labels, and countries by name", async ({ page, open }) => {
  await open("/?policy=");
  await editor(page).pressSequentially("cou");
  await page.getByRole("option", { name: /^country/ }).click();
  await page.keyboard.type("germ");
  await expect(page.getByRole("option")).toHaveCount(1);
  await page.getByRole("option", { name: /Germany/ }).click();
  await expect(editor(page)).toHaveText("country: DE");
});

test("marks an error in place, blocks the upload and offers the mend", async ({ page, open }) => {
  await open("/");
  await writePolicy(page, "not contry: FR");
  await expect(editor(page).locator(".fault")).toHaveText("contry");
  await expect(page.getByText("Showing the last valid policy")).toContainText("region: EU");
  await expect(button(page, "Upload with this policy")).toBeDisabled();
  await expectAccessible(page);
  await button(page, "Use country").click();
  // Barring France bars Réunion too.
  await expect.poll(() => holdersOnMap(page)).toEqual(["AMS", "FRA", "IAD", "NRT", "WAW"]);
});

test("a refused policy says why, and the change that it offers passes", async ({ page, open }) => {
  await open("/?policy=(country: US) and (region: EU)");
  await expect(page.getByText(/no holders in service.*min-holders is 3/)).toBeVisible();
  await expect(button(page, "Upload with this policy")).toHaveAccessibleDescription(/min-holders/);
  await button(page, "Use this policy").click();
  await expect(page.getByText("5 holders of 7 colos")).toBeVisible();
  await expect(page.getByRole("link", { name: "Upload with this policy" })).toBeVisible();
});

test("everywhere has to be chosen: emptying the text does not mean it", async ({ page, open }) => {
  await open("/");
  await button(page, "Everywhere").click();
  await expect(page.getByText("7 holders of 7 colos")).toBeVisible();
  await editor(page).pressSequentially("not");
  for (const key of ["ControlOrMeta+a", "Backspace", "x", "Backspace"]) await editor(page).press(key);
  await expect(button(page, "Upload with this policy")).toBeDisabled();
  await expect(page).toHaveURL(/\?policy=$/);
});

test("selecting on the map explains, allows and bars, by pointer or keyboard", async ({ page, open }) => {
  await open("/");
  await marker(page, "IAD").focus();
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Enter");
  const tokyo = card(page, "NRT · Tokyo");
  await expect(tokyo.getByRole("list", { name: "Why" })).toContainText("Not met: region: EU");
  await expect(tokyo.getByRole("list", { name: "Targets" }).getByRole("listitem")).toHaveCount(3);
  await expectAccessible(page);
  await button(tokyo, "Allow NRT").click();
  await expect(marker(page, "NRT")).toHaveAccessibleName(/holds the key/);

  await button(page, "Show Europe").click();
  // North-east of Frankfurt.
  await marker(page, "FRA").click({ position: { x: 30, y: -20 }, force: true });
  await button(page, "Bar Germany").click();
  await expect.poll(() => holdersOnMap(page)).toEqual(["AMS", "CDG", "NRT", "WAW"]);
});

test.describe("on a dense screen", () => {
  test.use({ deviceScaleFactor: 2 });

  test("the map uses every pixel, follows the theme, prints light and keeps its zoom", async ({ page, open }) => {
    await open("/");
    const canvas = page.locator(".map canvas");
    expect(await canvas.evaluate(({ width, clientWidth }: HTMLCanvasElement) => width / clientWidth)).toBe(2);
    // Each change gives the sea a new colour, which has to reach the picture.
    const expectSea = () => expect.poll(() => areaInColour(page, "sea")).toBeGreaterThan(500_000);
    await page.emulateMedia({ colorScheme: "dark" });
    await expectSea();
    await page.emulateMedia({ media: "print" });
    await expectSea();
    await page.emulateMedia({ media: "screen" });
    await expectSea();
    await button(page, "Switch between light and dark").click();
    await expectSea();

    await button(page, "Show Europe").click();
    await page.setViewportSize({ width: 1300, height: 900 });
    await expect(canvas).toHaveAttribute("width", /^17\d\d$/);
    await expect(marker(page, "FRA")).toBeInViewport();
    await expect(marker(page, "NRT")).not.toBeInViewport();
  });
});

test("figures, table and comparison agree with control's estimate of a pasted traffic mix", async ({
  page,
  open,
  fleet,
}) => {
  const policy = "not region: EU";
  await open(`/?policy=${policy}&compare=region: EU`);
  await expect(fact(page, "Gain the key")).toHaveText("IAD, NRT");
  await expect(fact(page, "Lose the key")).toHaveText(EU.join(", "));

  await button(page, "Traffic mix").click();
  await chooseFile(page, "mix.csv", "country,requests\nDE,1\nZZ,2\n");
  await expect(page.getByRole("alert")).toContainText("Row 3");
  await page.getByLabel("Rows of a country code").fill("DE\t75%\nJP\t25%");
  await button(page, "Use this mix").click();
  await expect(card(page, "Added latency")).toContainText("your traffic mix; 75% are forwarded");
  await button(page, "Colos").click();

  await expect(async () => {
    const { latency, colos } = await fleet.admin.estimate({ policy, traffic: { DE: 3, JP: 1 } });
    const added = Math.round(colos.find(({ id }) => id === "FRA")?.rtt_ms ?? Number.NaN);
    expect(await fact(page, "Mean").innerText()).toMatch(
      new RegExp(`^${Math.round(latency?.mean_ms ?? Number.NaN)} ms`),
    );
    expect(await row(page, "Frankfurt").innerText()).toMatch(new RegExp(`loses the key.*\\b${added} ms`, "s"));
  }).toPass();
});

test("tries a fleet file as a spreadsheet saves it", async ({ page, open }) => {
  await open("/");
  await tryFleetFile(
    page,
    "plan.csv",
    "\uFEFFID;City;Country;Lat;Lon\r\nMUC;München;DE;48,14;11,58\r\nWDH;Windhoek;NA;-22,48;17,47\r\n",
  );
  await expect(marker(page, "WDH")).toHaveAccessibleName(/forwards to MUC/);
  expect(await holdersOnMap(page)).toEqual(["MUC"]);
});

test.describe("with a minimum of one holder", () => {
  test.beforeAll(({ fleet }) => fleet.admin.updateSettings({ "min-holders": 1 }));
  test.afterAll(({ fleet }) => fleet.admin.updateSettings({ "min-holders": 3 }));

  const tests = fc.constantFrom(
    ...["DE", "FR", "RE", "JP", "US"].map((code) => `country: ${code}`),
    ...["EU", "APAC", "EEUR", "AFR"].map((code) => `region: ${code}`),
    ...["colo: AMS", "colo: NRT", "security: high", "security: standard", "compliance: fips", "compliance: fedramp"],
  );
  const { formula } = fc.letrec<{ formula: string; part: string }>((tie) => ({
    formula: fc.tuple(tie("part"), fc.constantFrom("and", "or"), tie("part")).map((words) => words.join(" ")),
    part: fc
      .tuple(
        fc.constantFrom("", "not "),
        fc.oneof(
          { maxDepth: 2 },
          tests,
          tie("formula").map((text) => `(${text})`),
        ),
      )
      .map((words) => words.join("")),
  }));

  test("for random policies, the holders on the map are the colos that open the key", async ({ page, open, fleet }) => {
    await open("/");
    const outcomes = new Set<string>();
    for (const policy of await fc.sample(formula, { seed: 3, numRuns: 16 })) {
      await writePolicy(page, policy);
      await expect.poll(() => new URL(page.url()).searchParams.get("policy")).toBe(policy);
      const drawn = await holdersOnMap(page);
      outcomes.add(drawn.join());
      if (drawn.length === 0) {
        await expect(upload(fleet, policy), policy).rejects.toMatchObject({ code: "too_few_holders" });
        continue;
      }
      const key = await upload(fleet, policy);
      const signsItself = async (id: string) =>
        (await signAt(fleet.colo(id).url, fleet.signToken, key)).signedBy === id;
      const openers = async () =>
        (await Promise.all(Object.keys(fleet.urls).map(async (id) => ((await signsItself(id)) ? [id] : []))))
          .flat()
          .sort();
      await expect.poll(openers, { message: policy }).toEqual(drawn);
    }
    expect(outcomes.size).toBeGreaterThan(7);
  });
});
