import { readFileSync, statSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { askToSign, EU_BUT_FRANCE } from "../edge/client.ts";
import { startFleet } from "../support/fleet.ts";
import { TestCa } from "../support/openssl.ts";
import { eventually } from "../support/waiting.ts";
import { geokey, geokeyJson, Scratch } from "./run.ts";

const scratch = new Scratch();
const ca = new TestCa();
const fleet = scratch.own(await startFleet({ colos: ["FRA", "AMS", "WAW", "MAD", "NRT"] }));
const issued = ca.issue(["ops.example"]);
const run = (...args: string[]) => geokey(args, { env: fleet.env });
const json = (...args: string[]) => geokeyJson(args, { env: fleet.env });
const stateOf = async (id: string) => (await fleet.admin.getFleet()).colos.find((colo) => colo.id === id)?.state;

beforeAll(() => json("cert", "upload", issued.chainFile, issued.keyFile, "--policy", EU_BUT_FRANCE));
afterAll(async () => {
  ca.remove();
  await scratch.remove();
});

test("zones, tokens and settings", async () => {
  const zone = await json("zone", "create", "shop");
  const file = scratch.path("read.token");
  const create = ["token", "create", "--role", "read", "--zone", "shop", "--expires-in", "1h", "--out", file];
  const token = await json(...create);
  expect(token).toMatchObject({ zone: zone.id, expires_at: expect.any(String) });
  expect(token.token).toBeUndefined();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await run(...create)).stderr).toContain("already exists");
  expect(await json("zone", "list", "--token-file", file)).toMatchObject([{ name: "shop" }]);
  expect((await run("cert", "list", "--token-file", file)).stderr).toContain("another zone");
  await json("token", "delete", token.id, "--yes");
  expect((await run("token", "whoami", "--token-file", file)).status).toBe(1);
  await json("zone", "delete", "shop", "--yes");

  await json("settings", "set", "plaintext-uploads", "off");
  await json("settings", "set", "control-country", "no");
  expect(await json("settings")).toMatchObject({ "plaintext-uploads": false, "control-country": "NO" });
});

test("rotate follows the work to its end", async () => {
  expect((await json("rotate", "--dry-run")).generation).toBe(2);
  expect(await json("rotate")).toMatchObject({ generation: 2, settled: true });
  expect((await run("status")).stdout).toMatch(/Generation +2 active\n/);
});

test("import previews the keys gained, skips enrolled colos, and writes a token for each new one", async () => {
  const rows = ["id,city,country,lat,lon,url", "FRA,Frankfurt,DE,50,8,", "vie,Vienna,AT,48,16,http://127.0.0.1:1"];
  writeFileSync(scratch.path("fleet.csv"), rows.join("\r\n"));
  const args = ["colo", "import", scratch.path("fleet.csv")];
  expect((await run(...args, "--dry-run")).stdout).toContain(issued.keyId);
  expect(await stateOf("VIE")).toBeUndefined();
  expect((await run(...args, "--out", scratch.path("tokens"))).stderr).toContain("Skipping 1 colo");
  expect(readFileSync(scratch.path("tokens/VIE.token"), "utf8")).toMatch(/^gke\.VIE\./);
  await json("colo", "remove", "VIE", "--yes");
});

test("drain warns of a policy that falls short, and a relabelling needs consent", async () => {
  await json("colo", "drain", "MAD");
  expect((await run("colo", "drain", "WAW")).stderr).toContain("is left with 2 holders");
  for (const id of ["MAD", "WAW"]) await json("colo", "undrain", id);
  await json("colo", "set", "NRT", "--label", "security=standard");
  expect((await run("colo", "set", "NRT", "--label", "security=high")).status).toBe(2);
  expect((await json("colo", "set", "NRT", "--label", "security=high", "--yes")).new_generation).toBe(true);
  expect((await run("colo", "list")).stdout).toMatch(/NRT .* serving .* security=high/);
});

test("doctor passes a healthy fleet", async () => {
  const { status, stdout } = await run("doctor");
  expect([status, stdout]).toEqual([0, expect.stringContaining("9 checks, 0 problems")]);
});

test("revoke previews the tokens that it disables, and lists the exposed keys", async () => {
  const kept = await json("token", "create", "--role", "sign", "--scope", "any", "--colo", "NRT");
  const lost = await json("token", "create", "--role", "sign", "--colo", "MAD");
  const unasked = await run("colo", "revoke", "--country", "es");
  expect([unasked.status, await stateOf("MAD")]).toEqual([2, "serving"]);
  expect(unasked.stderr).toContain(lost.id);
  expect(unasked.stderr).not.toContain(kept.id);

  expect((await run("colo", "revoke", "--country", "es", "--yes")).stdout).toContain(issued.keyId);
  expect(await json("key", "list", "--exposed")).toMatchObject([{ key_id: issued.keyId, exposed_to: ["MAD"] }]);
  const caller = { zoneId: fleet.zoneId, signToken: kept.token };
  expect((await askToSign(fleet.colo("NRT").url, caller, { key_id: issued.keyId })).status).toBe(200);
  expect((await run("doctor")).stdout).toMatch(/FAIL +keys +1 exposed key/);
});

test("the report says who could open the key, as JSON and as a page", async () => {
  const { keys } = await json("audit", "report");
  expect(keys[0].periods[0].could_open.map(({ id }: { id: string }) => id).sort()).toEqual([
    "AMS",
    "FRA",
    "MAD",
    "WAW",
  ]);
  const { stdout } = await run("audit", "report", "--html");
  expect(stdout).toContain("<h2>ops.example</h2>");
  expect(stdout).toContain("MAD (ES)");
});

test("an exported log verifies offline, and a cut one fails against the checkpoint", async () => {
  await json("token", "create", "--role", "read", "--owner", "Zoë \u202e");
  const { signing_key } = await json("status");
  const lines = (await run("audit", "export")).stdout.trim().split("\n");
  const checkpoint = scratch.path("checkpoint.json");
  const verify = (log: string[], ...args: string[]) =>
    geokey(["audit", "verify", "-", "--key", signing_key, ...args], { input: log.join("\r\n") });
  expect((await verify(lines, "--save-checkpoint", checkpoint)).stdout).toContain(`1 to ${lines.length} are intact`);
  const cut = await verify(lines.slice(0, -1), "--checkpoint", checkpoint);
  expect([cut.status, cut.stderr]).toEqual([1, expect.stringContaining("its tail was cut")]);
  expect((await verify(lines.map((line) => line.replace("MAD", "BCN")))).stderr).toContain("it was edited");
});

test("doctor names a colo that cannot be reached", async () => {
  await fleet.colo("FRA").kill();
  await eventually(async () => expect((await run("doctor")).stdout).toMatch(/FAIL +colo FRA +cannot reach/));
});
