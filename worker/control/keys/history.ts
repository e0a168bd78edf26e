// Which colos could open a key, and which did. A period is a span of the audit log with the key under one policy.
import type { KeyName } from "../../../schemas/feed.ts";
import type { ControlPlane } from "../control.ts";
import { type Grant, readGrants } from "../fleet/grants.ts";
import { filterSatisfying, type Inventory } from "../fleet/inventory.ts";
import type { Policy } from "./policies.ts";

/** No period starts here. Its rows of `openings` are the colos that could open a key in a time that a restore lost. */
export const LOST_PERIOD = 0;

export interface Span {
  from_entry: number;
  until_entry: number | null;
}

export interface Period extends KeyName, Policy, Span {
  from_time: number;
  until_time: number | null;
  arrived_sealed: number;
  hosts: string;
}

/** Grants change only together with the inventory. */
const known = new WeakMap<Inventory, { grants: Grant[]; byPolicy: Map<string, Grant[]> }>();

export function periodsOf(control: ControlPlane, { zone, key_id }: KeyName): Period[] {
  return control.db.all(
    "SELECT * FROM key_periods JOIN policies USING (policy) WHERE zone = ? AND key_id = ? ORDER BY from_entry",
    zone,
    key_id,
  );
}

export function grantsThatCouldOpen(control: ControlPlane, period: Period): Grant[] {
  const cached = known.get(control.inventory) ?? { grants: readGrants(control), byPolicy: new Map<string, Grant[]>() };
  known.set(control.inventory, cached);
  const satisfying = cached.byPolicy.get(period.policy) ?? filterSatisfying(period.abe_policy, cached.grants);
  cached.byPolicy.set(period.policy, satisfying);
  return satisfying.filter((grant) => overlap(grant, period));
}

/** Those that could open the key at some time, and are outside `policy` now. */
export function formerHolders(control: ControlPlane, keys: KeyName[], { abe_policy }: Policy): string[] {
  const colos = new Set(keys.flatMap((key) => everyHolder(control, key)));
  for (const { id } of control.inventory.satisfying(abe_policy)) colos.delete(id);
  return [...colos].sort();
}

/** Keeps those of a merged record's former holders that the restored history does not account for. */
export function noteLostHolders(control: ControlPlane, key: KeyName, colos: string[]): void {
  const accounted = new Set(everyHolder(control, key));
  for (const colo of colos) if (!accounted.has(colo)) addOpening(control, key, LOST_PERIOD, colo);
}

/** A report can arrive after the policy has changed, so it counts for the last period whose policy the colo satisfies. */
export function noteOpening(control: ControlPlane, colo: string, key: KeyName): void {
  const periods = periodsOf(control, key);
  const period =
    periods.findLast(({ abe_policy }) => control.inventory.satisfying(abe_policy).some(({ id }) => id === colo)) ??
    periods.at(-1);
  if (period) addOpening(control, key, period.from_entry, colo);
}

export function openingsIn(control: ControlPlane, { zone, key_id }: KeyName, period: number): string[] {
  return control.db.column(
    "SELECT colo FROM openings WHERE zone = ? AND key_id = ? AND from_entry = ?",
    zone,
    key_id,
    period,
  );
}

/** Spans that only touch count as overlapping, which errs towards saying that a colo could open a key. */
export function overlap(a: Span, b: Span): boolean {
  return a.from_entry <= (b.until_entry ?? Infinity) && b.from_entry <= (a.until_entry ?? Infinity);
}

function everyHolder(control: ControlPlane, key: KeyName): string[] {
  const grants = periodsOf(control, key).flatMap((period) => grantsThatCouldOpen(control, period));
  return [...grants.map(({ colo }) => colo), ...openingsIn(control, key, LOST_PERIOD)];
}

function addOpening(control: ControlPlane, { zone, key_id }: KeyName, period: number, colo: string): void {
  control.db.run("INSERT OR IGNORE INTO openings VALUES (?, ?, ?, ?)", zone, key_id, period, colo);
}
