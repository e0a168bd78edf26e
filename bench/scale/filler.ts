// Fills a stopped control with certificates, through its own storage code. Uploading them would take hours.
import { globSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { setTimeout } from "node:timers/promises";
import { base64, hex, randomBytes } from "../../core/encoding.ts";
import { sealKey } from "../../sdk/upload.ts";
import { sqlStorage } from "../../tests/control/sqlite.ts";
import { metricsOf, newCertificate as throwaway, until } from "../../tests/edge/client.ts";
import type { TestFleet } from "../../tests/support/fleet.ts";
import { KeyAuthority } from "../../worker/authority/authority.ts";
import { newCertificate, saveCertificate } from "../../worker/control/certificates/certificates.ts";
import { ControlPlane, newId } from "../../worker/control/control.ts";
import { saveKey, THE_KEY } from "../../worker/control/keys/keys.ts";
import type { PolicyKey } from "../../worker/control/keys/policies.ts";
import { CONTROL_ITSELF } from "../../worker/control/store/change.ts";

const PER_COMMIT = 1000;
const CATCH_UP_MS = 30 * 60_000;
/** Seldom enough that the colo does not take it for traffic, and slow down. */
const KV_POLL_MS = 10_000;

/**
 * Spreads them over the policy keys that exist, and waits until the real colos have them.
 * All share one private key and chain under different ids.
 */
export async function addFillers(fleet: TestFleet, count: number): Promise<void> {
  await fleet.control.kill();
  const [file = ""] = globSync(`${fleet.folder}/control/**/*.sqlite`).filter((path) => /[0-9a-f]{64}/.test(path));
  const sqlite = new DatabaseSync(file);
  const control = await ControlPlane.open({
    storage: sqlStorage(sqlite),
    authority: new KeyAuthority(base64.decode(fleet.rootSecret)),
    now: Date.now,
    wake() {},
    defaultMinHolders: 1,
  });
  const zone = fleet.zoneId;
  const { key, chain } = await throwaway("filler.example");
  const policyKeys = control.db.all<PolicyKey>("SELECT * FROM policy_keys");
  const shared = { zone, key_type: key.keyType, public_key: base64.encode(key.spki), arrived_sealed: 1 };
  for (let done = 0; done < count; done += PER_COMMIT) {
    control.commit(CONTROL_ITSELF, "certificate.create", (change) => {
      for (let index = done; index < Math.min(count, done + PER_COMMIT); index++) {
        const policyKey = policyKeys[index % policyKeys.length] as PolicyKey;
        const keyId = hex.encode(randomBytes(32));
        saveKey(control, change, {
          ...shared,
          ...sealKey(zone, policyKey, { ...key, keyId }),
          key_id: keyId,
          policy: policyKey.policy,
        });
        control.db.run(`UPDATE keys SET proved = 1 WHERE ${THE_KEY}`, zone, keyId);
        const hosts = [`${keyId.slice(0, 12)}.example.com`];
        saveCertificate(control, change, newCertificate(zone, newId(), { ...chain, keyId, hosts }, change.time));
      }
    });
  }
  sqlite.close();
  await fleet.control.restart();
  for (const [id, url] of Object.entries(fleet.urls)) await until(() => hasCaughtUp(fleet, id, url), CATCH_UP_MS);
}

async function hasCaughtUp({ admin, adminToken }: TestFleet, colo: string, url: string): Promise<boolean> {
  const { colos } = await setTimeout(500, await admin.getFleet());
  if (!colos.some(({ id, lag }) => id === colo && lag === 0)) return false;
  return (await metricsOf(url, adminToken)).geokey_kv_lag === 0 || setTimeout(KV_POLL_MS, false);
}
