import { openUnverified } from "../../../core/signed.ts";
import type { Position } from "../../../schemas/names.ts";
import type { RecordBody } from "../../../schemas/records.ts";
import type { ControlPlane } from "../control.ts";
import { isRetired } from "../fleet/inventory.ts";
import { Refusal } from "../refusal.ts";

/** Real ids are upper case. */
const UNKNOWN_COLO = "unknown-colo";

/** Control publishes nothing in any of these. */
export type RestoreState =
  | { phase: "loading" }
  /** `heard` are the colos that have sent all their records from after the backup's position; others, up to `received`. */
  | { phase: "merging"; backup: Position; heard: string[]; received?: Record<string, Position> }
  | { phase: "rekeying" };

export function restoreState(control: ControlPlane): RestoreState | undefined {
  return control.db.getMeta("restore");
}

export function checkNotRestoring(control: ControlPlane): void {
  if (!restoreState(control)) return;
  throw new Refusal(
    "restoring",
    "control is being restored and takes no changes yet; `geokey status` shows what it waits for",
  );
}

/** The credential hash of each colo that is enrolled, by the backup and the records sent so far. */
export function colosAfterMerge(control: ControlPlane): Map<string, string> {
  const { inventory } = control;
  const colos = new Map(inventory.enrolled.map(({ id, credential_hash }) => [id, credential_hash]));
  for (const { name, signed } of control.db.all<{ name: string; signed: string }>(
    "SELECT * FROM held_records WHERE name GLOB 'colo/*'",
  )) {
    const id = name.slice("colo/".length);
    const { body } = openUnverified(signed) as { body: RecordBody<"colo"> | null };
    const stored = inventory.find(id);
    if (body && !(stored && isRetired(stored))) colos.set(id, body.credential_hash);
    else colos.delete(id);
  }
  return colos;
}

export function colosStillToMerge(control: ControlPlane): string[] {
  const state = restoreState(control);
  if (state?.phase !== "merging") return [];
  const colos = colosAfterMerge(control);
  const known = new Set(colos.values());
  const unheard = [...colos.keys()].filter((id) => !state.heard.includes(id));
  return [...control.strangers].every((hash) => known.has(hash)) ? unheard : [...unheard, UNKNOWN_COLO];
}

/** The merge would bring back what these take away. */
export function checkNotMerging(control: ControlPlane): void {
  if (restoreState(control)?.phase !== "merging") return;
  throw new Refusal(
    "restoring",
    "control is still merging the colos' records; let it finish, or accept the gap, then repeat this",
  );
}
