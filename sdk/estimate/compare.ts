import type { Comparison, Estimate, PlaceEstimate } from "../../schemas/estimate.ts";
import { roundMs } from "./statistics.ts";

/** What would change in going from one policy to another. Both estimates must be of the same fleet and traffic. */
export function compare(before: Estimate, after: Estimate): Comparison {
  const [had, has] = [new Set(before.holders), new Set(after.holders)];
  return {
    gained: after.holders.filter((id) => !had.has(id)),
    lost: before.holders.filter((id) => !has.has(id)),
    change: before.latency &&
      after.latency && {
        mean_ms: roundMs(after.latency.mean_ms - before.latency.mean_ms),
        median_ms: roundMs(after.latency.median_ms - before.latency.median_ms),
        p95_ms: roundMs(after.latency.p95_ms - before.latency.p95_ms),
      },
    regions: comparePlaces(before.regions, after.regions),
    countries: comparePlaces(before.countries, after.countries),
  };
}

function comparePlaces(before: PlaceEstimate[], after: PlaceEstimate[]): Comparison["countries"] {
  const earlier = new Map(before.map((place) => [place.code, place.latency?.mean_ms]));
  return after
    .map(({ code, share, latency }) => {
      const [before_ms, after_ms] = [earlier.get(code) ?? null, latency?.mean_ms ?? null];
      const change_ms = before_ms === null || after_ms === null ? null : roundMs(after_ms - before_ms);
      return { code, share, before_ms, after_ms, change_ms };
    })
    .sort((a, b) => (b.change_ms ?? 0) - (a.change_ms ?? 0));
}
