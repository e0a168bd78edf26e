import { openUnverified } from "../../../core/signed.ts";
import type { Output, ParsedInput } from "../../../schemas/api.ts";
import type { AuditEntry, KeyHistory } from "../../../schemas/audit.ts";
import type { KeyName } from "../../../schemas/feed.ts";
import { type ControlPlane, isoTime } from "../control.ts";
import { type Grant, readGrants } from "../fleet/grants.ts";
import { filterSatisfying } from "../fleet/inventory.ts";
import { type Policy, policyText } from "../keys/policies.ts";
import { type Page, pageOf } from "../store/database.ts";

interface Span {
  from_entry: number;
  until_entry: number | null;
}

interface Period extends KeyName, Policy, Span {
  from_time: number;
  until_time: number | null;
  arrived_sealed: number;
  hosts: string;
}

export function listAudit(
  control: ControlPlane,
  { newest_first, cursor, limit }: ParsedInput<"listAudit">,
): Output<"listAudit"> {
  const [range, start] = newest_first
    ? ["< ? ORDER BY number DESC", Number.MAX_SAFE_INTEGER]
    : ["> ? ORDER BY number", 0];
  const rows = control.db.all<{ number: number; signed: string }>(
    `SELECT * FROM audit WHERE number ${range} LIMIT ?`,
    Number(cursor) || start,
    limit + 1,
  );
  return pageOf(
    rows,
    limit,
    (row) => row.number,
    ({ signed }) => ({ signed, entry: openUnverified(signed) as AuditEntry }),
  );
}

export function auditReport(
  control: ControlPlane,
  { zone, key_id, cursor = "", limit }: ParsedInput<"auditReport">,
): Page<KeyHistory> {
  const keyIds = control.db.column<string>(
    "SELECT DISTINCT key_id FROM key_periods WHERE zone = ? AND key_id > ? AND key_id BETWEEN ? AND ? ORDER BY key_id LIMIT ?",
    zone,
    cursor,
    key_id ?? "",
    key_id ?? "g",
    limit + 1,
  );
  const couldOpen = grantFinder(control);
  const countries = controlCountries(control);
  return pageOf(keyIds, limit, String, (key_id) => {
    const periods = periodsOf(control, { zone, key_id });
    return {
      zone,
      key_id,
      hosts: [...new Set(periods.flatMap(({ hosts }) => JSON.parse(hosts) as string[]))],
      arrived_sealed: periods.every(({ arrived_sealed }) => arrived_sealed),
      periods: periods.map((period) => ({
        policy: policyText(period.policy),
        from: isoTime(period.from_time),
        until: isoTime(period.until_time),
        could_open: [
          ...new Map(
            couldOpen(period).map(({ colo, country }) => [`${colo} ${country}`, { id: colo, country }]),
          ).values(),
        ],
        reported_opening: control.db.column(
          "SELECT colo FROM openings WHERE zone = ? AND key_id = ? AND from_entry = ?",
          zone,
          key_id,
          period.from_entry,
        ),
        control_countries: [
          ...new Set(countries.filter((span) => overlap(span, period)).map(({ country }) => country)),
        ],
      })),
    };
  });
}

export function colosThatCouldOpen(control: ControlPlane, keys: KeyName[]): string[] {
  return [
    ...new Set(
      keys
        .flatMap((key) => periodsOf(control, key))
        .flatMap(grantFinder(control))
        .map(({ colo }) => colo),
    ),
  ].sort();
}

/** A report can arrive after the policy has changed, so it counts for the last period whose policy the colo satisfies. */
export function noteOpening(control: ControlPlane, colo: string, { zone, key_id }: KeyName): void {
  const periods = periodsOf(control, { zone, key_id });
  const period =
    periods.findLast(({ abe_policy }) => control.inventory.satisfying(abe_policy).some(({ id }) => id === colo)) ??
    periods.at(-1);
  if (period)
    control.db.run("INSERT OR IGNORE INTO openings VALUES (?, ?, ?, ?)", zone, key_id, period.from_entry, colo);
}

function periodsOf(control: ControlPlane, { zone, key_id }: KeyName): Period[] {
  return control.db.all(
    "SELECT * FROM key_periods JOIN policies USING (policy) WHERE zone = ? AND key_id = ? ORDER BY from_entry",
    zone,
    key_id,
  );
}

function grantFinder(control: ControlPlane): (period: Period) => Grant[] {
  const grants = readGrants(control);
  const byPolicy = new Map<string, Grant[]>();
  return (period) => {
    const satisfying = byPolicy.get(period.policy) ?? filterSatisfying(period.abe_policy, grants);
    byPolicy.set(period.policy, satisfying);
    return satisfying.filter((grant) => overlap(grant, period));
  };
}

function controlCountries(control: ControlPlane): (Span & { country: string | null })[] {
  const declared = control.db.all<{ from_entry: number; country: string | null }>(
    "SELECT * FROM control_countries ORDER BY from_entry",
  );
  return [{ from_entry: 0, country: null }, ...declared].map((span, index) => ({
    ...span,
    until_entry: declared[index]?.from_entry ?? null,
  }));
}

/** Spans that only touch count as overlapping, which errs towards saying that a colo could open a key. */
function overlap(a: Span, b: Span): boolean {
  return a.from_entry <= (b.until_entry ?? Infinity) && b.from_entry <= (a.until_entry ?? Infinity);
}
