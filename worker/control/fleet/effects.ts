// Runs a change to the fleet, for real or as a preview, and says what it does to keys and policies.
import type { FleetEffect, KeySample } from "../../../schemas/progress.ts";
import type { Token } from "../../../schemas/tokens.ts";
import type { ControlPlane } from "../control.ts";
import { awaitAcknowledgement } from "../feed/acknowledgement.ts";
import { EXPOSURES } from "../keys/exposure.ts";
import { POLICY_KEYS, policiesInUse, policyText } from "../keys/policies.ts";
import { readSettings } from "../settings.ts";
import type { Actor, Change } from "../store/change.ts";
import { filterSatisfying, type Inventory, isEnrolled, isHolderInService, isRetired } from "./inventory.ts";

const SAMPLE_SIZE = 100;

interface FleetChange {
  actor: Actor;
  action: string;
  colos: string[];
  dryRun: boolean;
}

/** `apply` returns the tokens that it disabled, if any. */
export async function changeFleet(
  control: ControlPlane,
  request: FleetChange,
  apply: (change: Change) => Token[] | undefined,
): Promise<FleetEffect> {
  const { actor, action, colos, dryRun } = request;
  let published = false;
  const run = (change: Change): FleetEffect => {
    const before = control.inventory;
    const disabled_tokens = apply(change) ?? [];
    published = change.audiences.size > 0;
    return {
      colos,
      ...effectOnKeys(control, before, colos),
      new_generation: "generations_retired" in change.details,
      replaced_policy_keys: change.countNoted("policy_keys_closed"),
      disabled_tokens,
      unacknowledged: [],
    };
  };
  const effect = await control.exclusively(() => (dryRun ? control.rehearse(run) : control.commit(actor, action, run)));
  return dryRun || !published ? effect : { ...effect, unacknowledged: await awaitAcknowledgement(control) };
}

function effectOnKeys(
  control: ControlPlane,
  before: Inventory,
  ids: string[],
): Pick<FleetEffect, "gained" | "exposed" | "short_policies"> {
  const after = control.inventory;
  const minHolders = readSettings(control)["min-holders"];
  const was = before.enrolled.filter(({ id }) => ids.includes(id));
  // An invited colo counts as what it will be, so that adding one previews the keys that it gains.
  const willBe = after.current
    .filter(({ id }) => ids.includes(id))
    .map((colo) => (isEnrolled(colo) ? colo : { ...colo, attributes: after.attributesFor(colo.spec) }));

  const gained: number[] = [];
  const lost: number[] = [];
  const short_policies: FleetEffect["short_policies"] = [];
  for (const { serial, policy, abe_policy } of policiesInUse(control)) {
    const opened = filterSatisfying(abe_policy, was);
    const opens = filterSatisfying(abe_policy, willBe);
    if (opens.some(({ id }) => !opened.some((colo) => colo.id === id))) gained.push(serial);
    if (opened.some(({ id }) => !opens.some((colo) => colo.id === id))) lost.push(serial);
    if (opens.filter(isHolderInService).length >= opened.filter(isHolderInService).length) continue;
    const holders = after.countHolders(abe_policy, minHolders);
    if (holders < minHolders) short_policies.push({ policy: policyText(policy), holders });
  }

  const retired = after.all.filter((colo) => ids.includes(colo.id) && isRetired(colo)).map(({ id }) => id);
  // By number, because the policies' texts together can pass the 2 MB that a bound value may have.
  const under = `policy_key IN (SELECT id FROM ${POLICY_KEYS} WHERE policies.rowid IN (SELECT value FROM json_each(?)))`;
  const exposedTo = `exposed AND EXISTS (SELECT 1 FROM (${EXPOSURES}) WHERE colo IN (SELECT value FROM json_each(?)))`;
  return {
    gained: sampleKeys(control, under, gained),
    exposed: retired.length > 0 ? sampleKeys(control, exposedTo, retired) : sampleKeys(control, under, lost),
    short_policies,
  };
}

function sampleKeys(control: ControlPlane, condition: string, list: (string | number)[]): KeySample {
  const from = `keys WHERE ${condition}`;
  const json = JSON.stringify(list);
  const rows = control.db.all<{ zone: string; key_id: string; policy: string }>(
    `SELECT zone, key_id, policy FROM ${from} LIMIT ?`,
    json,
    SAMPLE_SIZE,
  );
  return { total: control.db.count(from, json), keys: rows.map((row) => ({ ...row, policy: policyText(row.policy) })) };
}
