import type { Output } from "../../../schemas/api.ts";
import { type RecordBody, recordName } from "../../../schemas/records.ts";
import type { ControlPlane } from "../control.ts";
import { liveColosBehind } from "../feed/acknowledgement.ts";
import { readSettings } from "../settings.ts";
import { type Actor, CONTROL_ITSELF } from "../store/change.ts";
import { withdrawColoKeys } from "./colo-keys.ts";
import {
  createGeneration,
  ensureActiveGeneration,
  type GenerationRow,
  liveGenerations,
  nextGeneration,
  openGenerations,
} from "./generations.ts";

const DAY_MS = 24 * 60 * 60_000;

/** Asking again while a generation is staged returns that one. */
export function rotate(control: ControlPlane, actor: Actor, dryRun: boolean): Promise<Output<"rotate">> {
  return control.exclusively(async () => {
    if (!dryRun) await ensureActiveGeneration(control);
    const staged = openGenerations(control).find(({ state }) => state === "staged");
    const generation = staged?.generation ?? nextGeneration(control);
    if (!dryRun && !staged) await createGeneration(control, actor, "staged");
    const colos = control.inventory.enrolled.map(({ id }) => id);
    const offline = colos.filter((id) => !control.presence.isLive(id));
    return {
      generation,
      colo_keys: colos.length,
      policy_keys: control.db.count("policy_keys WHERE closed = 0"),
      offline,
    };
  });
}

export function scheduledRotationTime(control: ControlPlane): number {
  const days = readSettings(control)["rotate-every-days"];
  if (days === null) return Infinity;
  const [newest] = openGenerations(control);
  return newest?.state === "active" ? newest.created_at + days * DAY_MS : Infinity;
}

export async function rotateOnSchedule(control: ControlPlane): Promise<boolean> {
  if (scheduledRotationTime(control) > control.now()) return false;
  await createGeneration(control, CONTROL_ITSELF, "staged");
  return true;
}

export function announceGenerations(control: ControlPlane): boolean {
  const open = openGenerations(control);
  const [latest, active] = [open[0]?.generation, open.at(-1)?.generation];
  const announced = control.db.getMeta<RecordBody<"fleet">>("announced");
  if (!active || !latest || (announced?.active === active && announced.latest === latest)) return false;
  control.commit(CONTROL_ITSELF, "generation.announce", (change) => {
    control.db.setMeta("announced", { active, latest });
    change.publish<"fleet">(recordName.fleet(), { active, latest });
    Object.assign(change.details, { active, latest });
  });
  return true;
}

/** Runs only when all colo keys and wraps are published. */
export function advanceGenerations(control: ControlPlane): boolean {
  const { db } = control;
  for (const row of liveGenerations(control)) {
    const { generation, state } = row;
    const unneeded = state === "retiring" && !db.exists("wraps WHERE generation = ?", generation);
    if ((state !== "staged" && !unneeded) || !isAcknowledged(control, row)) continue;

    control.commit(CONTROL_ITSELF, unneeded ? "generation.destroy" : "generation.activate", (change) => {
      change.details.generation = generation;
      if (unneeded) {
        withdrawColoKeys(control, change, "generation", generation);
        db.run(
          "UPDATE generations SET state = 'destroyed', sealed_master = NULL, public_key = NULL, awaits = NULL WHERE generation = ?",
          generation,
        );
      } else {
        db.run("UPDATE generations SET state = 'retiring' WHERE state = 'active'");
        db.run("UPDATE generations SET state = 'active', awaits = NULL WHERE generation = ?", generation);
      }
    });
    return true;
  }
  return false;
}

/** Waits for a fixed position, not the moving head, or a busy feed would hold a rotation up for ever. */
function isAcknowledged(control: ControlPlane, { generation, awaits }: GenerationRow): boolean {
  if (awaits === null)
    control.db.run("UPDATE generations SET awaits = ? WHERE generation = ?", control.head.number, generation);
  return liveColosBehind(control, awaits ?? control.head.number).length === 0;
}
