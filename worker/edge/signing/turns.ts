// Shares the processor between zones. Signing is synchronous, so without turns the backlog would sit unread in the
// sockets, where a busy zone delays all the others and nothing can be shed.
import { inBackground, within } from "../sharing.ts";

/** Signing runs for this long before the isolate reads new requests. */
const TURN_MS = 8;
/** A zone with this much signing waiting is refused more. */
const MAX_BACKLOG_MS = 1500;

interface Waiter {
  costMs: number;
  /** Unset once the waiter has given up. */
  wake?: () => void;
}

export class Turns {
  readonly #backlogs = new Map<string, number>();
  readonly #queues = new Map<string, { usedMs: number; waiters: Waiter[] }>();
  #spentMs = 0;
  #scheduled = false;

  /** Returns false if the zone has too much waiting. Otherwise `release` must follow. */
  reserve(zone: string, costMs: number): boolean {
    const backlogMs = this.#backlogs.get(zone) ?? 0;
    if (backlogMs > 0 && backlogMs + costMs > MAX_BACKLOG_MS) return false;
    this.#backlogs.set(zone, backlogMs + costMs);
    return true;
  }

  release(zone: string, costMs: number): void {
    const backlogMs = (this.#backlogs.get(zone) ?? 0) - costMs;
    if (backlogMs > 0.001) this.#backlogs.set(zone, backlogMs);
    else this.#backlogs.delete(zone);
  }

  /** Returns false if this turn is used up, and the work must `wait`. */
  takeNow(costMs: number): boolean {
    if (this.#spentMs >= TURN_MS) return false;
    this.#spentMs += costMs;
    this.#scheduleNextTurn();
    return true;
  }

  /** Rejects at the deadline. */
  async wait(zone: string, costMs: number, deadline: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const waiter: Waiter = { costMs, wake: resolve };
    const queue = this.#queues.get(zone) ?? { usedMs: this.#leastServed()?.[1].usedMs ?? 0, waiters: [] };
    this.#queues.set(zone, queue);
    queue.waiters.push(waiter);
    try {
      await within(deadline - Date.now(), promise);
    } finally {
      waiter.wake = undefined;
      // Each timer belongs to a request that has just been served, so no one request has to outlive the overload.
      this.#scheduleNextTurn();
    }
  }

  /** Halfway, as a timer takes a millisecond: it is then due when the turn ends, and at an ordinary pace nothing waits. */
  #scheduleNextTurn(): void {
    if (this.#scheduled || this.#spentMs < TURN_MS / 2) return;
    this.#scheduled = true;
    inBackground(scheduler.wait(0).then(() => this.#startTurn()));
  }

  #startTurn(): void {
    this.#scheduled = false;
    this.#spentMs = 0;
    for (let next = this.#leastServed(); next && this.#spentMs < TURN_MS; next = this.#leastServed()) {
      const [zone, queue] = next;
      const waiter = queue.waiters.shift();
      if (queue.waiters.length === 0) this.#queues.delete(zone);
      if (!waiter?.wake) continue;
      queue.usedMs += waiter.costMs;
      this.#spentMs += waiter.costMs;
      waiter.wake();
    }
  }

  #leastServed(): [string, { usedMs: number; waiters: Waiter[] }] | undefined {
    let least: [string, { usedMs: number; waiters: Waiter[] }] | undefined;
    for (const entry of this.#queues) if (!least || entry[1].usedMs < least[1].usedMs) least = entry;
    return least;
  }
}
