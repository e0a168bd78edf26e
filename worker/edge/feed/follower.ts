import { DurableObject } from "cloudflare:workers";
import { isAfter } from "../../../core/records.ts";
import type { CertificateChanges, CertificatesQuery } from "../../../schemas/edge.ts";
import { MAX_FEED_WAIT_MS } from "../../../schemas/feed.ts";
import type { Position } from "../../../schemas/names.ts";
import type { RecordBody } from "../../../schemas/records.ts";
import { type Colo, coloOf } from "../colo.ts";
import type { Env } from "../env.ts";
import { within } from "../sharing.ts";
import type { ActivityReport } from "../sight/activity.ts";
import { addCounts, type Totals } from "../sight/totals.ts";
import { ControlClient } from "./control.ts";
import { Feed } from "./feed.ts";
import { Publisher } from "./publisher.ts";
import { Reporter } from "./reporter.ts";
import { type Change, RecordStore, type Standing } from "./store.ts";

/** One alarm follows the feed for this long, then sets the next. */
const SHIFT_MS = 60_000;
const REPORT_INTERVAL_MS = 5000;
const RETRY_MS = { first: 250, last: 4000, revoked: 30_000 };
const CATCH_UP = { intervalMs: 200, timeoutMs: 1500 };
const MAX_CERTIFICATE_WATCHERS = 256;
const EXPIRIES_LISTED = 50;

/** What an isolate needs to bring its caches up to date. */
export interface Update {
  /** The store's latest change, to ask from next time. */
  change: number;
  /** Null if anything may have changed. */
  changes: Change[] | null;
  position: Position;
  standing: Standing;
  problem: string;
}

export interface FollowerStatus {
  lag: number;
  kvLag: number;
  lastContact: number;
  expiring: { name: string; expires: number }[];
  totals: Totals;
}

/** Follows control's feed for one colo, and alone writes its KV. */
export class Follower extends DurableObject<Env> {
  readonly #colo: Colo;
  readonly #store: RecordStore;
  readonly #feed: Feed;
  readonly #publisher: Publisher;
  readonly #reporter: Reporter;
  readonly #watchers = new Map<string, Set<() => void>>();
  #following = false;
  #announced: number;
  #nextCatchUp: Promise<void> | undefined;
  #lastCatchUp = 0;
  #totals: Totals | undefined;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    this.#colo = coloOf(env);
    this.#store = new RecordStore(ctx.storage);
    this.#announced = this.#store.lastChange;
    const control = new ControlClient(this.#colo);
    this.#feed = new Feed(this.#colo, this.#store, control, () => this.#announce());
    this.#publisher = new Publisher(this.#colo, this.#store, () => this.#feed.lag > 0);
    this.#reporter = new Reporter(this.#store, control);
  }

  override async alarm(): Promise<void> {
    this.#following = true;
    const reports = setInterval(() => this.#report(), REPORT_INTERVAL_MS);
    try {
      await this.#follow(Date.now() + SHIFT_MS);
    } finally {
      clearInterval(reports);
      this.#following = false;
      await this.ctx.storage.setAlarm(Date.now());
    }
  }

  /** Isolates call this while they have traffic. It also starts the follower. */
  async sync(since: number | null, activity: ActivityReport, counted: Totals): Promise<Update> {
    this.#totals = addCounts(counted, this.#totals);
    if (!this.#following) await this.ctx.storage.setAlarm(Date.now());
    this.#reporter.add(activity);
    this.#publisher.noteRequests();
    return this.#updateSince(since);
  }

  /** Waits for a reading of the feed that starts after this call. Callers share it, which limits the rate. */
  async catchUp(since: number | null): Promise<Update> {
    this.#nextCatchUp ??= this.#readToHead();
    await within(CATCH_UP.timeoutMs, this.#nextCatchUp).catch(() => {});
    return this.#updateSince(since);
  }

  locate(name: string): Position | null {
    return this.#store.locate(name);
  }

  signed(name: string): string | null {
    return this.#store.signed(name);
  }

  directory(): RecordBody<"colo">[] {
    return this.#store.directory();
  }

  newestPolicyKeys(limit: number): string[] {
    return this.#store.newestPolicyKeys(limit);
  }

  /** Null if the zone has too many callers waiting already. */
  async certificates(zone: string, { cursor, wait_ms }: CertificatesQuery): Promise<CertificateChanges | null> {
    const page = this.#store.certificateChanges(zone, cursor);
    if (wait_ms === 0 || page.cursor !== cursor) return page;

    const watchers = this.#watchers.get(zone) ?? new Set();
    if (watchers.size >= MAX_CERTIFICATE_WATCHERS) return null;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#watchers.set(zone, watchers.add(resolve));
    await within(wait_ms, promise).catch(() => {});
    watchers.delete(resolve);
    if (watchers.size === 0) this.#watchers.delete(zone);
    return this.#store.certificateChanges(zone, cursor);
  }

  status(zone: string | null, counted: Totals): FollowerStatus {
    this.#totals = addCounts(counted, this.#totals);
    const { lag, lastContact } = this.#feed;
    const kvLag = this.#store.lastChange - this.#store.state.published;
    return { lag, kvLag, lastContact, expiring: this.#store.expiring(zone, EXPIRIES_LISTED), totals: this.#totals };
  }

  async #follow(until: number): Promise<void> {
    let retryMs = RETRY_MS.first;
    // The first answer comes at once, so that a colo with nothing to learn still knows that control is there.
    let waitMs = this.#feed.lastContact ? MAX_FEED_WAIT_MS : 0;
    while (Date.now() < until) {
      const [started, from] = [Date.now(), this.#store.state.position];
      const page = await this.#feed.pull(waitMs);
      if (page) await this.#feed.answer(page);
      const idle = page && waitMs > 0 && page.challenges.length === 0 && !isAfter(page.through, from);
      waitMs = page ? MAX_FEED_WAIT_MS : 0;

      if (this.#store.state.standing === "revoked") await scheduler.wait(RETRY_MS.revoked);
      else if (!page || (idle && Date.now() - started < RETRY_MS.first)) {
        await scheduler.wait(retryMs * (0.75 + Math.random() / 2));
        retryMs = Math.min(2 * retryMs, page ? 1000 : RETRY_MS.last);
      } else retryMs = RETRY_MS.first;
    }
  }

  async #readToHead(): Promise<void> {
    await scheduler.wait(Math.max(0, this.#lastCatchUp + CATCH_UP.intervalMs - Date.now()));
    this.#lastCatchUp = Date.now();
    this.#nextCatchUp = undefined;
    // A long backlog is the alarm's job.
    for (const until = Date.now() + CATCH_UP.intervalMs; Date.now() < until; ) {
      const page = await this.#feed.pull(0);
      if (page?.challenges.length) void this.#feed.answer({ ...page, send_records_after: null });
      if (!page || !isAfter(page.head, page.through) || page.records.length === 0) return;
    }
  }

  #updateSince(since: number | null): Update {
    const { position, standing } = this.#store.state;
    const changes = since === null ? null : this.#store.changesSince(since);
    return { change: this.#store.lastChange, changes, position, standing, problem: this.#feed.problem };
  }

  /** This isolate's caches hear of a change before control gets its acknowledgement. Others ask for themselves. */
  #announce(): void {
    const { records } = this.#colo;
    records.apply(this.#updateSince(records.change));

    const changes = this.#store.changesSince(this.#announced);
    this.#announced = this.#store.lastChange;
    const zones = changes?.flatMap(({ name }) => /^certificate\/(\w+)/.exec(name)?.[1] ?? []) ?? this.#watchers.keys();
    for (const zone of new Set(zones)) for (const wake of this.#watchers.get(zone) ?? []) wake();
    void this.#publisher.publish();
  }

  #report(): void {
    void this.#publisher.publish();
    this.#reporter.add(this.#colo.activity.take());
    // The feed logs it when control is unreachable.
    this.#reporter.send().catch(() => {});
  }
}
