// One open policy key for each canonical policy. A closed one takes no more data keys, and goes once it has none.
import { recordName } from "../../../schemas/records.ts";
import { type ControlPlane, newId } from "../control.ts";
import { liveColosBehind } from "../feed/acknowledgement.ts";
import { type EnrolledColo, filterSatisfying } from "../fleet/inventory.ts";
import { issueColoKeys, missingColoKeys } from "../rotation/colo-keys.ts";
import { ensureActiveGeneration } from "../rotation/generations.ts";
import { publishWraps, wrapUnderOpenGenerations } from "../rotation/wraps.ts";
import { type Actor, type Change, CONTROL_ITSELF } from "../store/change.ts";
import { POLICY_KEYS, type Policy, type PolicyKey } from "./policies.ts";

/** How long a new policy key waits for its first upload. */
const OFFER_MS = 10 * 60_000;

export function findPolicyKey(control: ControlPlane, id: string): PolicyKey | undefined {
  return control.db.first(`SELECT * FROM ${POLICY_KEYS} WHERE id = ?`, id);
}

/** Call within `exclusively`. */
export async function openPolicyKey(
  control: ControlPlane,
  actor: Actor,
  { policy, abe_policy }: Policy,
): Promise<PolicyKey> {
  const open = control.db.first<PolicyKey>(`SELECT * FROM ${POLICY_KEYS} WHERE policy = ? AND NOT closed`, policy);
  if (open) return open;

  await ensureActiveGeneration(control);
  // Just after a revocation, the holders may lack the colo keys that this record depends on.
  const holders = new Set(control.inventory.satisfying(abe_policy));
  await issueColoKeys(
    control,
    missingColoKeys(control).filter(({ colo, keys }) => holders.has(colo) && keys.state === "active"),
  );
  const key = { ...(await control.authority.newPolicyKey(newId(), abe_policy)), policy, closed: 0 };
  const wraps = await wrapUnderOpenGenerations(control, key);
  control.commit(actor, "policy_key.create", (change) => {
    insertPolicyKey(control, key, change.time + OFFER_MS);
    publishWraps(control, change, key, wraps);
  });
  return key;
}

export function insertPolicyKey(control: ControlPlane, key: PolicyKey, removeAfter: number): void {
  const { id, policy, abe_policy, public_key, escrow, closed } = key;
  control.db.put("policies", { policy, abe_policy });
  control.db.put("policy_keys", { id, policy, public_key, escrow, closed, generations: "", remove_after: removeAfter });
}

export function closePolicyKeys(control: ControlPlane, change: Change, colos: EnrolledColo[]): void {
  for (const { id, abe_policy } of control.db.all<PolicyKey>(`SELECT * FROM ${POLICY_KEYS} WHERE NOT closed`)) {
    if (filterSatisfying(abe_policy, colos).length === 0) continue;
    control.db.run("UPDATE policy_keys SET closed = 1 WHERE id = ?", id);
    reviewUse(control, change, id);
    change.note("policy_keys_closed", id);
  }
}

/** Call after publishing a key that joins or leaves the policy key. */
export function reviewUse(control: ControlPlane, change: Change, id: string): void {
  const used = control.db.exists("keys WHERE policy_key = ?", id);
  const [removeAfter, awaits] = used ? [null, null] : [change.time, change.head.number];
  control.db.run("UPDATE policy_keys SET remove_after = ?, awaits = ? WHERE id = ?", removeAfter, awaits, id);
}

export function removeUnusedPolicyKeys(control: ControlPlane): boolean {
  const ids = control.db
    .all<{ id: string; awaits: number | null }>(
      "SELECT id, awaits FROM policy_keys WHERE remove_after <= ? ORDER BY remove_after LIMIT 100",
      control.now(),
    )
    .filter(({ awaits }) => awaits === null || liveColosBehind(control, awaits).length === 0)
    .map(({ id }) => id);
  if (ids.length === 0) return false;
  control.commit(CONTROL_ITSELF, "policy_key.remove", (change) => {
    for (const id of ids) {
      control.db.run("DELETE FROM policy_keys WHERE id = ?", id);
      control.db.run("DELETE FROM wraps WHERE policy_key = ?", id);
      change.publish(recordName.policyKey(id), null);
    }
    change.details.policy_keys = ids;
  });
  return true;
}
