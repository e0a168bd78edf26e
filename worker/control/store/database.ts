export type Value = string | number | null;

/** The part of a Durable Object's storage that control uses. */
export interface SqlStorage {
  sql: { exec(query: string, ...bindings: Value[]): { toArray(): unknown[] } };
  transactionSync<Result>(body: () => Result): Result;
}

export interface Page<Item> {
  items: Item[];
  cursor: string | null;
}

const MAX_PAGE_BYTES = 4 * 1024 * 1024;

export class Database {
  readonly #storage: SqlStorage;

  constructor(storage: SqlStorage) {
    this.#storage = storage;
  }

  all<Row>(query: string, ...bindings: Value[]): Row[] {
    return this.#storage.sql.exec(query, ...bindings).toArray() as Row[];
  }

  first<Row>(query: string, ...bindings: Value[]): Row | undefined {
    return this.all<Row>(query, ...bindings)[0];
  }

  column<Cell extends Value>(query: string, ...bindings: Value[]): Cell[] {
    return this.all<Record<string, Cell>>(query, ...bindings).map((row) => Object.values(row)[0] as Cell);
  }

  value<Cell extends Value>(query: string, ...bindings: Value[]): Cell | undefined {
    return this.column<Cell>(query, ...bindings)[0];
  }

  count(from: string, ...bindings: Value[]): number {
    return this.value<number>(`SELECT count(*) FROM ${from}`, ...bindings) ?? 0;
  }

  exists(from: string, ...bindings: Value[]): boolean {
    return this.value(`SELECT 1 FROM ${from} LIMIT 1`, ...bindings) !== undefined;
  }

  /** Lowers a page's `limit` where large rows would fill Cloudflare's 128 MB. `from` ends with the page's order. */
  rowsThatFit(limit: number, column: string, from: string, ...bindings: Value[]): number {
    let bytes = 0;
    const overflow = this.column<number>(
      `SELECT octet_length(${column}) FROM ${from} LIMIT ?`,
      ...bindings,
      limit,
    ).findIndex((size) => {
      bytes += size;
      return bytes > MAX_PAGE_BYTES;
    });
    return overflow === -1 ? limit : Math.max(1, overflow);
  }

  run(query: string, ...bindings: Value[]): void {
    this.all(query, ...bindings);
  }

  /** Inserts or replaces. The table and column names must come from code, never from a request. */
  put<Row extends Record<keyof Row, Value>>(table: string, row: Row): void {
    const columns = Object.keys(row);
    const slots = columns.map(() => "?");
    this.run(`INSERT OR REPLACE INTO ${table} (${columns}) VALUES (${slots})`, ...Object.values<Value>(row));
  }

  transaction<Result>(body: () => Result): Result {
    return this.#storage.transactionSync(body);
  }

  getMeta<Stored>(name: string): Stored | undefined {
    const json = this.value<string>("SELECT json FROM meta WHERE name = ?", name);
    return json === undefined ? undefined : JSON.parse(json);
  }

  setMeta(name: string, value: unknown): void {
    if (value === undefined) this.run("DELETE FROM meta WHERE name = ?", name);
    else this.put("meta", { name, json: JSON.stringify(value) });
  }
}

/** `rows` comes from a query for `limit + 1`, so that the last page can say it is the last. */
export function pageOf<Row, Item>(
  rows: Row[],
  limit: number,
  cursorOf: (row: Row) => string | number,
  itemOf: (row: Row) => Item,
): Page<Item> {
  const last = rows[limit - 1];
  return {
    items: rows.slice(0, limit).map(itemOf),
    cursor: last && rows.length > limit ? String(cursorOf(last)) : null,
  };
}
