// The follower's SQLite: the latest verified record of each name. KV may lag or be tampered with; this decides.
import { isAfter, type Verified } from "../../../core/records.ts";
import { openUnverified } from "../../../core/signed.ts";
import type { CertificateChanges } from "../../../schemas/edge.ts";
import { type KeyName, MAX_FEED_RECORDS } from "../../../schemas/feed.ts";
import type { Position } from "../../../schemas/names.ts";
import type { RecordBody, RecordKind } from "../../../schemas/records.ts";

const STORE_VERSION = 1;
const MAX_LISTED_CHANGES = 2000;
const MAX_PAGE_BYTES = 512 * 1024;

/** `joining` has never reached the feed's head. `refused` could not enrol. */
export type Standing = "joining" | "refused" | "following" | "revoked";

export interface StoreState {
  version: number;
  /** Tells this store's cursors from another's. */
  id: string;
  standing: Standing;
  position: Position;
  /** Records of earlier epochs have been dropped. */
  sweptEpoch: number;
  /** The last change that is in KV. */
  published: number;
}

export interface Change {
  name: string;
  deleted: boolean;
}

/** `signed` is null for a record that a new epoch left out, which has no signed deletion. */
type Row = Position & { change: number; name: string; deleted: number; signed: string | null };

export class RecordStore {
  readonly #storage: DurableObjectStorage;
  #state: StoreState;

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
    const stored = storage.kv.get<StoreState>("state");
    if (stored && stored.version > STORE_VERSION) throw new Error("this colo's state was written by a newer geokey");
    this.#state = stored ?? this.#create();
  }

  get state(): Readonly<StoreState> {
    return this.#state;
  }

  update(changes: Partial<StoreState>): void {
    this.#state = { ...this.#state, ...changes };
    this.#storage.kv.put("state", this.#state);
  }

  /** Stores the records that are newer than those here, and moves on to `through`, all or nothing. */
  add(records: { record: Verified; signed: string }[], through: Position): void {
    this.#storage.transactionSync(() => {
      for (const { record, signed } of records) {
        const [held] = this.#query<Position>("SELECT epoch, number FROM records WHERE name = ?", record.name);
        if (record.epoch < this.#state.sweptEpoch || (held && !isAfter(record, held))) continue;
        const folder = record.name.slice(0, Math.max(0, record.name.lastIndexOf("/")));
        const expires = record.kind === "certificate" && record.body ? Date.parse(record.body.expires_on) : null;
        this.#query(
          "REPLACE INTO records (name, folder, epoch, number, deleted, expires, signed) VALUES (?, ?, ?, ?, ?, ?, ?)",
          ...[record.name, folder, record.epoch, record.number, record.body ? 0 : 1, expires, signed],
        );
      }
      if (isAfter(through, this.#state.position)) this.update({ position: through });
    });
  }

  /** Drops what the latest epoch left out. Only a signed record, never an unsigned position, names that epoch. */
  sweep(): void {
    const epoch = this.#query<{ epoch: number | null }>("SELECT max(epoch) AS epoch FROM records")[0]?.epoch ?? 0;
    if (epoch <= this.#state.sweptEpoch) return;
    this.#storage.transactionSync(() => {
      this.#query(
        `REPLACE INTO records (name, folder, epoch, number, deleted)
         SELECT name, folder, epoch, number, 1 FROM records WHERE epoch < ? AND NOT deleted`,
        epoch,
      );
      this.update({ sweptEpoch: epoch });
    });
  }

  locate(name: string): Position | null {
    return this.#query<Position>("SELECT epoch, number FROM records WHERE name = ? AND NOT deleted", name)[0] ?? null;
  }

  signed(name: string): string | null {
    return this.#query<Row>("SELECT signed FROM records WHERE name = ?", name)[0]?.signed ?? null;
  }

  get lastChange(): number {
    return this.#query<{ last: number | null }>("SELECT max(change) AS last FROM records")[0]?.last ?? 0;
  }

  /** Null if there are too many to list. */
  changesSince(change: number): Change[] | null {
    const sql = "SELECT name, deleted FROM records WHERE change > ? LIMIT ?";
    const rows = this.#query<Row>(sql, change, MAX_LISTED_CHANGES + 1);
    return rows.length > MAX_LISTED_CHANGES ? null : rows.map(({ name, deleted }) => ({ name, deleted: deleted > 0 }));
  }

  unpublished(limit: number): Row[] {
    return this.#query("SELECT * FROM records WHERE change > ? ORDER BY change LIMIT ?", this.#state.published, limit);
  }

  /** One page of signed records, deletions included. */
  heldAfter({ epoch, number }: Position): Row[] {
    const sql = "SELECT * FROM records WHERE (epoch, number) > (?, ?) AND signed NOT NULL ORDER BY epoch, number";
    return this.#page(sql, epoch, number);
  }

  directory(): RecordBody<"colo">[] {
    const rows = this.#query<Row>("SELECT signed FROM records WHERE folder = 'colo' AND NOT deleted");
    return rows.map(bodyOf<"colo">);
  }

  newestPolicyKeys(limit: number): string[] {
    const sql = "SELECT name FROM records WHERE folder = 'policy-key' AND NOT deleted ORDER BY change DESC LIMIT ?";
    return this.#query<Row>(sql, limit).map(({ name }) => name.slice("policy-key/".length));
  }

  certificateChanges(zone: string, cursor = ""): CertificateChanges {
    const [id, change] = cursor.split(".");
    const reset = id !== this.#state.id || !/^\d+$/.test(change ?? "") || Number(change) > this.lastChange;
    const after = reset ? 0 : Number(change);
    const folder = `certificate/${zone}`;
    const rows = this.#page("SELECT * FROM records WHERE folder = ? AND change > ? ORDER BY change", folder, after);
    const last = rows.at(-1)?.change ?? after;
    return {
      reset,
      certificates: rows.filter((row) => !row.deleted).map(bodyOf<"certificate">),
      deleted: rows.filter((row) => row.deleted).map((row) => row.name.slice(folder.length + 1)),
      position: this.#state.position,
      cursor: `${this.#state.id}.${last}`,
      more: this.#query("SELECT 1 FROM records WHERE folder = ? AND change > ? LIMIT 1", folder, last).length > 0,
    };
  }

  /** The certificates that expire first, in one zone or in all. */
  expiring(zone: string | null, limit: number): { name: string; expires: number }[] {
    const [filter, values] = zone ? ["AND folder = ?", [`certificate/${zone}`]] : ["", []];
    const sql = `SELECT name, expires FROM records WHERE expires NOT NULL ${filter} ORDER BY expires LIMIT ?`;
    return this.#query(sql, ...values, limit);
  }

  /** Keys that were opened wait here, across restarts, until control has heard of them. */
  addOpened(keys: KeyName[]): void {
    for (const { zone, key_id } of keys) this.#query("REPLACE INTO opened (zone, key_id) VALUES (?, ?)", zone, key_id);
  }

  opened(limit: number): { keys: KeyName[]; last: number } {
    const rows = this.#query<KeyName & { id: number }>("SELECT * FROM opened ORDER BY id LIMIT ?", limit);
    return { keys: rows.map(({ zone, key_id }) => ({ zone, key_id })), last: rows.at(-1)?.id ?? 0 };
  }

  dropOpened(last: number): void {
    this.#query("DELETE FROM opened WHERE id <= ?", last);
  }

  #create(): StoreState {
    this.#query(`
      CREATE TABLE records (
        change INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, folder TEXT NOT NULL,
        epoch INTEGER NOT NULL, number INTEGER NOT NULL, deleted INTEGER NOT NULL, expires INTEGER, signed TEXT
      );
      CREATE INDEX records_by_folder ON records (folder, change);
      CREATE INDEX records_by_position ON records (epoch, number);
      CREATE INDEX records_by_expiry ON records (expires) WHERE expires NOT NULL;
      CREATE TABLE opened (id INTEGER PRIMARY KEY AUTOINCREMENT, zone TEXT, key_id TEXT, UNIQUE (zone, key_id))`);
    const state: StoreState = {
      version: STORE_VERSION,
      id: crypto.randomUUID(),
      standing: "joining",
      position: { epoch: 0, number: 0 },
      sweptEpoch: 0,
      published: 0,
    };
    this.#storage.kv.put("state", state);
    return state;
  }

  #query<Result extends Record<string, SqlStorageValue>>(sql: string, ...values: SqlStorageValue[]): Result[] {
    return this.#storage.sql.exec<Result>(sql, ...values).toArray();
  }

  #page(sql: string, ...values: SqlStorageValue[]): Row[] {
    let bytes = 0;
    return this.#query<Row>(`${sql} LIMIT ?`, ...values, MAX_FEED_RECORDS).filter((row, index) => {
      bytes += row.signed?.length ?? 0;
      return index === 0 || bytes <= MAX_PAGE_BYTES;
    });
  }
}

/** The record was verified before it was stored. */
function bodyOf<Kind extends RecordKind>({ signed }: Row): RecordBody<Kind> {
  return (openUnverified(signed ?? "") as { body: RecordBody<Kind> }).body;
}
