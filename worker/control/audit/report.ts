import { openUnverified } from "../../../core/signed.ts";
import type { Output, ParsedInput } from "../../../schemas/api.ts";
import type { AuditEntry, KeyHistory } from "../../../schemas/audit.ts";
import { type ControlPlane, isoTime } from "../control.ts";
import { grantsThatCouldOpen, LOST_PERIOD, openingsIn, overlap, periodsOf, type Span } from "../keys/history.ts";
import { policyText } from "../keys/policies.ts";
import { type Page, pageOf } from "../store/database.ts";

/** Each key may list every colo, and a page must fit in memory. */
const MAX_KEY_COLO_PAIRS = 50_000;

export function listAudit(
  control: ControlPlane,
  { newest_first, cursor, limit }: ParsedInput<"listAudit">,
): Output<"listAudit"> {
  const [range, start] = newest_first
    ? ["< ? ORDER BY number DESC", Number.MAX_SAFE_INTEGER]
    : ["> ? ORDER BY number", 0];
  const [from, after] = [`audit WHERE number ${range}`, Number(cursor) || start];
  const size = control.db.rowsThatFit(limit, "signed", from, after);
  return pageOf(
    control.db.all<{ number: number; signed: string }>(`SELECT * FROM ${from} LIMIT ?`, after, size + 1),
    size,
    (row) => row.number,
    ({ signed }) => ({ signed, entry: openUnverified(signed) as AuditEntry }),
  );
}

export function auditReport(
  control: ControlPlane,
  { zone, key_id, cursor = "", limit: asked }: ParsedInput<"auditReport">,
): Page<KeyHistory> {
  const limit = Math.min(asked, Math.ceil(MAX_KEY_COLO_PAIRS / control.inventory.all.length));
  const keyIds = control.db.column<string>(
    "SELECT DISTINCT key_id FROM key_periods WHERE zone = ? AND key_id > ? AND key_id BETWEEN ? AND ? ORDER BY key_id LIMIT ?",
    zone,
    cursor,
    key_id ?? "",
    key_id ?? "g",
    limit + 1,
  );
  const countries = controlCountries(control);
  return pageOf(keyIds, limit, String, (key_id) => {
    const periods = periodsOf(control, { zone, key_id });
    return {
      zone,
      key_id,
      hosts: [...new Set(periods.flatMap(({ hosts }) => JSON.parse(hosts) as string[]))],
      arrived_sealed: periods.every(({ arrived_sealed }) => arrived_sealed),
      could_open_undated: openingsIn(control, { zone, key_id }, LOST_PERIOD),
      periods: periods.map((period) => ({
        policy: policyText(period.policy),
        from: isoTime(period.from_time),
        until: isoTime(period.until_time),
        could_open: [
          ...new Map(
            grantsThatCouldOpen(control, period).map(({ colo, country }) => [
              `${colo} ${country}`,
              { id: colo, country },
            ]),
          ).values(),
        ],
        reported_opening: openingsIn(control, period, period.from_entry),
        control_countries: [
          ...new Set(countries.filter((span) => overlap(span, period)).map(({ country }) => country)),
        ],
      })),
    };
  });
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
