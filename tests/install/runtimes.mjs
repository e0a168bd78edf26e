// `geokey/abe` as installed in the current folder, bundled for a Worker and for a browser, and run in each.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build as esbuild } from "esbuild";
import { chromium } from "playwright-core";
import { build, preview } from "vite";

const worker = `import { roundTrip } from "./round-trip.mjs";
export default { test() { if (roundTrip() !== "opened") throw new Error("wrong plaintext"); } };`;
writeFileSync("worker.js", worker);
await esbuild({
  entryPoints: ["worker.js"],
  bundle: true,
  format: "esm",
  conditions: ["workerd"],
  loader: { ".wasm": "copy" },
  assetNames: "geokey",
  outdir: "worker",
});
const config = `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (services = [(name = "main", worker = (compatibilityDate = "2026-12-08", modules = [
  (name = "worker.js", esModule = embed "worker.js"), (name = "geokey.wasm", wasm = embed "geokey.wasm")]))]);`;
writeFileSync("worker/config.capnp", config);
const { status, stderr } = spawnSync("node_modules/.bin/workerd", ["test", "worker/config.capnp"], {
  encoding: "utf8",
});
assert.equal(status, 0, stderr);
assert.match(stderr, /PASS/);

mkdirSync("page");
const script = 'import { roundTrip } from "../round-trip.mjs"; document.body.textContent = roundTrip();';
writeFileSync("page/index.html", `<body><script type="module">${script}</script></body>`);
const site = { root: resolve("page"), logLevel: "warn", preview: { host: "127.0.0.1", port: 0 } };
await build(site);
const server = await preview(site);
const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage();
  await page.goto(server.resolvedUrls.local[0]);
  await page.getByText("opened", { exact: true }).waitFor();
} finally {
  await browser.close();
  await server.close();
}
