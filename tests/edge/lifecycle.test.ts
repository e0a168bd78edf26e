import { expect, onTestFinished, test } from "vitest";
import { renewCertificate } from "../../sdk/upload.ts";
import { startFleet } from "../support/fleet.ts";
import { EU_BUT_FRANCE, metricsOf, newCertificate, signAt, until, upload } from "./client.ts";
import { Load } from "./load.ts";
import { staleKvBundle } from "./stale-kv/bundle.ts";

test.each(["fresh", "stale"])(
  "no request fails through a join, two rotations, a revocation, a policy change and a renewal, with %s KV",
  async (kv) => {
    const bundle = kv === "stale" ? await staleKvBundle() : undefined;
    const fleet = await startFleet({ colos: ["FRA", "AMS", "WAW", "CDG", "NRT", "IAD"], minHolders: 2, bundle });
    const load = new Load();
    onTestFinished(() => load.stop().then(fleet.stop));
    const { admin, zoneId: zone } = fleet;
    const restricted = await upload(fleet, EU_BUT_FRANCE);
    const unrestricted = await upload(fleet, null);
    const keys = [restricted, unrestricted];

    // Revoking a colo disables the tokens that could enter there, so each colo gets its own.
    const tokens: Record<string, string> = {};
    const startCalling = async (id: string) => {
      const { token } = await admin.createToken({ role: "sign", zone, scope: "any", colos: [id] });
      tokens[id] = token;
      let turn = 0;
      return load.add(id, () => signAt(fleet.urls[id], token, keys[turn++ % keys.length]), 10);
    };
    const stopCalling: Record<string, () => Promise<void>> = {};
    for (const id of Object.keys(fleet.urls)) stopCalling[id] = await startCalling(id);
    const signerAt = async (id: string, key = restricted) => (await signAt(fleet.urls[id], tokens[id], key)).signedBy;
    const step = async (change: () => Promise<unknown>) => {
      await change();
      await until(async () => (await admin.status()).settled);
      const { sent } = load;
      await until(() => load.sent > sent + 100);
      expect(load.failures).toEqual([]);
    };

    await step(async () => {
      await fleet.addColo("MAD");
      await startCalling("MAD");
    });
    expect(await signerAt("MAD")).toBe("MAD");

    await step(() => admin.rotate());
    await step(() => admin.rotate());
    await until(async () => (await metricsOf(fleet.urls.WAW, fleet.adminToken)).geokey_generation === 3);

    await stopCalling.FRA();
    await step(() => admin.revokeColos({ colos: ["FRA"] }));
    await until(async () => (await signAt(fleet.urls.FRA, tokens.FRA, restricted)).error?.code === "revoked");
    const signedByRevoked = load.signers.get("FRA");

    await step(() => admin.setPolicy({ zone, key_id: restricted.keyId, policy: "country: JP or country: US" }));
    expect(await signerAt("NRT")).toBe("NRT");
    expect(await signerAt("AMS")).toBe("IAD");

    const renewed = await newCertificate(restricted.certificate.hosts[0]);
    await step(async () => {
      const { id } = restricted.certificate;
      await renewCertificate(admin, await admin.getCertificate({ zone, id }), renewed);
      keys.push({ ...restricted, keyId: renewed.key.keyId, publicKey: renewed.publicKey });
    });
    expect(await signerAt("CDG", keys[2])).toBe("IAD");

    await load.stop();
    expect(load.failures).toEqual([]);
    expect(load.signers.get("FRA")).toBe(signedByRevoked);
    const metrics = await metricsOf(fleet.urls.AMS, fleet.adminToken);
    expect(metrics.geokey_alarms).toBe(0);
    if (kv === "stale") {
      expect(metrics['geokey_kv_refusals_total{reason="stale"}']).toBeGreaterThan(0);
      expect(metrics['geokey_kv_refusals_total{reason="missing"}']).toBeGreaterThan(0);
    }
  },
);
