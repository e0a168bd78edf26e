import { writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packagePath } from "../../cli/launcher/sites.ts";
import { geokeyJson, launch, Scratch } from "../cli/run.ts";
import { freePort } from "../edge/client.ts";
import { TestCa } from "../support/openssl.ts";
import { eventually } from "../support/waiting.ts";
import { copyCheckout } from "./checkout.ts";
import { placeOf } from "./hosting.ts";

const RELAY_CONFIG = ["--config", "deploy/cloudflare/wrangler.toml"];
const scratch = new Scratch();
const ca = new TestCa();
const offline = {
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_NO_SKILLS_UPDATE_PROMPTS: "true",
  X_LOCAL_EXPLORER: "false",
  X_LOCAL_OBSERVABILITY: "false",
  XDG_CONFIG_HOME: scratch.path("home"),
};

const wrangler = (...args: string[]) =>
  scratch.own(launch([packagePath("node_modules/.bin/wrangler"), ...args], { cwd: scratch.folder, env: offline }));

/** Wrangler picks ports of its own some time before it binds them, so another test's connection can take one. */
async function wranglerDev(port: number, args: string[] = [], triesLeft = 2) {
  const running = wrangler("dev", "--port", `${port}`, "--inspector-port", `${await freePort()}`, ...args);
  const output = () => Object.values(running.output()).join();
  await eventually(() => expect(output()).toMatch(/Ready on|Address already in use/), 150_000);
  if (output().includes("Ready on") || triesLeft === 0) return expect(output()).toContain("Ready on");
  await running.stop();
  await wranglerDev(port, args, triesLeft - 1);
}

beforeAll(() => copyCheckout(scratch.folder));
afterAll(async () => {
  await scratch.remove();
  ca.remove();
});

test("`wrangler dev` runs control with hot reload, and a second one joins as a colo and signs", async () => {
  const [controlPort, coloPort] = [await freePort(), await freePort()];
  const api = `http://127.0.0.1:${controlPort}`;
  await wranglerDev(controlPort);
  const root = ["--api", api, "--root-secret-file", scratch.path(".dev.vars")];
  const env = { GEOKEY_API: api, GEOKEY_TOKEN: (await geokeyJson(["control", "admin-token", ...root])).token };
  const json = (...args: string[]) => geokeyJson(args, { env });
  expect((await json("settings"))["min-holders"]).toBe(1);
  expect(await (await fetch(`${api}/certificates`)).text()).toContain("<title>");

  const url = `http://127.0.0.1:${coloPort}`;
  const { token } = await json("colo", "add", "FRA", ...placeOf("FRA"), "--url", url);
  writeFileSync(scratch.path("deploy/cloudflare/.dev.vars"), `ENROLMENT_TOKEN=${token}\nCONTROL_URL=${api}`);
  await wranglerDev(coloPort, RELAY_CONFIG);
  await eventually(async () => expect(await (await fetch(`${url}/readyz`)).json()).not.toHaveProperty("error"));

  const issued = ca.issue(["wrangler.example"]);
  await json("zone", "create", "shop");
  await json("cert", "upload", issued.chainFile, issued.keyFile, "--policy", "country: DE");
  const { signature, scheme } = await json("sign", "--cert", "wrangler.example", "--colo", "FRA", "--message", "hi");
  expect(ca.verify(issued.certificate, scheme, "hi", Buffer.from(signature, "base64"))).toBe(true);

  const edited = `export { Control } from "./control-object.ts"; export default { fetch: () => new Response("reloaded") };`;
  writeFileSync(scratch.path("worker/control/index.ts"), edited);
  await eventually(async () => expect(await (await fetch(api)).text()).toBe("reloaded"));
});

test.each([
  ["control", [], "env.CONTROL"],
  ["a relay", RELAY_CONFIG, "env.RECORDS"],
])("%s can be deployed, with none of the development variables", async (_, config, binding) => {
  const { status, stdout, stderr } = await wrangler("deploy", "--dry-run", ...config).ended;
  expect(status, stderr).toBe(0);
  expect(stdout).toContain(binding);
  expect(stdout).not.toMatch(/ROOT_SECRET|COLO_SECRET|MIN_HOLDERS|SIMULATED/);
});
