import { isAfter } from "../../../core/records.ts";
import { type ColoHealth, MAX_FEED_WAIT_MS } from "../../../schemas/feed.ts";
import type { Position } from "../../../schemas/names.ts";
import type { Change } from "../store/change.ts";
import type { Database } from "../store/database.ts";

const LIVE_MS = MAX_FEED_WAIT_MS + 15_000;
const SAVE_EVERY_MS = 10_000;
/** Answering a large fleet's polls all at once would make the request that caused them wait behind them. */
const POLLS_PER_TURN = 4;
const TURN_MS = 10;

interface Sighting {
  seenAt: number;
  savedAt: number;
  acknowledged: Position;
}

interface Poll {
  colo: string;
  /** There is a record for it, and it waits its turn to be answered. */
  due: boolean;
}

interface Watcher {
  isOver(): boolean;
}

type Waiting<Details> = Details & { end(): void };

/** Where each colo is in the feed, and who is waiting for that or the feed to move. Observations, so not audited. */
export class Presence {
  readonly reports = new Map<string, { time: number; health: ColoHealth }>();
  /** Colos that are reading the feed for the first time, and sign nothing until they reach its head. */
  readonly joining = new Set<string>();
  readonly #db: Database;
  readonly #now: () => number;
  readonly #sightings = new Map<string, Sighting>();
  readonly #polls = new Set<Waiting<Poll>>();
  readonly #watchers = new Set<Waiting<Watcher>>();
  #pacing = false;

  constructor(db: Database, now: () => number) {
    this.#db = db;
    this.#now = now;
    for (const { colo, seen_at, ...acknowledged } of db.all<Position & { colo: string; seen_at: number }>(
      "SELECT * FROM presence",
    )) {
      this.#sightings.set(colo, { seenAt: seen_at, savedAt: seen_at, acknowledged });
    }
  }

  sight(colo: string, acknowledged: Position): void {
    const seenAt = this.#now();
    let savedAt = this.#sightings.get(colo)?.savedAt ?? 0;
    if (seenAt - savedAt >= SAVE_EVERY_MS) {
      this.#db.put("presence", { colo, seen_at: seenAt, ...acknowledged });
      savedAt = seenAt;
    }
    this.#sightings.set(colo, { seenAt, savedAt, acknowledged });
    this.#checkWatchers();
  }

  sightingOf(colo: string): Readonly<Sighting> | undefined {
    return this.#sightings.get(colo);
  }

  isLive(colo: string): boolean {
    return this.#now() - (this.#sightings.get(colo)?.seenAt ?? 0) < LIVE_MS;
  }

  hasReached(colo: string, position: Position): boolean {
    const acknowledged = this.#sightings.get(colo)?.acknowledged;
    return acknowledged !== undefined && !isAfter(position, acknowledged);
  }

  /** Wakes the polls that have something new, `urgent` first. The others hold all that is meant for them, up to `head`. */
  announce({ audiences, urgent, head }: Change): void {
    for (const poll of this.#polls) {
      const sighting = this.#sightings.get(poll.colo);
      poll.due ||= audiences.has(null) || audiences.has(poll.colo);
      if (!poll.due && sighting?.acknowledged.epoch === head.epoch) sighting.acknowledged = head;
    }
    if (urgent.size > 0) this.#answerSome((poll) => urgent.has(poll.colo));
    this.#pace();
    this.#checkWatchers();
  }

  /** Parks a colo that has caught up, until there is a record for it. */
  park(colo: string, timeoutMs: number): Promise<void> {
    return wait(this.#polls, { colo, due: false }, timeoutMs);
  }

  /** Waits until `isOver` holds, checking after each commit and acknowledgement. */
  async until(isOver: () => boolean, timeoutMs: number): Promise<void> {
    if (!isOver()) await wait(this.#watchers, { isOver }, timeoutMs);
  }

  /** Takes those that have waited longest, and says whether more are due. */
  #answerSome(filter: (poll: Poll) => boolean = () => true): boolean {
    const due = [...this.#polls].filter((poll) => poll.due && filter(poll));
    for (const poll of due.slice(0, POLLS_PER_TURN)) poll.end();
    return due.length > POLLS_PER_TURN;
  }

  #pace(): void {
    if (this.#pacing || !this.#answerSome()) return;
    this.#pacing = true;
    setTimeout(() => {
      this.#pacing = false;
      this.#pace();
    }, TURN_MS);
  }

  #checkWatchers(): void {
    for (const watcher of this.#watchers) if (watcher.isOver()) watcher.end();
  }
}

function wait<Details>(waiters: Set<Waiting<Details>>, details: Details, timeoutMs: number): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(end, timeoutMs);
    const waiter = { ...details, end };
    waiters.add(waiter);

    function end(): void {
      clearTimeout(timer);
      waiters.delete(waiter);
      resolve();
    }
  });
}
