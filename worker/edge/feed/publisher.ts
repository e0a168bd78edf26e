// Copies the store to KV. KV trails it, so that a slow or refused write never holds up a deletion.
import type { Colo } from "../colo.ts";
import { messageOf } from "../errors.ts";
import type { RecordStore } from "./store.ts";

const IDLE = { writesAtOnce: 16, restFactor: 0 };
/** A self-hosted KV syncs the disk for each write, on the thread that signs. So a backlog gives way to requests. */
const BUSY = { writesAtOnce: 1, restFactor: 4 };
const BUSY_FOR_MS = 2000;

export class Publisher {
  readonly #colo: Colo;
  readonly #store: RecordStore;
  readonly #isCatchingUp: () => boolean;
  #running = false;
  #busyUntil = 0;

  constructor(colo: Colo, store: RecordStore, isCatchingUp: () => boolean) {
    this.#colo = colo;
    this.#store = store;
    this.#isCatchingUp = isCatchingUp;
  }

  noteRequests(): void {
    this.#busyUntil = Date.now() + BUSY_FOR_MS;
  }

  async publish(): Promise<void> {
    if (this.#running) return;
    this.#running = true;
    try {
      const kv = this.#colo.env.RECORDS;
      while (!this.#isCatchingUp()) {
        const started = Date.now();
        const { writesAtOnce, restFactor } = started < this.#busyUntil ? BUSY : IDLE;
        const rows = this.#store.unpublished(writesAtOnce);
        const last = rows.at(-1);
        if (!last) return;
        await Promise.all(rows.map(({ name, signed }) => (signed === null ? kv.delete(name) : kv.put(name, signed))));
        this.#store.update({ published: last.change });
        // Even a wait of nothing lets the runtime read its sockets.
        await scheduler.wait(restFactor * (Date.now() - started));
      }
    } catch (error) {
      this.#colo.activity.log("warn", "kv_write_failed", { problem: messageOf(error) });
    } finally {
      this.#running = false;
    }
  }
}
