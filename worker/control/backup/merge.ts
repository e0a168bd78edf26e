// Replays onto a backup the newest record of each name that colos received after it.

import type { Verified } from "../../../core/records.ts";
import { openUnverified } from "../../../core/signed.ts";
import type { RecordBody, RecordKind } from "../../../schemas/records.ts";
import { dropToken, insertToken, PLAIN_TOKEN, type TokenRow } from "../access/tokens.ts";
import { dropZone, insertZone } from "../access/zones.ts";
import {
  chainColumns,
  dropCertificate,
  findCertificate,
  newCertificate,
  saveCertificate,
} from "../certificates/certificates.ts";
import type { ControlPlane } from "../control.ts";
import { retireColos } from "../fleet/changes.ts";
import { regrant, saveColo, startGrant } from "../fleet/grants.ts";
import { isRetired } from "../fleet/inventory.ts";
import { flagExposedKeys } from "../keys/exposure.ts";
import { noteLostHolders } from "../keys/history.ts";
import { dropKey, findKey, isInUse, saveKey, setGrace, THE_KEY } from "../keys/keys.ts";
import { findPolicyKey, insertPolicyKey } from "../keys/policy-keys.ts";
import { nextGeneration } from "../rotation/generations.ts";
import type { Change } from "../store/change.ts";

type Replay<Body> = (control: ControlPlane, change: Change, body: Body, name: string[]) => void;

/** In the order of their dependencies. */
const ADDITIONS: { [Kind in RecordKind]?: Replay<RecordBody<Kind>> } = {
  fleet(control, change, { latest }) {
    // The next generation must not reuse a number that colos have seen.
    if (latest >= nextGeneration(control))
      control.db.put("generations", { generation: latest, state: "destroyed", created_at: change.time });
  },

  zone(control, change, { id, name, created_at }) {
    if (control.db.exists("zones WHERE id = ?", id)) return;
    // A zone of the backup with this name was deleted since, which is replayed later.
    control.db.run("UPDATE zones SET name = name || ' ' || id WHERE name = ?", name);
    insertZone(control, change, { id, name, created_at: Date.parse(created_at), certificates: 0 });
  },

  colo(control, change, { draining, identity, credential_hash, attributes, ...spec }) {
    const stored = control.inventory.find(spec.id);
    if (stored && isRetired(stored)) return;
    const unknown = { id: spec.id, invitation_hash: null, invitation_expires_at: null };
    const colo = {
      ...(stored ?? unknown),
      spec,
      state: draining ? "draining" : "serving",
      identity,
      credential_hash,
      attributes,
    } as const;
    startGrant(control, change, colo);
    saveColo(control, change, colo);
    change.note("colos", { ...spec, state: colo.state });
  },

  "policy-key"(control, change, key) {
    if (!findPolicyKey(control, key.id)) insertPolicyKey(control, { ...key, closed: 1 }, change.time);
  },

  key(control, change, { replaced, former_holders = [], ...key }) {
    const policyKey = findPolicyKey(control, key.policy_key);
    if (!policyKey) return change.note("unmerged", { zone: key.zone, key_id: key.key_id });
    if (findKey(control, key)?.policy !== policyKey.policy) {
      control.db.run(
        `UPDATE certificates SET policy_text = NULL, geo_label = NULL WHERE ${THE_KEY}`,
        key.zone,
        key.key_id,
      );
    }
    noteLostHolders(control, key, former_holders);
    saveKey(control, change, { ...key, policy: policyKey.policy, arrived_sealed: Number(key.arrived_sealed) });
    if (replaced)
      setGrace(control, change, key, { retires_at: Date.parse(replaced.until), replaced_in: replaced.certificate });
  },

  certificate(control, change, { zone, id, key_id, chain, priority, expires_on, ...facts }) {
    if (!findKey(control, { zone, key_id })) return change.note("unmerged", { zone, id });
    // Control published the certificate, so a holder had proved its key.
    control.db.run(`UPDATE keys SET proved = 1 WHERE ${THE_KEY}`, zone, key_id);
    const read = { ...facts, pem: chain, keyId: key_id, notAfter: new Date(expires_on) };
    const stored = findCertificate(control, zone, id) ?? newCertificate(zone, id, read, change.time);
    saveCertificate(control, change, { ...stored, ...chainColumns(read), priority });
  },

  token(control, change, token, [hash = ""]) {
    const times = {
      created_at: Date.parse(token.created_at),
      expires_at: token.expires_at === null ? null : Date.parse(token.expires_at),
    };
    insertToken(control, change, {
      ...PLAIN_TOKEN,
      ...token,
      ...times,
      hash,
      colos: token.colos && JSON.stringify(token.colos),
    });
  },
};

/** After the additions, so that a revoked colo counts as having had the keys that came after the backup. */
const DELETIONS: { [Kind in RecordKind]?: (control: ControlPlane, change: Change, name: string[]) => void } = {
  // The record does not say whether it was revoked or only removed. Its tokens have deletions of their own.
  colo: (control, change, [id = ""]) => retireColos(control, change, [id], "revoked"),
  token(control, change, [hash = ""]) {
    for (const row of control.db.all<TokenRow>("SELECT * FROM tokens WHERE hash = ?", hash))
      dropToken(control, change, row);
  },
  certificate: (control, change, [zone = "", id = ""]) => dropCertificate(control, change, { zone, id }),
  key(control, change, [zone = "", key_id = ""]) {
    const key = { zone, key_id };
    if (isInUse(control, key)) {
      const users = control.db.column<string>(
        "SELECT id FROM certificates WHERE zone = ? AND ? IN (key_id, served_key_id)",
        zone,
        key_id,
      );
      for (const id of users) dropCertificate(control, change, { zone, id });
    }
    dropKey(control, change, key);
  },
  zone: (control, change, [zone = ""]) => dropZone(control, change, zone),
};

export function mergeHeldRecords(control: ControlPlane, change: Change): void {
  for (const [kind, add] of Object.entries(ADDITIONS)) {
    for (const { name, body } of heldRecords(control, kind)) {
      if (body) (add as Replay<unknown>)(control, change, body, name.split("/").slice(1));
    }
  }
  for (const [kind, remove] of Object.entries(DELETIONS)) {
    for (const { name, body } of heldRecords(control, kind)) {
      if (body) continue;
      remove(control, change, name.split("/").slice(1));
      change.publish(name, null);
    }
  }
  regrant(control, change);
  flagExposedKeys(control);
}

/** They were verified on arrival. Read one at a time, as there may be more than fit in memory. */
function* heldRecords(control: ControlPlane, kind: string): Generator<Pick<Verified, "name" | "body">> {
  const names = control.db.column<string>(
    "SELECT name FROM held_records WHERE name = ? OR name GLOB ? ORDER BY epoch, number",
    kind,
    `${kind}/*`,
  );
  for (const name of names)
    yield openUnverified(
      control.db.value<string>("SELECT signed FROM held_records WHERE name = ?", name) as string,
    ) as Verified;
}
