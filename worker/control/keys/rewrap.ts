// Moves data keys from one policy key to another. The TLS keys under them are not touched.
import type { ParsedInput } from "../../../schemas/api.ts";
import type { PolicyEffect } from "../../../schemas/certificates.ts";
import type { KeyName } from "../../../schemas/feed.ts";
import type { ControlPlane } from "../control.ts";
import { type Actor, type Change, CONTROL_ITSELF } from "../store/change.ts";
import { formerHolders } from "./history.ts";
import type { KeyWrite } from "./intake.ts";
import { type KeyRow, requireKey, saveKey, THE_KEY } from "./keys.ts";
import { choosePolicy, type Policy, type PolicyKey, policyText, storedPolicy } from "./policies.ts";
import { findPolicyKey, openPolicyKey } from "./policy-keys.ts";

const DATA_KEY_BATCH = 200;

export const keysUnderClosedPolicyKeys = "keys WHERE policy_key IN (SELECT id FROM policy_keys WHERE closed = 1)";

/** All of `keys` are under one policy key. */
async function prepareMove(
  control: ControlPlane,
  actor: Actor,
  keys: KeyRow[],
  policy: Policy,
): Promise<(change: Change) => void> {
  const from = findPolicyKey(control, keys[0]?.policy_key ?? "") as PolicyKey;
  const to = await openPolicyKey(control, actor, policy);
  const wrapped = keys.map(({ zone, key_id, wrapped_data_key }) => ({ zone, key_id, wrapped_data_key }));
  const rewrapped = await control.authority.rewrapDataKeys(from, to, wrapped);
  return (change) => {
    for (const key of rewrapped)
      saveKey(control, change, { ...requireKey(control, key), ...key, policy: to.policy, policy_key: to.id });
    change.note("data_keys_rewrapped", { from: from.id, to: to.id, count: keys.length });
  };
}

export async function moveKeysOffClosedPolicyKeys(control: ControlPlane): Promise<boolean> {
  const first = control.db.first<KeyRow>(`SELECT * FROM ${keysUnderClosedPolicyKeys} LIMIT 1`);
  if (!first) return false;
  const keys = control.db.all<KeyRow>(
    "SELECT * FROM keys WHERE policy_key = ? LIMIT ?",
    first.policy_key,
    DATA_KEY_BATCH,
  );
  control.commit(
    CONTROL_ITSELF,
    "data_key.rewrap",
    await prepareMove(control, CONTROL_ITSELF, keys, storedPolicy(control, first.policy)),
  );
  return true;
}

/** The keys that these certificates have had and that still sign for them, unless another certificate uses one. */
export function keysSigningFor(control: ControlPlane, zone: string, certificates: string[]): KeyRow[] {
  const theirs = "(SELECT value FROM json_each(?))";
  const ids = JSON.stringify(certificates);
  return control.db
    .column<string>(
      `SELECT key_id FROM keys WHERE replaced_in IN ${theirs}
       UNION SELECT key_id FROM certificates WHERE id IN ${theirs}
       UNION SELECT served_key_id FROM certificates WHERE id IN ${theirs} AND served_key_id IS NOT NULL`,
      ...[ids, ids, ids],
    )
    .filter((key_id) => certificatesOf(control, { zone, key_id }).every((id) => certificates.includes(id)))
    .map((key_id) => requireKey(control, { zone, key_id }));
}

function certificatesOf(control: ControlPlane, { zone, key_id }: KeyName): string[] {
  return control.db.column(`SELECT id FROM certificates WHERE ${THE_KEY}`, zone, key_id);
}

/** A key, and those that it is replacing: they are still valid, so a tighter policy must cover them too. */
export function withPredecessors(control: ControlPlane, key: KeyRow): KeyRow[] {
  return [key, ...keysSigningFor(control, key.zone, certificatesOf(control, key))];
}

/** Call within `exclusively`. Undefined if the keys already have the policy. */
export async function preparePolicyChange(
  control: ControlPlane,
  actor: Actor,
  keys: KeyRow[],
  policy: Policy,
): Promise<KeyWrite> {
  const moving = new Map(keys.filter((key) => key.policy !== policy.policy).map((key) => [key.key_id, key]));
  if (moving.size === 0) return undefined;
  const moves: ((change: Change) => void)[] = [];
  for (const key of moving.values()) moves.push(await prepareMove(control, actor, [key], policy));
  return (change) => {
    for (const move of moves) move(change);
    const query = `UPDATE certificates SET policy_text = NULL, geo_label = NULL, modified_on = ? WHERE ${THE_KEY}`;
    for (const { zone, key_id } of moving.values()) control.db.run(query, change.time, zone, key_id);
  };
}

export function setPolicy(
  control: ControlPlane,
  actor: Actor,
  input: ParsedInput<"setPolicy">,
): Promise<Omit<PolicyEffect, "unacknowledged">> {
  return control.exclusively(async () => {
    const key = requireKey(control, input);
    const policy = choosePolicy(control, input.policy, key.policy);
    const keys = withPredecessors(control, key);
    const holdersOf = ({ abe_policy }: Policy): string[] =>
      control.inventory.satisfying(abe_policy).map(({ id }) => id);
    const [before, after] = [holdersOf(storedPolicy(control, key.policy)), holdersOf(policy)];
    const effect = {
      policy: policyText(policy.policy),
      gained: after.filter((id) => !before.includes(id)),
      could_have_opened: formerHolders(control, keys, policy),
      certificates: certificatesOf(control, key),
    };
    const apply = input.dry_run ? undefined : await preparePolicyChange(control, actor, keys, policy);
    if (apply) control.commit(actor, "key.set_policy", apply);
    return effect;
  });
}
