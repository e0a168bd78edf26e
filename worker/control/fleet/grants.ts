// A grant is a span of the audit log during which a colo was issued keys for one set of attributes.
import type { CompiledAttributes } from "../../../core/policy.ts";
import { recordName } from "../../../schemas/records.ts";
import type { ControlPlane } from "../control.ts";
import { closePolicyKeys } from "../keys/policy-keys.ts";
import { retireOpenGenerations } from "../rotation/generations.ts";
import type { Change } from "../store/change.ts";
import { type ColoRow, type EnrolledColo, type InventoryColo, isEnrolled } from "./inventory.ts";

export interface Grant {
  colo: string;
  country: string;
  attributes: CompiledAttributes;
  from_entry: number;
  until_entry: number | null;
}

export function readGrants(control: ControlPlane): Grant[] {
  return control.db
    .all<Omit<Grant, "attributes"> & { attributes: string }>("SELECT * FROM grants")
    .map((row) => ({ ...row, attributes: JSON.parse(row.attributes) }));
}

export function saveColo(control: ControlPlane, change: Change, colo: InventoryColo): void {
  const attributes = colo.attributes && JSON.stringify(colo.attributes);
  control.db.put<ColoRow>("colos", { ...colo, spec: JSON.stringify(colo.spec), attributes });
  control.inventoryChanged();
  if (!isEnrolled(colo)) return;
  const { spec, state, identity, credential_hash } = colo;
  const body = { ...spec, draining: state === "draining", identity, credential_hash, attributes: colo.attributes };
  change.publish<"colo">(recordName.colo(colo.id), body);
}

export function endGrant(control: ControlPlane, change: Change, colo: string): void {
  control.db.run("UPDATE grants SET until_entry = ? WHERE colo = ? AND until_entry IS NULL", change.entry, colo);
}

export function startGrant(control: ControlPlane, change: Change, { id, spec, attributes }: EnrolledColo): void {
  endGrant(control, change, id);
  control.db.put("grants", {
    colo: id,
    from_entry: change.entry,
    country: spec.country,
    attributes: JSON.stringify(attributes),
  });
}

/** From here on, nothing is wrapped under a generation or policy key that these colos held. */
export function closeAccess(control: ControlPlane, change: Change, colos: EnrolledColo[]): void {
  if (colos.length === 0) return;
  retireOpenGenerations(control, change);
  closePolicyKeys(control, change, colos);
}

/** The enrolled colos whose granted attributes are not what the inventory, or a new release's regions, now give. */
export function outdatedGrants(control: ControlPlane): { colo: EnrolledColo; attributes: CompiledAttributes }[] {
  const { inventory } = control;
  return inventory.enrolled
    .map((colo) => ({ colo, attributes: inventory.attributesFor(colo.spec) }))
    .filter(({ colo, attributes }) => !includes(attributes, colo.attributes) || !includes(colo.attributes, attributes));
}

/** Brings grants in line with the inventory. A new label only needs new colo keys; a changed value closes access. */
export function regrant(control: ControlPlane, change: Change): void {
  const outdated = outdatedGrants(control);
  const changed = outdated.filter(({ colo, attributes }) => !includes(attributes, colo.attributes));
  closeAccess(
    control,
    change,
    changed.map(({ colo }) => colo),
  );
  for (const { colo, attributes } of outdated) {
    const regranted = { ...colo, attributes };
    startGrant(control, change, regranted);
    saveColo(control, change, regranted);
    control.db.run("UPDATE colo_keys SET outdated = 1 WHERE colo = ?", colo.id);
    change.note("regranted", { id: colo.id, attributes });
  }
}

function includes(whole: CompiledAttributes, part: CompiledAttributes): boolean {
  return Object.entries(part).every(([label, value]) => whole[label] === value);
}
