// Keeps every open policy key wrapped under exactly the open generations.
import { type RecordBody, recordName } from "../../../schemas/records.ts";
import type { ControlPlane } from "../control.ts";
import { POLICY_KEYS, type PolicyKey } from "../keys/policies.ts";
import { type Change, CONTROL_ITSELF } from "../store/change.ts";
import { openGenerations } from "./generations.ts";

type Wraps = RecordBody<"policy-key">["wraps"];

const listed = (items: { generation: number }[]): string => items.map(({ generation }) => generation).join();

/** A limit of -1 is none. */
export function policyKeysToWrap(control: ControlPlane, limit = -1): PolicyKey[] {
  const wanted = listed(openGenerations(control));
  // Two ranges can use the index, where `!=` would read every row.
  const outdated = "(closed = 0 AND generations < ?) OR (closed = 0 AND generations > ?)";
  return control.db.all(`SELECT * FROM ${POLICY_KEYS} WHERE ${outdated} LIMIT ?`, wanted, wanted, limit);
}

export async function wrapUnderOpenGenerations(control: ControlPlane, key: PolicyKey): Promise<Wraps> {
  const wraps: Wraps = [];
  for (const { generation, public_key } of openGenerations(control)) {
    const kept = control.db.value<string>(
      "SELECT ciphertext FROM wraps WHERE policy_key = ? AND generation = ?",
      key.id,
      generation,
    );
    wraps.push({ generation, ciphertext: kept ?? (await control.authority.wrapPolicyKey(key, public_key)) });
  }
  return wraps;
}

export function publishWraps(control: ControlPlane, change: Change, key: PolicyKey, wraps: Wraps): void {
  const { id, policy, abe_policy, public_key, escrow } = key;
  control.db.run("DELETE FROM wraps WHERE policy_key = ?", id);
  for (const wrap of wraps) control.db.put("wraps", { policy_key: id, ...wrap });
  control.db.run("UPDATE policy_keys SET generations = ? WHERE id = ?", listed(wraps), id);
  change.publish<"policy-key">(recordName.policyKey(id), { id, policy, abe_policy, public_key, wraps, escrow });
  change.note("policy_keys_wrapped", { id, policy, generations: wraps.map(({ generation }) => generation) });
}

export async function rewrapPolicyKeys(control: ControlPlane, keys: PolicyKey[]): Promise<boolean> {
  if (keys.length === 0) return false;
  const wrapped: [PolicyKey, Wraps][] = [];
  for (const key of keys) wrapped.push([key, await wrapUnderOpenGenerations(control, key)]);
  control.commit(CONTROL_ITSELF, "policy_key.wrap", (change) => {
    for (const [key, wraps] of wrapped) publishWraps(control, change, key, wraps);
  });
  return true;
}
