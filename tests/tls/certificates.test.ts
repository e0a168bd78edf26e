import { afterAll, beforeAll, expect, test } from "vitest";
import { renewCertificate } from "../../sdk/upload.ts";
import { BUILD_TIMEOUT, EVENTUALLY, fingerprint, proxyExecutable, underLoad, untilServed, visit } from "./probes.ts";
import { filesOf, Site } from "./site.ts";
import type { Terminator } from "./terminator.ts";

let site: Site;
let proxy: Terminator;

beforeAll(async () => {
  site = await Site.start(await proxyExecutable());
  proxy = await site.terminator();
}, BUILD_TIMEOUT);
afterAll(() => site?.stop());

test("prefers an exact name, and lets a wildcard stand for one label", async () => {
  const exact = await site.upload(["www.names.test"], { days: 30 });
  const wildcard = await site.upload(["*.names.test"]);
  await untilServed(site, proxy, "shop.names.test", wildcard);
  expect(await visit(site, proxy, "WWW.Names.Test")).toBe(fingerprint(exact));
  for (const host of ["names.test", "a.b.names.test", undefined]) {
    await expect(visit(site, proxy, host)).rejects.toThrow(/alert access denied/);
  }
});

test("gives a client that sends no name the certificate for an address", async () => {
  await untilServed(site, proxy, undefined, await site.upload(["127.0.0.1"]));
});

test("prefers ECDSA, falls back to RSA as the client allows, and obeys priority", async () => {
  const rsa = await site.upload(["both.test"], { keyType: "rsa", days: 200 });
  const ecdsa = await site.upload(["both.test"]);
  await untilServed(site, proxy, "both.test", ecdsa);
  expect(await visit(site, proxy, "both.test", { sigalgs: "rsa_pss_rsae_sha256" })).toBe(fingerprint(rsa));
  const rsaSuiteOnly = { maxVersion: "TLSv1.2", ciphers: "ECDHE-RSA-AES128-GCM-SHA256" } as const;
  expect(await visit(site, proxy, "both.test", rsaSuiteOnly)).toBe(fingerprint(rsa));

  const { api, zoneId, adminToken } = site.fleet;
  await fetch(`${api}/client/v4/zones/${zoneId}/custom_certificates/prioritize`, {
    method: "PUT",
    headers: { authorization: `Bearer ${adminToken}`, "content-type": "application/json" },
    body: JSON.stringify({ certificates: [{ id: rsa.stored.id, priority: 5 }] }),
  });
  await untilServed(site, proxy, "both.test", rsa);
});

test("stops serving a deleted certificate", async () => {
  const doomed = await site.upload(["doomed.test"]);
  await untilServed(site, proxy, "doomed.test", doomed);
  await site.fleet.admin.deleteCertificate({ zone: site.fleet.zoneId, id: doomed.stored.id });
  await expect.poll(() => visit(site, proxy, "doomed.test").catch(String), EVENTUALLY).toMatch(/alert access denied/);
});

test("serves several zones, with their tokens in a file saved on Windows", async () => {
  const { id: zone } = await site.fleet.admin.createZone({ name: "second.test" });
  const [first, second] = [await site.upload(["first.test"]), await site.upload(["second.test"], { zone })];
  const tokens = site.ca.write(`\ufeff${site.token}\r\n${await site.signToken(zone)}\r\n`);
  const both = await site.terminator(["--zone", site.fleet.zoneId, "--zone", zone, "--token-file", tokens], "");
  await untilServed(site, both, "first.test", first);
  await untilServed(site, both, "second.test", second);
  await expect(visit(site, proxy, "second.test")).rejects.toThrow(/alert access denied/);
});

test("a renewal with a new key and a master rotation fail no connection under load", async () => {
  const { admin } = site.fleet;
  const original = await site.upload(["busy.test"]);
  await untilServed(site, proxy, "busy.test", original);
  const renewed = site.ca.issue(["busy.test"]);

  const served = await underLoad(site, proxy, "busy.test", async () => {
    await renewCertificate(admin, original.stored, await filesOf(renewed));
    await untilServed(site, proxy, "busy.test", renewed);
    const { generation } = await admin.rotate();
    const generations = [
      { generation, state: "active" },
      { generation: generation - 1, state: "destroyed" },
    ];
    await expect.poll(() => admin.status(), EVENTUALLY).toMatchObject({ generations, settled: true });
  });
  expect(served).toEqual(new Set([original, renewed].map(fingerprint)));
});
