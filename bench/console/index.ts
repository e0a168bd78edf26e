// The first page's weight, and keystroke to repainted map. `--fleet FILE`.
import { deepStrictEqual, ok } from "node:assert";
import { readFileSync } from "node:fs";
import { extname } from "node:path";
import { parseArgs } from "node:util";
import { chromium, type Page, type Request } from "@playwright/test";
import { Estimator } from "../../sdk/estimate/index.ts";
import { readFleetFile } from "../../sdk/tables/index.ts";
import { chromiumPath } from "../../tests/browser/chromium.ts";
import { holdersOnMap, map, tryFleetFile, writePolicy } from "../../tests/browser/views.ts";
import { startFleet } from "../../tests/support/fleet.ts";
import { figure, machine, printTable, quantile, ratio, summary } from "../report.ts";
import { generatedFleet } from "./fleet.ts";

const TARGET_MS = 50;
const TARGET_BYTES = 700_000;
const ROUNDS = 12;
/** The pause before each timed key, as between two keys of a person's typing. */
const PAUSE_MS = 150;
/** Each is invalid until its last character, which then changes most of the map. */
const POLICIES = [
  "country: US",
  "region: EU and not country: FR",
  "region: APAC",
  "not (country: CN or country: RU or region: ME)",
  "region: SAM",
  "(region: WEUR or region: OC) and not (country: GB or country: FR)",
  "country: JP",
  "region: AFR",
];

const { values } = parseArgs({ options: { fleet: { type: "string" } }, strict: false });
const fleetFile = typeof values.fleet === "string" ? readFileSync(values.fleet, "utf8") : generatedFleet(339);
const colos = readFleetFile(fleetFile);

async function reportWeight(page: Page, link: string): Promise<void> {
  const requests: Request[] = [];
  page.on("request", (request) => requests.push(request));
  await page.goto(link);
  await map(page).waitFor();
  await page.evaluate(() => document.fonts.ready);
  const byKind = new Map<string, number>();
  for (const request of [...requests]) {
    const { responseBodySize, responseHeadersSize } = await request.sizes();
    const kind = extname(new URL(request.url()).pathname).slice(1) || "page and API";
    byKind.set(kind, (byKind.get(kind) ?? 0) + responseBodySize + responseHeadersSize);
  }
  ok(byKind.has("wasm"));
  const total = [...byKind.values()].reduce((sum, bytes) => sum + bytes);
  printTable(
    "The first page, as sent",
    ["Part", "kB", "Of 700 kB"],
    [...byKind, ["all", total] as const].map(([kind, bytes]) => [
      kind,
      figure(bytes / 1000),
      ratio(bytes / TARGET_BYTES, { atMost: 1 }),
    ]),
  );
}

/**
 * Runs in the page. When the map is drawn it adds a dot, which is therefore in the same frame. Element Timing then says
 * when that frame reached the screen, rasterising included. `isFinal` is false if the map was drawn again after that.
 */
function watchNextRepaint(): { milliseconds: Promise<number>; isFinal(): boolean } {
  let pressed = Number.NaN;
  addEventListener(
    "keydown",
    (event) => {
      pressed = event.timeStamp;
    },
    { once: true, capture: true },
  );
  const dot = Object.assign(document.createElement("div"), { textContent: "." });
  dot.setAttribute("elementtiming", "repaint");
  Object.assign(dot.style, { position: "fixed", top: "0", left: "0" });
  const context = document
    .querySelector<HTMLCanvasElement>(".map canvas")
    ?.getContext("2d") as CanvasRenderingContext2D;
  let drawings = 0;
  context.reset = () => {
    if (drawings++ === 0) document.body.append(dot);
    CanvasRenderingContext2D.prototype.reset.call(context);
  };
  const milliseconds = new Promise<number>((resolve, reject) => {
    setTimeout(() => reject(new Error("the map was not repainted")), 30_000);
    new PerformanceObserver((entries, observer) => {
      observer.disconnect();
      dot.remove();
      resolve((entries.getEntries()[0]?.startTime ?? Number.NaN) - pressed);
    }).observe({ type: "element" });
  });
  return { milliseconds, isFinal: () => drawings === 1 };
}

async function reportTyping(page: Page): Promise<void> {
  const estimator = new Estimator({ colos });
  await tryFleetFile(page, "fleet.csv", fleetFile);
  await page.getByText("not the real fleet").waitFor();
  const samples: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const policy of POLICIES) {
      await writePolicy(page, policy.slice(0, -1));
      const watch = await page.evaluateHandle(watchNextRepaint);
      await page.waitForTimeout(PAUSE_MS);
      await page.keyboard.press(policy.slice(-1));
      // Asking at once would run Playwright's own script in the middle of the measurement.
      await page.waitForTimeout(PAUSE_MS);
      samples.push(await watch.evaluate(({ milliseconds }) => milliseconds));
      deepStrictEqual(await holdersOnMap(page), estimator.estimate(policy).holders.toSorted());
      ok(await watch.evaluate(({ isFinal }) => isFinal()));
    }
  }
  ok(samples.every((sample) => sample > 0));
  const p95 = quantile(samples, 0.95);
  printTable(
    `Keystroke to repainted map, ${colos.length} ${values.fleet ? "colos" : "generated colos"}, 1440 by 900, no GPU`,
    ["Keys", "Median", "p95", "p95 of 50 ms"],
    [[String(samples.length), summary(samples, "ms"), `${figure(p95)} ms`, ratio(p95 / TARGET_MS, { atMost: 1 })]],
  );
}

const fleet = await startFleet({ colos: ["FRA", "AMS", "WAW"] });
try {
  await using browser = await chromium.launch({ executablePath: chromiumPath(), args: ["--disable-gpu"] });
  console.log(`${machine()}, Chromium ${browser.version()}`);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await reportWeight(page, `${fleet.api}/#code=${(await fleet.admin.createSignInCode()).code}`);
  await reportTyping(page);
} finally {
  await fleet.stop();
}
