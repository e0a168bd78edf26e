import { type RecordBody, recordName } from "../../../schemas/records.ts";
import type { ControlPlane } from "../control.ts";
import type { EnrolledColo } from "../fleet/inventory.ts";
import { type Change, CONTROL_ITSELF } from "../store/change.ts";
import { type GenerationRow, liveGenerations } from "./generations.ts";

interface MissingColoKey {
  keys: GenerationRow;
  colo: EnrolledColo;
}

export function missingColoKeys(control: ControlPlane): MissingColoKey[] {
  const { enrolled } = control.inventory;
  return liveGenerations(control).flatMap((keys) => {
    const from = "colo_keys WHERE generation = ? AND NOT outdated";
    // This runs after every change, and counting is much cheaper than listing.
    if (control.db.count(from, keys.generation) === enrolled.length) return [];
    const issued = new Set(control.db.column<string>(`SELECT colo FROM ${from}`, keys.generation));
    return enrolled.filter(({ id }) => !issued.has(id)).map((colo) => ({ keys, colo }));
  });
}

export async function issueColoKeys(control: ControlPlane, missing: MissingColoKey[]): Promise<boolean> {
  if (missing.length === 0) return false;
  const issued: RecordBody<"colo-key">[] = [];
  for (const { keys, colo } of missing) {
    const { id, identity, attributes } = colo;
    const sealed = await control.authority.issueColoKey(keys, { id, identity, attributes });
    issued.push({ colo: id, generation: keys.generation, sealed });
  }
  control.commit(CONTROL_ITSELF, "colo_key.issue", (change) => {
    for (const coloKey of issued) publishColoKey(control, change, coloKey);
  });
  return true;
}

export function publishColoKey(control: ControlPlane, change: Change, coloKey: RecordBody<"colo-key">): void {
  const { colo, generation } = coloKey;
  const number = change.publish<"colo-key">(recordName.coloKey(colo, generation), coloKey, colo);
  control.db.put("colo_keys", { colo, generation, number, outdated: 0 });
  change.note("colo_keys", { colo, generation });
}

export function withdrawColoKeys(
  control: ControlPlane,
  change: Change,
  by: "colo" | "generation",
  value: string | number,
): void {
  const withdrawn = control.db.all<{ colo: string; generation: number }>(
    `DELETE FROM colo_keys WHERE ${by} = ? RETURNING *`,
    value,
  );
  for (const { colo, generation } of withdrawn) change.publish(recordName.coloKey(colo, generation), null, colo);
}
