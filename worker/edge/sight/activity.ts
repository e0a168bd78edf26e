// What this isolate has done: totals for the metrics, news for control's reports, and the log.
import { LRUCache } from "lru-cache";
import type { EdgeErrorCode } from "../../../schemas/edge.ts";
import type { ColoHealth, KeyName } from "../../../schemas/feed.ts";
import type { Outcome } from "../signing/jobs.ts";
import type { Span } from "./trace.ts";

export const TALLIES = ["local", "forwarded", "served", "failed", "shed"] as const;
export const LATENCY_BUCKETS_MS = [1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000];

const ALARM_LIFETIME_MS = 60_000;
const MAX_ALARMS = 20;
/** A line that repeats is written once in this time, so failures under load cannot flood the log. */
const LOG_REPEAT_MS = 1000;

/** `served` is signed here for another colo. */
export type Path = "local" | "forwarded" | "served";
type PeerHealth = ColoHealth["peers"][number];

export interface ActivityReport {
  tallies: Record<(typeof TALLIES)[number], number>;
  alarms: string[];
  peers: PeerHealth[];
  opened: KeyName[];
}

export interface PathTotals {
  signatures: number;
  requests: number;
  totalMs: number;
  /** Requests by the first bucket that holds them. */
  buckets: number[];
}

export class Activity {
  readonly paths: Record<Path, PathTotals> = { local: noTotals(), forwarded: noTotals(), served: noTotals() };
  readonly errors = new Map<EdgeErrorCode, number>();
  readonly attempts = { first: 0, failover: 0, hedge: 0 };
  readonly kvRefusals = { missing: 0, stale: 0, forged: 0 };
  inFlight = 0;
  readonly #colo: string;
  readonly #alarms = new LRUCache<string, number>({ max: MAX_ALARMS });
  readonly #logged = new LRUCache<string, number>({ max: 256 });
  #tallies = noTallies();
  #peers = new Map<string, PeerHealth>();
  #opened: KeyName[] = [];

  constructor(colo: string) {
    this.#colo = colo;
  }

  get alarms(): string[] {
    const since = Date.now() - ALARM_LIFETIME_MS;
    return [...this.#alarms].filter(([, raisedAt]) => raisedAt > since).map(([alarm]) => alarm);
  }

  noteRequest(path: Path, elapsedMs: number, outcomes: Outcome[], span: Span): void {
    const totals = this.paths[path];
    totals.requests++;
    totals.totalMs += elapsedMs;
    const bucket = LATENCY_BUCKETS_MS.findIndex((limit) => elapsedMs <= limit);
    if (bucket >= 0) totals.buckets[bucket] = (totals.buckets[bucket] ?? 0) + 1;
    for (const outcome of outcomes) {
      if ("error" in outcome) this.noteError(outcome.error, span);
      else {
        totals.signatures++;
        this.#tallies[path]++;
      }
    }
  }

  /** The caller's own mistakes are counted in the metrics, but say nothing about this colo's health. */
  noteError({ code, message }: { code: EdgeErrorCode; message: string }, span: Span): void {
    this.errors.set(code, (this.errors.get(code) ?? 0) + 1);
    span.error = code;
    if (code === "overloaded") this.#tallies.shed++;
    else if (code === "no_holder_reachable" || code === "internal") this.#tallies.failed++;
    else return;
    this.log("warn", code, { message, trace_id: span.traceId }, code);
  }

  notePeer(peer: PeerHealth): void {
    peer.forwarded += this.#peers.get(peer.id)?.forwarded ?? 0;
    this.#peers.set(peer.id, peer);
  }

  noteOpened(key: KeyName): void {
    this.#opened.push(key);
  }

  /** Something that an operator has to look at. It shows in the log, the metrics and control's health page. */
  raise(text: string): void {
    const alarm = text.slice(0, 200);
    if (!this.alarms.includes(alarm)) this.log("error", "alarm", { alarm });
    this.#alarms.set(alarm, Date.now());
  }

  log(level: "info" | "warn" | "error", event: string, fields: object = {}, sameAs?: string): void {
    const now = Date.now();
    const line = sameAs ?? JSON.stringify([event, fields]);
    if (now - (this.#logged.get(line) ?? 0) < LOG_REPEAT_MS) return;
    this.#logged.set(line, now);
    console.log(JSON.stringify({ time: new Date(now).toISOString(), level, colo: this.#colo, event, ...fields }));
  }

  /** What has happened since the last call. */
  take(): ActivityReport {
    const report = {
      tallies: this.#tallies,
      alarms: this.alarms,
      peers: [...this.#peers.values()],
      opened: this.#opened,
    };
    this.#tallies = noTallies();
    this.#peers = new Map();
    this.#opened = [];
    return report;
  }
}

function noTotals(): PathTotals {
  return { signatures: 0, requests: 0, totalMs: 0, buckets: LATENCY_BUCKETS_MS.map(() => 0) };
}

function noTallies(): ActivityReport["tallies"] {
  return { local: 0, forwarded: 0, served: 0, failed: 0, shed: 0 };
}
