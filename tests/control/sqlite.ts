import type { DatabaseSync } from "node:sqlite";
import type { SqlStorage } from "../../worker/control/store/database.ts";

/** Node's SQLite in the shape of a Durable Object's storage. `guard` may throw, to stand for a crash. */
export function sqlStorage(sqlite: DatabaseSync, guard: (moment: "query" | "commit") => void = () => {}): SqlStorage {
  return {
    sql: {
      exec(query, ...bindings) {
        guard("query");
        const rows = sqlite.prepare(query).all(...bindings);
        return { toArray: () => rows.map((row) => ({ ...row })) };
      },
    },
    transactionSync(body) {
      sqlite.exec("SAVEPOINT change");
      try {
        const result = body();
        guard("commit");
        return result;
      } catch (error) {
        sqlite.exec("ROLLBACK TO change");
        throw error;
      } finally {
        sqlite.exec("RELEASE change");
      }
    },
  };
}
