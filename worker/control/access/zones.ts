import type { ParsedInput, Zone } from "../../../schemas/api.ts";
import { recordName } from "../../../schemas/records.ts";
import { type ControlPlane, isoTime, newId } from "../control.ts";
import { notFound, Refusal } from "../refusal.ts";
import type { Actor, Change } from "../store/change.ts";
import { type Page, pageOf } from "../store/database.ts";
import { dropToken, type TokenRow } from "./tokens.ts";

type ZoneRow = Omit<Zone, "created_at"> & { created_at: number };

const describe = (row: ZoneRow): Zone => ({ ...row, created_at: isoTime(row.created_at) });

export function requireZone(control: ControlPlane, zone: string): void {
  if (!control.db.exists("zones WHERE id = ?", zone)) notFound(`zone ${zone}`);
}

export function listZones(
  control: ControlPlane,
  only: string | null,
  { cursor = "", limit }: ParsedInput<"listZones">,
): Page<Zone> {
  const rows = only
    ? control.db.all<ZoneRow>("SELECT * FROM zones WHERE id = ?", only)
    : control.db.all<ZoneRow>("SELECT * FROM zones WHERE name > ? ORDER BY name LIMIT ?", cursor, limit + 1);
  return pageOf(rows, limit, (row) => row.name, describe);
}

export function createZone(control: ControlPlane, actor: Actor, name: string): Zone {
  const existing = control.db.first<ZoneRow>("SELECT * FROM zones WHERE name = ?", name);
  if (existing) return describe(existing);
  const row = { id: newId(), name, created_at: control.now(), certificates: 0 };
  control.commit(actor, "zone.create", (change) => insertZone(control, change, row));
  return describe(row);
}

export function insertZone(control: ControlPlane, change: Change, row: ZoneRow): void {
  const { id, name, created_at } = describe(row);
  control.db.put("zones", row);
  change.publish<"zone">(recordName.zone(id), { id, name, created_at });
  change.note("zones_created", { id, name });
}

export function deleteZone(control: ControlPlane, actor: Actor, zone: string): Promise<void> {
  return control.exclusively(() => {
    const keys = control.db.count("keys WHERE zone = ?", zone);
    if (keys > 0)
      throw new Refusal("conflict", `the zone still has ${keys} key(s); delete its certificates and keys first`);
    control.commit(actor, "zone.delete", (change) => dropZone(control, change, zone));
  });
}

export function dropZone(control: ControlPlane, change: Change, zone: string): void {
  for (const token of control.db.all<TokenRow>("SELECT * FROM tokens WHERE zone = ? AND parent IS NULL", zone)) {
    dropToken(control, change, token);
  }
  control.db.run("DELETE FROM zones WHERE id = ?", zone);
  change.publish(recordName.zone(zone), null);
  change.note("zones_deleted", zone);
}
