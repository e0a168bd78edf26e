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

/** Read from the picture's pixels. Only a marker that is out of sight or under another is judged by its name. */
export async function holdersOnMap(page: Page): Promise<string[]> {
  await using accent = await pixelsInColour(page, "accent");
  return await accent.evaluate(({ at, canvas }) => {
    const markers = [...document.querySelectorAll<SVGCircleElement>("[data-colo]")].map((button) => ({
      button,
      x: button.cx.baseVal.value,
      y: button.cy.baseVal.value,
    }));
    const isHidden = ({ button, x, y }: (typeof markers)[number]): boolean =>
      !(x > 0 && y > 0 && x < canvas.clientWidth && y < canvas.clientHeight) ||
      markers.some((other) => other.button !== button && Math.hypot(other.x - x, other.y - y) < 7);
    return markers
      .filter((marker) =>
        isHidden(marker) ? /: (holds|gains) the key/.test(marker.button.ariaLabel ?? "") : at(marker.x, marker.y),
      )
      .map(({ button }) => button.dataset.colo ?? "")
      .sort();
  });
}

/** More pixels in full accent colour than a test fleet's markers have, and fewer than one long, strong arc adds. */
export const STRONG_ARC_AREA = 500;

/** The area of the map's picture that has exactly this colour of the theme, in device pixels. */
export async function areaInColour(page: Page, name: string): Promise<number> {
  await using pixels = await pixelsInColour(page, name);
  return await pixels.evaluate(({ count }) => count());
}

function pixelsInColour(page: Page, name: string) {
  return page.locator(".map canvas").evaluateHandle((canvas: HTMLCanvasElement, name) => {
    const probe = document.body.appendChild(document.createElement("span"));
    probe.style.color = `var(--${name})`;
    // A copy, because a canvas that is read often is drawn in another way.
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height + 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
    copy.fillStyle = getComputedStyle(probe).color;
    probe.remove();
    copy.fillRect(0, height, width, 1);
    copy.drawImage(canvas, 0, 0);
    const pixels = new Uint32Array(copy.getImageData(0, 0, width, height + 1).data.buffer);
    const wanted = pixels.at(-1);
    return {
      canvas,
      at: (x: number, y: number) =>
        pixels[Math.floor(y * devicePixelRatio) * width + Math.floor(x * devicePixelRatio)] === wanted,
      count: () => pixels.subarray(0, -width).reduce((count, pixel) => count + Number(pixel === wanted), 0),
    };
  }, name);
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
