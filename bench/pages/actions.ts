// A walk through the console that times each step.
import { chromium, type Page } from "@playwright/test";
import population from "../../sdk/estimate/population.json" with { type: "json" };
import { chromiumPath } from "../../tests/browser/chromium.ts";
import { button, chooseFile, tryFleetFile, writePolicy } from "../../tests/browser/views.ts";
import type { TestFleet } from "../../tests/support/fleet.ts";
import { openssl, TestCa } from "../../tests/support/openssl.ts";
import { generatedFleet } from "../console/fleet.ts";

type Control = Pick<TestFleet, "api" | "admin">;
/** Times `action` until an element that matches `selector` has `text` in it. */
type Step = (name: string, action: () => Promise<unknown>, selector: string, text?: string) => Promise<void>;

const COUNTRIES = Object.keys(population.countries);
const PASSWORD = "a password";

/** Each round starts with an empty browser cache. */
export async function timeActions(control: Control, rounds: number): Promise<Map<string, number[]>> {
  await using browser = await chromium.launch({ executablePath: chromiumPath(), args: ["--disable-gpu"] });
  const samples = new Map<string, number[]>();
  for (let round = 0; round < rounds; round++) {
    await using page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const step: Step = async (name, action, selector, text = "") => {
      const start = performance.now();
      await action();
      await page.waitForFunction(
        ({ selector, text }) => [...document.querySelectorAll(selector)].some((it) => it.textContent.includes(text)),
        { selector, text },
      );
      await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
      samples.set(name, [...(samples.get(name) ?? []), performance.now() - start]);
    };
    const { code } = await control.admin.createSignInCode();
    await step("Sign in, to the map", () => page.goto(`${control.api}/#code=${code}`), "[data-colo]");
    await editPolicies(page, step);
    await uploadKeys(page, step);
    await readLists(page, step);
  }
  return samples;
}

async function editPolicies(page: Page, step: Step): Promise<void> {
  const barred = COUNTRIES.slice(0, 60).map((code) => `not country: ${code}`);
  const mix = Array.from({ length: 20_000 }, (_, row) => `${COUNTRIES[row % COUNTRIES.length]},${row}`).join("\n");
  await step("Compare", () => button(page, "Compare").click(), "dt", "Gain the key");
  await step("Paste a 60-leaf policy", () => writePolicy(page, barred.join(" and ")), ".reading", "outside Andorra");
  await step("Zoom to Europe", () => button(page, "Show Europe").click(), "canvas");
  await step("Table of colos", () => button(page, "Colos").click(), "th", "Targets");
  await button(page, "Traffic mix").click();
  const pasteMix = async (): Promise<void> => {
    await page
      .getByLabel("Rows of a country")
      .evaluate((box: HTMLTextAreaElement, value) => Object.assign(box, { value }), mix);
    await button(page, "Use this mix").click();
  };
  await step("Traffic mix of 20,000 rows", pasteMix, "p", "your traffic mix");
  await step("Try 1,000 colos", () => tryFleetFile(page, "plan.csv", generatedFleet(1000)), "p", "not the real");
}

async function uploadKeys(page: Page, step: Step): Promise<void> {
  const ca = new TestCa();
  const keyFile = ca.write(openssl(["genrsa", "4096"]));
  const { key, chain, chainFile } = ca.issue(["bench.example.org"], { keyFile });
  const pkcs12 = openssl(["pkcs12", "-export", "-in", chainFile, "-inkey", keyFile, "-passout", `pass:${PASSWORD}`]);
  ca.remove();

  await step("Upload page", () => visit(page, "/certificates/upload?policy=colo: FRA"), "[data-colo]");
  await step("Read RSA-4096 from PEM", () => chooseFile(page, "site.pem", key + chain), "dd", "it matches");
  await button(page, "Remove site.pem").click();
  await chooseFile(page, "site.pfx", pkcs12);
  await page.getByLabel("Password").fill(PASSWORD);
  await step("Unlock it from PKCS#12", () => page.keyboard.press("Enter"), "dd", "it matches");
  await button(page, "Review and upload").click();
  await step("Seal and upload, to active", () => button(page, "Seal and upload").click(), "dd", "active");
  await page.getByLabel("Ask at").selectOption("FRA");
  await step("Test signature", () => button(page, "Sign a test message").click(), "strong", "Signature verified");
}

async function readLists(page: Page, step: Step): Promise<void> {
  await step("Certificates", () => visit(page, "/certificates"), "td", "bench.example.org");
  const first = await page.locator("td a").first().getAttribute("href");
  await step("Next page", () => button(page, "Next").click(), `tbody:not(:has([href="${first}"]))`);
  await step("Search with no match", () => page.getByRole("searchbox").fill("absent"), "strong", "No hostname");
  await step("Keys", () => visit(page, "/keys"), "[aria-label=Keys] td");
  await step("Fleet", () => visit(page, "/fleet"), "[aria-label=Colos] td");
  await step("Health", () => visit(page, "/live"), "[aria-label='Health by colo'] td");
  await step("Rotation", () => visit(page, "/rotation"), "h2", "Generations");
  await step("Audit log", () => visit(page, "/audit"), "[aria-label='Audit log'] td");
  await step("Key custody report", () => visit(page, "/audit/report"), "article td");
  await step(
    "Download all of it",
    () => Promise.all([page.waitForEvent("download"), button(page, "Download JSON").click()]),
    "article",
  );
  await page.evaluate(() => {
    window.print = () => document.body.append("Printing");
  });
  await step("Prepare all of it for print", () => button(page, "Print").click(), "body", "Printing");
  await step("Tokens, leaving the report", () => visit(page, "/tokens"), "[aria-label=Tokens] td");
}

function visit(page: Page, path: string): Promise<void> {
  return page.evaluate((path) => history.pushState(null, "", path), path);
}
