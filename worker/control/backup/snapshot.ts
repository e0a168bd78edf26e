// A backup is a copy of the tables made in one transaction, which the caller then pages through.
import type { Output, ParsedInput } from "../../../schemas/api.ts";
import { type ControlPlane, newId } from "../control.ts";
import { notFound, Refusal } from "../refusal.ts";
import type { Actor } from "../store/change.ts";
import { pageOf } from "../store/database.ts";
import { FORMAT_VERSION } from "../store/schema.ts";

const SNAPSHOT_LIFE_MS = 60 * 60_000;

/** Which rows of each table. A restore makes a new generation, so master keys, colo keys and wraps stay out. */
export const BACKED_UP: Record<string, string> = {
  meta: "name IN ('signing_key', 'head', 'settings')",
  records: "name != 'fleet' AND name NOT GLOB 'colo-key/*' AND name NOT GLOB 'policy-key/*'",
  tokens: "parent IS NULL OR role = 'sign'",
  ...Object.fromEntries(
    [
      "audit",
      "control_countries",
      "zones",
      "colos",
      "grants",
      "generations",
      "policies",
      "policy_keys",
      "keys",
      "certificates",
      "hosts",
      "key_periods",
      "openings",
      "exposures",
    ].map((table) => [table, "1"]),
  ),
};

interface Snapshot {
  id: string;
  expires_at: number;
}

export function backedUpColumns(control: ControlPlane, table: string): string[] {
  const columns = control.db.all<{ name: string }>(`PRAGMA table_info(${table})`).map(({ name }) => name);
  return columns.filter((name) => name !== "sealed_master");
}

export async function startBackup(
  control: ControlPlane,
  actor: Actor,
  recipient: string,
): Promise<Output<"startBackup">> {
  const root_secret = await control.authority.exportRootSecret(recipient);
  if (root_secret === null)
    throw new Refusal("bad_request", "the recipient is not an age public key, which starts with age1");
  const { db } = control;
  const id = newId();
  // Committed first, so that the backup's own log says who took it.
  control.commit(actor, "backup.start", (change) => Object.assign(change.details, { id, recipient }));
  db.transaction(() => {
    db.run("DELETE FROM snapshot");
    for (const [table, rows] of Object.entries(BACKED_UP)) {
      const fields = backedUpColumns(control, table).map((name) => `'${name}', ${name}`);
      // A Durable Object allows a function 32 arguments.
      const [first, second] = [fields.slice(0, 16), fields.slice(16)];
      db.run(
        `INSERT INTO snapshot (source, json) SELECT ?, json_array(json_object(${first}), json_object(${second})) FROM ${table} WHERE ${rows}`,
        table,
      );
    }
    db.setMeta("snapshot", { id, expires_at: control.now() + SNAPSHOT_LIFE_MS } satisfies Snapshot);
  });
  return { id, version: FORMAT_VERSION, rows: db.count("snapshot"), root_secret };
}

export function readBackup(
  control: ControlPlane,
  { id, cursor, limit }: ParsedInput<"readBackup">,
): Output<"readBackup"> {
  if (control.db.getMeta<Snapshot>("snapshot")?.id !== id)
    notFound(`snapshot ${id}; it was read to its end, replaced or left for an hour`);
  const [from, after] = ["snapshot WHERE serial > ? ORDER BY serial", Number(cursor) || 0];
  const size = control.db.rowsThatFit(limit, "json", from, after);
  const page = pageOf(
    control.db.all<{ serial: number; source: string; json: string }>(`SELECT * FROM ${from} LIMIT ?`, after, size + 1),
    size,
    (row) => row.serial,
    ({ source, json }) => ({ table: source, row: Object.assign({}, ...JSON.parse(json)) }),
  );
  if (page.cursor === null) dropSnapshot(control);
  return page;
}

export function snapshotExpiry(control: ControlPlane): number {
  return control.db.getMeta<Snapshot>("snapshot")?.expires_at ?? Infinity;
}

export function dropStaleSnapshot(control: ControlPlane): boolean {
  const stale = snapshotExpiry(control) <= control.now();
  if (stale) dropSnapshot(control);
  return stale;
}

function dropSnapshot({ db }: ControlPlane): void {
  db.transaction(() => {
    db.run("DELETE FROM snapshot");
    db.setMeta("snapshot", undefined);
  });
}
