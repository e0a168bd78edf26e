import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { askToSign, EU_BUT_FRANCE } from "../edge/client.ts";
import { startFleet } from "../support/fleet.ts";
import { type Issued, openssl, TestCa } from "../support/openssl.ts";
import { eventually } from "../support/waiting.ts";
import { GEOKEY, geokey, geokeyJson, launch } from "./run.ts";

const ca = new TestCa();
const fleet = await startFleet();
const { env, admin, zoneId: zone } = fleet;
afterAll(async () => {
  ca.remove();
  await fleet.stop();
});

const cert = (...args: string[]) => geokey(["cert", ...args], { env });
const certJson = (...args: string[]) => geokeyJson(["cert", ...args], { env });
const upload = ({ chainFile, keyFile }: Issued) => certJson("upload", chainFile, keyFile, "--policy", EU_BUT_FRANCE);
const fromTokyo = (key_id: string) => askToSign(fleet.colo("NRT").url, fleet, { key_id });
const keyCount = async () => (await admin.listKeys({ zone })).items.length;

test("an upload can be repeated, shown, listed and, with consent, deleted", async () => {
  const issued = ca.issue(["life.example"]);
  const { id } = await upload(issued);
  expect((await upload(issued)).id).toBe(id);
  expect((await cert("show", "LIFE.example", "--chain")).stdout).toBe(issued.chain);
  expect(await certJson("list", "--search", "life")).toMatchObject([{ id, key_id: issued.keyId }]);

  const unasked = await cert("delete", id);
  expect([unasked.status, unasked.stderr]).toEqual([2, expect.stringContaining("pass --yes")]);
  expect((await fromTokyo(issued.keyId)).status).toBe(200);
  expect((await cert("delete", id, "--yes")).stderr).toContain(`Target: ${fleet.api}, zone ${zone}`);
  await eventually(async () => expect((await fromTokyo(issued.keyId)).status).toBe(404));
});

const good = ca.issue(["refused.example"]);
const pair = [good.chainFile, good.keyFile];
test.each([
  ["no policy", pair, 2, "--everywhere"],
  ["a misspelt policy", [...pair, "--policy", "not contry: FR"], 2, "  not contry: FR\n      ^^^^^^"],
  ["too few holders", [...pair, "--policy", "country: JP"], 1, "min-holders"],
  ["another key", [good.chainFile, ca.newKey("p256"), "--everywhere"], 1, "does not match"],
  ["no key", [good.chainFile, "--everywhere"], 1, "hold no private key"],
  ["a damaged file", [ca.write(good.chain.slice(0, 300), "cut.pem"), good.keyFile, "--everywhere"], 1, "cut.pem"],
  ["a wrong token", [...pair, "--everywhere", "--token-file", ca.write("gk_wrong")], 1, "the token is unknown"],
  ["an unknown zone", [...pair, "--everywhere", "--zone", "shoop"], 1, 'no zone "shoop"'],
])("%s is refused, and nothing is stored", async (_, args, expected, message) => {
  const before = await keyCount();
  const { status, stdout, stderr } = await cert("upload", ...args);
  expect({ status, stdout, stderr }).toEqual({
    status: expected,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
  expect(await keyCount()).toBe(before);
});

test("a .pfx takes its password from a file, as Windows saves one", async () => {
  const issued = ca.issue(["pfx.example"]);
  const exported = openssl([
    "pkcs12",
    "-export",
    "-in",
    issued.chainFile,
    "-inkey",
    issued.keyFile,
    "-passout",
    "pass:s3 cret ",
  ]);
  const args = ["upload", ca.write(exported), "--everywhere"];
  expect((await cert(...args)).stderr).toContain("give --password-file");
  expect((await cert(...args, "--password-file", ca.write("wrong"))).status).toBe(1);
  expect((await certJson(...args, "--password-file", ca.write("\ufeffs3 cret \r\n"))).key_id).toBe(issued.keyId);
});

test("a requested key never touches a disk, and takes the chain alone at upload and at renewal", async () => {
  const issue = async () =>
    ca.write(ca.signRequest((await cert("request", "csr.example", "--policy", EU_BUT_FRANCE)).stdout));
  const chain = await issue();
  expect((await cert("upload", chain, "--everywhere")).stderr).toContain("already stored under");
  const first = await certJson("upload", chain, "--policy", "not country: fr AND region: eu");
  await admin.updateSettings({ "min-holders": 5 });
  expect((await cert("request", "new.example", "--policy", EU_BUT_FRANCE)).stderr).toContain("min-holders");
  const renewed = await certJson("renew", await issue());
  await admin.updateSettings({ "min-holders": 3 });
  expect(renewed).toMatchObject({ id: first.id, policy: first.policy, status: "active" });
  expect(renewed.key_id).not.toBe(first.key_id);
  expect((await fromTokyo(renewed.key_id)).status).toBe(200);
});

test("as certbot's deploy hook, `cert renew` finds the certificate, and the old key still signs", async () => {
  const hosts = ["renew.example", "www.renew.example"];
  const old = await upload(ca.issue(hosts));
  const rsa = await upload(ca.issue(hosts, { keyType: "rsa" }));
  const next = ca.issue(hosts.toReversed());
  const lineage = join(ca.directory, "live", "renew example");
  mkdirSync(lineage, { recursive: true });
  writeFileSync(join(lineage, "fullchain.pem"), next.chain);
  writeFileSync(join(lineage, "privkey.pem"), next.key);

  const { token } = await geokeyJson(["token", "create", "--role", "write"], { env });
  const hookEnv = { GEOKEY_API: fleet.api, GEOKEY_TOKEN: token, RENEWED_LINEAGE: lineage };
  const hook = await launch([...GEOKEY, "cert", "renew"], { env: hookEnv }).ended;
  expect(hook.status, hook.stderr).toBe(0);
  const { id, policy } = old;
  expect(await admin.getCertificate({ zone, id })).toMatchObject({ key_id: next.keyId, policy, status: "active" });
  expect((await admin.getCertificate({ zone, id: rsa.id })).key_id).toBe(rsa.key_id);
  for (const key_id of [old.key_id, next.keyId]) expect((await fromTokyo(key_id)).status).toBe(200);

  const fewer = ca.issue(["renew.example"]);
  const unmatched = await cert("renew", fewer.chainFile, fewer.keyFile);
  expect([unmatched.status, unmatched.stderr]).toEqual([1, expect.stringContaining("with --id")]);
});

test("a renewal that no holder opens fails", async () => {
  const { id } = await upload(ca.issue(["stuck.example"]));
  const next = ca.issue(["stuck.example"]);
  fleet.colo("FRA").freeze();
  const stuck = await cert("renew", next.chainFile, next.keyFile, "--timeout", "1s");
  fleet.colo("FRA").thaw();
  expect([stuck.status, stuck.stderr]).toEqual([1, expect.stringContaining("still pending")]);
  expect(await certJson("renew", next.chainFile, next.keyFile)).toMatchObject({ id, status: "active" });
});

test("set-policy previews, asks, and names the colos that could already have opened the key", async () => {
  const issued = ca.issue(["tighten.example"]);
  await certJson("upload", issued.chainFile, issued.keyFile, "--everywhere");
  const change = ["set-policy", "tighten.example", "--policy", EU_BUT_FRANCE];
  expect((await certJson(...change, "--dry-run")).could_have_opened).toEqual(["CDG", "NRT"]);
  expect((await cert(...change)).status).toBe(2);
  expect((await fromTokyo(issued.keyId)).body.signed_by).toBe("NRT");
  expect((await cert(...change, "--yes")).stderr).toContain("could already have opened it: CDG, NRT");
  await eventually(async () => expect((await fromTokyo(issued.keyId)).body.signed_by).toMatch(/FRA|AMS|WAW/));
});
