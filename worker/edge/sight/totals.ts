// The counters behind the metrics. Each isolate passes what it has counted to the follower, which adds them up.
import { EDGE_ERROR_STATUS, type EdgeErrorCode } from "../../../schemas/edge.ts";
import type { Colo } from "../colo.ts";
import type { Cache } from "../sharing.ts";
import type { Activity } from "./activity.ts";

export interface Totals extends Pick<Activity, "paths" | "attempts" | "kvRefusals"> {
  errors: Record<string, number>;
  caches: Record<string, { hits: number; misses: number }>;
  decryptions: number;
  droppedSpans: number;
}

export class Meter {
  readonly #colo: Colo;
  #taken: Totals | undefined;

  constructor(colo: Colo) {
    this.#colo = colo;
  }

  /** What this isolate has counted since the last call. */
  take(): Totals {
    const { activity, keyring, tracer } = this.#colo;
    const { paths, attempts, kvRefusals } = activity;
    const codes = Object.keys(EDGE_ERROR_STATUS) as EdgeErrorCode[];
    const caches = Object.entries(cachesOf(this.#colo)).map(([name, { hits, misses }]) => [name, { hits, misses }]);
    const before = this.#taken;
    this.#taken = {
      ...structuredClone({ paths, attempts, kvRefusals }),
      errors: Object.fromEntries(codes.map((code) => [code, activity.errors.get(code) ?? 0])),
      caches: Object.fromEntries(caches),
      decryptions: keyring.decryptions,
      droppedSpans: tracer.droppedSpans,
    };
    return addCounts(this.#taken, before, -1);
  }
}

export function cachesOf({ records, keyring }: Colo): Record<string, Pick<Cache<object>, "size" | "hits" | "misses">> {
  return { records: records.cache, tls_keys: keyring.keys, policy_keys: keyring.policies };
}

/** Adds `factor` times each number in `others`, at any depth. */
export function addCounts<Counts>(counts: Counts, others: Counts | undefined, factor = 1): Counts {
  if (others === undefined) return counts;
  if (typeof counts === "number") return (counts + factor * Number(others)) as Counts;
  const sums = Object.entries(counts as object).map(([name, count]) => [
    name,
    addCounts(count, others?.[name as keyof Counts], factor),
  ]);
  return (Array.isArray(counts) ? sums.map(([, sum]) => sum) : Object.fromEntries(sums)) as Counts;
}
