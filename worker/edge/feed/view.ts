// An isolate's view of the records: read from KV, checked against the follower, cached until they change.
import { LRUCache } from "lru-cache";
import { isAfter, RecordError, type Verified, verifyNamedRecord } from "../../../core/records.ts";
import type { Position } from "../../../schemas/names.ts";
import { type RecordBody, type RecordKind, type RecordName, recordName } from "../../../schemas/records.ts";
import type { Colo } from "../colo.ts";
import { followerOf } from "../env.ts";
import { EdgeError, messageOf } from "../errors.ts";
import { Cache, Flights, inBackground, within } from "../sharing.ts";
import type { Update } from "./follower.ts";
import type { Change, Standing } from "./store.ts";

/** Caches are checked in the background after `softMs`. After `hardMs`, as in an idle isolate, a request waits. */
const FRESHNESS = { softMs: 1000, hardMs: 5000, timeoutMs: 1000 };
const KV_TIMEOUT_MS = 1000;
const MAX_CATCH_UP_WAITERS = 1024;
const CACHE_BYTES = 6 * 2 ** 20;

/** Called with each change, or with null when anything may have changed. */
export type Listener = (change: Change | null) => void;

export class RecordView {
  readonly cache = new Cache<{ body: unknown; size: number }>(CACHE_BYTES, { sizeOf: ({ size }) => size });
  readonly #colo: Colo;
  /** Apart from `cache`, so that made-up names cannot push real records out. */
  readonly #missing = new LRUCache<string, true>({ max: 1024 });
  readonly #reads = new Flights<Verified | undefined>();
  readonly #syncs = new Flights<void>();
  readonly #listeners: Listener[] = [];
  #syncedAt = Number.NEGATIVE_INFINITY;
  #catchingUp = 0;
  change: number | null = null;
  position: Position = { epoch: 0, number: 0 };
  standing: Standing = "joining";
  #problem = "";

  constructor(colo: Colo) {
    this.#colo = colo;
  }

  onChange(listener: Listener): void {
    this.#listeners.push(listener);
  }

  /** Every request starts here. Returns a promise only when there is something to wait for. */
  ready(now: number): Promise<void> | undefined {
    const age = Math.abs(now - this.#syncedAt);
    if (age > FRESHNESS.hardMs || this.standing !== "following") return this.#syncAndCheck();
    if (age > FRESHNESS.softMs) {
      this.#syncedAt = now - FRESHNESS.softMs / 2;
      inBackground(this.#sync());
    }
    return undefined;
  }

  peek<Kind extends RecordKind>(name: RecordName<Kind>): RecordBody<Kind> | undefined {
    return this.cache.peek(name)?.body as RecordBody<Kind> | undefined;
  }

  async get<Kind extends RecordKind>(name: RecordName<Kind>): Promise<RecordBody<Kind> | undefined> {
    const entry = await this.cache.get(name, async () => {
      const body = await this.read(name);
      return body && { body, size: 500 + 2 * JSON.stringify(body).length };
    });
    return entry?.body as RecordBody<Kind> | undefined;
  }

  /** As `get`, for callers that cache what they make of the record instead. */
  async read<Kind extends RecordKind>(name: RecordName<Kind>): Promise<RecordBody<Kind> | undefined> {
    if (this.#missing.has(name)) return undefined;
    const noteIfMissing = (record?: Verified): unknown => record?.body || this.#missing.set(name, true);
    const record = await this.#reads.join(name, () => this.#load(name), noteIfMissing);
    return (record?.body ?? undefined) as RecordBody<Kind> | undefined;
  }

  /** Looks again, after catching up with control, if `find` finds nothing. */
  async orCatchUp<Found>(find: () => Promise<Found | undefined>): Promise<Found | undefined> {
    const found = await find();
    if (found) return found;
    await this.catchUp();
    return find();
  }

  async self(): Promise<RecordBody<"colo">> {
    const self = await this.get(recordName.colo(this.#colo.id));
    if (!self) throw new EdgeError("revoked", `${this.#colo.id} is no longer in the fleet`);
    return self;
  }

  async catchUp(): Promise<void> {
    if (this.#catchingUp >= MAX_CATCH_UP_WAITERS) return;
    this.#catchingUp++;
    const applied = followerOf(this.#colo.env)
      .catchUp(this.change)
      .then((update) => this.apply(update))
      .finally(() => this.#catchingUp--);
    inBackground(applied);
    await applied;
  }

  apply({ change, changes, position, standing, problem }: Update): void {
    if (change < (this.change ?? 0)) return;
    if (standing === "revoked" && this.standing !== "revoked") this.#forget(null);
    if (change !== this.change) for (const each of changes ?? [null]) this.#forget(each);
    this.change = change;
    this.position = position;
    this.standing = standing;
    this.#problem = problem;
  }

  #forget(change: Change | null): void {
    if (change) {
      this.cache.delete(change.name);
      this.#missing.delete(change.name);
      this.#reads.forget(change.name);
    } else {
      this.cache.clear();
      this.#missing.clear();
      this.#reads.clear();
    }
    for (const listener of this.#listeners) listener(change);
  }

  async #syncAndCheck(): Promise<void> {
    await this.#sync();
    const { id } = this.#colo;
    if (this.standing === "revoked") throw new EdgeError("revoked", `${id} was revoked or removed from the fleet`);
    if (this.standing === "refused") throw new EdgeError("enrolment_refused", `${id} cannot enrol: ${this.#problem}`);
    if (this.standing === "joining") {
      throw new EdgeError("not_ready", `${id} is not ready: ${this.#problem || "it is reading control's feed"}`);
    }
  }

  /** If the follower fails, what is cached stays in use: it is the newest that this colo can know. */
  #sync(): Promise<void> {
    return this.#syncs.join("sync", async () => {
      const { env, activity, meter } = this.#colo;
      const applied = followerOf(env)
        .sync(this.change, activity.take(), meter.take())
        .then((update) => this.apply(update));
      inBackground(applied);
      await within(FRESHNESS.timeoutMs, applied).catch((error) => {
        this.#problem = messageOf(error);
        activity.log("warn", "sync_failed", { problem: this.#problem });
      });
      this.#syncedAt = Date.now();
    });
  }

  /** The follower is asked first, so names that do not exist never reach KV. */
  async #load(name: RecordName): Promise<Verified | undefined> {
    const { env, verifier, activity } = this.#colo;
    const follower = followerOf(env);
    const latest = await follower.locate(name);
    if (!latest) return undefined;

    try {
      const stored = await within(KV_TIMEOUT_MS, env.RECORDS.get(name));
      const record = stored === null ? undefined : verifyNamedRecord(verifier, name, stored);
      if (record && !isAfter(latest, record) && !isAfter(record, latest)) return record;
      activity.kvRefusals[record ? "stale" : "missing"]++;
    } catch (error) {
      activity.kvRefusals[error instanceof RecordError ? "forged" : "missing"]++;
      if (error instanceof RecordError) activity.raise(`KV holds a forged or altered ${name.split("/")[0]} record`);
    }
    const signed = await follower.signed(name);
    return signed === null ? undefined : verifyNamedRecord(verifier, name, signed);
  }
}
