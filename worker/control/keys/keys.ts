// The stored TLS keys. Control has only their envelopes.

import type { ParsedInput } from "../../../schemas/api.ts";
import type { Key } from "../../../schemas/certificates.ts";
import type { KeyName } from "../../../schemas/feed.ts";
import { type RecordBody, recordName } from "../../../schemas/records.ts";
import { type ControlPlane, isoTime } from "../control.ts";
import { notFound, Refusal } from "../refusal.ts";
import { type Actor, type Change, CONTROL_ITSELF } from "../store/change.ts";
import { type Page, pageOf } from "../store/database.ts";
import { exposedTo } from "./exposure.ts";
import { formerHolders } from "./history.ts";
import { policyText, storedPolicy } from "./policies.ts";
import { reviewUse } from "./policy-keys.ts";

export type Envelope = Omit<RecordBody<"key">, "arrived_sealed" | "replaced" | "former_holders"> & {
  policy: string;
  arrived_sealed: number;
};

export interface KeyRow extends Envelope {
  /** Whether a holder has opened this envelope and signed with it. */
  proved: number;
  exposed: number;
  created_at: number;
  retires_at: number | null;
  /** For a key in its grace period: the certificate whose renewal replaced it. */
  replaced_in: string | null;
}

export const THE_KEY = "zone = ? AND key_id = ?";

export function findKey(control: ControlPlane, { zone, key_id }: KeyName): KeyRow | undefined {
  return control.db.first(`SELECT * FROM keys WHERE ${THE_KEY}`, zone, key_id);
}

export function requireKey(control: ControlPlane, name: KeyName): KeyRow {
  return findKey(control, name) ?? notFound(`key ${name.key_id} in this zone`);
}

export function describeKey(control: ControlPlane, row: KeyRow): Key {
  const { zone, key_id, key_type, public_key } = row;
  return {
    zone,
    key_id,
    key_type,
    public_key,
    policy: policyText(row.policy),
    status: row.proved ? "active" : "pending",
    arrived_sealed: Boolean(row.arrived_sealed),
    exposed_to: row.exposed ? exposedTo(control, row) : [],
    created_at: isoTime(row.created_at),
    retires_at: isoTime(row.retires_at),
  };
}

export function listKeys(
  control: ControlPlane,
  { zone, exposed, cursor = "", limit }: ParsedInput<"listKeys">,
): Page<Key> {
  const filter = exposed === undefined ? "" : exposed ? "AND exposed" : "AND NOT exposed";
  const rows = control.db.all<KeyRow>(
    `SELECT * FROM keys WHERE zone = ? AND key_id > ? ${filter} ORDER BY key_id LIMIT ?`,
    zone,
    cursor,
    limit + 1,
  );
  return pageOf(
    rows,
    limit,
    (row) => row.key_id,
    (row) => describeKey(control, row),
  );
}

/** Stores a new key, or a new envelope or wrapping for a stored one. */
export function saveKey(control: ControlPlane, change: Change, envelope: Envelope): void {
  const { zone, key_id, policy, policy_key, sealed_key } = envelope;
  const stored = findKey(control, envelope);
  // A key that control has ever seen in the clear does not become secret by arriving sealed later.
  const seenInClear = stored
    ? !stored.arrived_sealed
    : control.db.exists(`key_periods WHERE ${THE_KEY} AND NOT arrived_sealed`, zone, key_id);
  const arrived_sealed = Boolean(envelope.arrived_sealed) && !seenInClear;
  const row: KeyRow = {
    ...envelope,
    arrived_sealed: Number(arrived_sealed),
    proved: stored?.sealed_key === sealed_key ? stored.proved : 0,
    exposed: stored?.exposed ?? Number(exposedTo(control, envelope).length > 0),
    created_at: stored?.created_at ?? change.time,
    retires_at: stored?.retires_at ?? null,
    replaced_in: stored?.replaced_in ?? null,
  };
  writeKey(control, change, row);
  reviewUse(control, change, policy_key);
  if (stored && stored.policy_key !== policy_key) reviewUse(control, change, stored.policy_key);
  if (stored?.policy !== policy) startPeriod(control, change, row);
  if (stored?.sealed_key === sealed_key) return;
  control.challenges.forget(row);
  for (const { id } of control.inventory.satisfying(storedPolicy(control, policy).abe_policy)) change.urgent.add(id);
}

function writeKey(control: ControlPlane, change: Change, row: KeyRow): void {
  const { zone, key_id, key_type, public_key, policy_key, wrapped_data_key, sealed_key, retires_at, replaced_in } = row;
  const replaced = replaced_in && retires_at ? { certificate: replaced_in, until: isoTime(retires_at) } : undefined;
  const envelope = { zone, key_id, key_type, public_key, policy_key, wrapped_data_key, sealed_key };
  const former = formerHolders(control, [row], storedPolicy(control, row.policy));
  control.db.put("keys", row);
  change.publish<"key">(recordName.key(zone, key_id), {
    ...envelope,
    arrived_sealed: Boolean(row.arrived_sealed),
    replaced,
    former_holders: former.length > 0 ? former : undefined,
  });
}

/** Starts or ends a key's grace period. Colos have no use for it, but keep it for a restore. */
export function setGrace(
  control: ControlPlane,
  change: Change,
  name: KeyName,
  grace: Pick<KeyRow, "retires_at" | "replaced_in">,
): void {
  const key = requireKey(control, name);
  if (key.retires_at !== grace.retires_at) writeKey(control, change, { ...key, ...grace });
}

export function noteArrivalInClear(control: ControlPlane, change: Change, key: KeyRow): void {
  saveKey(control, change, { ...key, arrived_sealed: 0 });
  control.db.run(
    `UPDATE key_periods SET arrived_sealed = 0 WHERE ${THE_KEY} AND until_entry IS NULL`,
    key.zone,
    key.key_id,
  );
  change.note("keys_sent_in_clear", { zone: key.zone, key_id: key.key_id });
}

function startPeriod(control: ControlPlane, change: Change, { zone, key_id, policy, arrived_sealed }: KeyRow): void {
  const hosts =
    control.db.value<string>(`SELECT hosts FROM key_periods WHERE ${THE_KEY} AND until_entry IS NULL`, zone, key_id) ??
    "[]";
  endPeriod(control, change, { zone, key_id });
  control.db.put("key_periods", {
    zone,
    key_id,
    policy,
    arrived_sealed,
    hosts,
    from_entry: change.entry,
    from_time: change.time,
  });
  change.note("keys", { zone, key_id, policy: policyText(policy), arrived_sealed: Boolean(arrived_sealed) });
}

function endPeriod(control: ControlPlane, change: Change, { zone, key_id }: KeyName): void {
  const query = `UPDATE key_periods SET until_entry = ?, until_time = ? WHERE ${THE_KEY} AND until_entry IS NULL`;
  control.db.run(query, change.entry, change.time, zone, key_id);
}

export function isInUse(control: ControlPlane, { zone, key_id }: KeyName): boolean {
  return ["key_id", "served_key_id"].some((column) =>
    control.db.exists(`certificates WHERE zone = ? AND ${column} = ?`, zone, key_id),
  );
}

export function dropKey(control: ControlPlane, change: Change, { zone, key_id }: KeyName): void {
  const policyKey = control.db.value<string>(`DELETE FROM keys WHERE ${THE_KEY} RETURNING policy_key`, zone, key_id);
  change.publish(recordName.key(zone, key_id), null);
  if (policyKey) reviewUse(control, change, policyKey);
  endPeriod(control, change, { zone, key_id });
  control.challenges.forget({ zone, key_id });
  change.note("keys_deleted", { zone, key_id });
}

export function deleteKey(control: ControlPlane, actor: Actor, name: KeyName): void {
  requireKey(control, name);
  if (isInUse(control, name))
    throw new Refusal("conflict", "a certificate uses this key; delete the certificate instead");
  control.commit(actor, "key.delete", (change) => dropKey(control, change, name));
}

export function retireReplacedKeys(control: ControlPlane): boolean {
  const due = control.db.all<KeyName>("SELECT zone, key_id FROM keys WHERE retires_at <= ? LIMIT 100", control.now());
  if (due.length === 0) return false;
  control.commit(CONTROL_ITSELF, "key.retire", (change) => {
    for (const name of due) dropKey(control, change, name);
  });
  return true;
}
