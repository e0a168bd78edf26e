// Parts of the console, found as a user finds them: by role and label.
import type { Locator, Page } from "@playwright/test";

type Scope = Page | Locator;

export const button = (scope: Scope, name: string): Locator => scope.getByRole("button", { name, exact: true });
export const card = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });
export const editor = (page: Page): Locator => page.getByRole("textbox", { name: "Policy text" });
export const map = (page: Page): Locator => page.getByRole("group", { name: "Colos" });
export const marker = (page: Page, id: string): Locator =>
  map(page).getByRole("button", { name: new RegExp(`^${id},`) });
export const row = (scope: Scope, text: string): Locator => scope.getByRole("row").filter({ hasText: text });

/** The value beside a term in a list of facts. */
export const fact = (scope: Scope, name: string): Locator => scope.locator(`dt:text-is("${name}") + dd`);

export async function writePolicy(page: Page, text: string): Promise<void> {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

export async function holdersOnMap(page: Page): Promise<string[]> {
  const drawn = map(page).locator(".holder, .gained");
  return (await drawn.evaluateAll((markers) => markers.map((marker) => marker.dataset.colo ?? ""))).sort();
}

export async function tryFleetFile(page: Page, name: string, content: string): Promise<void> {
  await button(page, "Try another fleet").click();
  await chooseFile(page, name, content);
}

export async function chooseFile(page: Page, name: string, content: string | Buffer): Promise<void> {
  await page
    .getByLabel(/drop or choose/i)
    .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
}
