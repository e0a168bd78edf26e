import type { Verified } from "../../../core/records.ts";
import { openUnverified } from "../../../core/signed.ts";
import { type FeedPage, MAX_FEED_RECORDS } from "../../../schemas/feed.ts";
import type { Position } from "../../../schemas/names.ts";
import { type RecordBody, recordName } from "../../../schemas/records.ts";
import type { ControlPlane } from "../control.ts";

interface Row {
  name: string;
  number: number;
  signed: string;
}

const MAX_EARLY_RECORDS = 1000;
const UNREAD = "records WHERE epoch = ? AND number > ? AND (audience IS NULL OR audience = ?) ORDER BY number";

export function readPage(control: ControlPlane, colo: string, after: Position): FeedPage {
  const { db, head } = control;
  const range = [head.epoch, after.epoch === head.epoch ? after.number : 0, colo];
  const size = db.rowsThatFit(MAX_FEED_RECORDS, "signed", UNREAD, ...range);
  const rows = db.all<Row>(`SELECT name, number, signed FROM ${UNREAD} LIMIT ?`, ...range, size);
  const through = { epoch: head.epoch, number: rows[size - 1]?.number ?? head.number };
  const { joining } = control.presence;
  if (after.epoch === 0) joining.add(colo);
  if (through.number === head.number) joining.delete(colo);
  const early = through.number === head.number || joining.has(colo) ? [] : neededEarly(control, colo, rows, through);
  const records = [...early, ...rows.map(({ signed }) => signed)];
  return { records, through, head, challenges: [], send_records_after: null };
}

/**
 * Publishing a colo key or policy key again moves it behind what depends on it, so a page brings those along.
 * A colo ignores them when they come again in their turn.
 */
function neededEarly({ db }: ControlPlane, colo: string, rows: Row[], through: Position): string[] {
  const bodies = (kind: string): unknown[] =>
    rows
      .filter(({ name }) => name.startsWith(`${kind}/`))
      .map(({ signed }) => (openUnverified(signed) as Verified).body);
  // A colo that loses a generation needs every policy key's newer wraps.
  const policyKeys = bodies("colo-key").includes(null)
    ? db.column<string>("SELECT id FROM policy_keys WHERE NOT closed")
    : (bodies("key") as (RecordBody<"key"> | null)[]).flatMap((key) => key?.policy_key ?? []);
  const generations = db.column<number>("SELECT generation FROM colo_keys WHERE colo = ?", colo);
  const names = [
    ...generations.map((generation) => recordName.coloKey(colo, generation)),
    ...[...new Set(policyKeys)].slice(0, MAX_EARLY_RECORDS).map(recordName.policyKey),
  ];
  const from = "json_each(?) CROSS JOIN records ON name = value WHERE number > ?";
  const later = [JSON.stringify(names), through.number];
  return db.column(
    `SELECT signed FROM ${from} LIMIT ?`,
    ...later,
    db.rowsThatFit(names.length, "signed", from, ...later),
  );
}
