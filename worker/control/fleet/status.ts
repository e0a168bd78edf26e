import type { Colo } from "../../../schemas/fleet.ts";
import type { Status } from "../../../schemas/progress.ts";
import { colosStillToMerge, restoreState } from "../backup/restore-state.ts";
import { type ControlPlane, isoTime } from "../control.ts";
import { liveColosBehind } from "../feed/acknowledgement.ts";
import { keysUnderClosedPolicyKeys } from "../keys/rewrap.ts";
import { missingColoKeys } from "../rotation/colo-keys.ts";
import { type GenerationRow, liveGenerations } from "../rotation/generations.ts";
import { policyKeysToWrap } from "../rotation/wraps.ts";
import { readSettings } from "../settings.ts";
import { isEnrolled } from "./inventory.ts";

export function describeFleet(control: ControlPlane): Colo[] {
  const { head, presence } = control;
  const coloKeys = control.db.all<{ colo: string; generation: number; number: number }>(
    "SELECT * FROM colo_keys ORDER BY generation",
  );
  const held = Map.groupBy(
    coloKeys.filter(({ colo, number }) => presence.hasReached(colo, { epoch: head.epoch, number })),
    ({ colo }) => colo,
  );
  return control.inventory.all.map((colo) => {
    const sighting = presence.sightingOf(colo.id);
    const reached = sighting?.acknowledged.epoch === head.epoch ? sighting.acknowledged.number : 0;
    return {
      ...colo.spec,
      state: colo.state,
      live: isEnrolled(colo) && presence.isLive(colo.id),
      last_seen: isoTime(sighting?.seenAt ?? null),
      lag: sighting ? head.number - reached : null,
      generations: held.get(colo.id)?.map(({ generation }) => generation) ?? [],
    };
  });
}

/** Keys are counted in `zone` alone, if there is one. */
export function readStatus(control: ControlPlane, zone: string | null): Status {
  const { db } = control;
  const generations = liveGenerations(control);
  const active = generations.find(({ state }) => state === "active")?.generation ?? 0;
  const colos = describeFleet(control).filter(({ id }) => control.inventory.isEnrolled(id));
  const awaited = Math.max(
    0,
    ...generations.map(({ awaits }) => awaits ?? 0),
    db.value<number>("SELECT max(awaits) FROM policy_keys WHERE closed") ?? 0,
  );
  const work = {
    colo_keys: missingColoKeys(control).length,
    policy_keys: policyKeysToWrap(control).length,
    data_keys: db.count(keysUnderClosedPolicyKeys),
    waiting_for: awaited > 0 ? liveColosBehind(control, awaited) : [],
  };
  const restoring = restoreState(control) ? { waiting_for: colosStillToMerge(control) } : null;
  const unfinished =
    restoring || generations.some(({ state }) => state !== "active") || db.exists("policy_keys WHERE closed = 1");
  return {
    position: control.head,
    signing_key: control.signingKey,
    control_country: readSettings(control)["control-country"],
    simulated: Boolean(control.runtime.simulation),
    generations: db
      .all<GenerationRow>("SELECT * FROM generations ORDER BY generation DESC LIMIT 10")
      .map(({ generation, state, created_at }) => ({ generation, state, created_at: isoTime(created_at) })),
    work,
    settled: !unfinished && work.colo_keys + work.policy_keys === 0,
    colos: {
      serving: colos.filter(({ state }) => state === "serving").length,
      live: colos.filter(({ live }) => live).length,
      offline: colos.filter(({ live }) => !live).map(({ id }) => id),
      wrong_generation: colos.filter((colo) => !colo.generations.includes(active)).map(({ id }) => id),
    },
    policy_keys: db.count("policy_keys"),
    pending_keys: db.count("keys WHERE NOT proved AND zone = coalesce(?, zone)", zone),
    exposed_keys: db.count("keys WHERE exposed AND zone = coalesce(?, zone)", zone),
    restoring,
  };
}
