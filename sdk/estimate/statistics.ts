import type { Latency } from "../../schemas/estimate.ts";

export interface Sample {
  ms: number;
  weight: number;
}

/** Null when there is nothing to weigh, or when some of the traffic would get no answer. */
export function summarise(samples: Sample[]): Latency | null {
  const sorted = samples.filter(({ weight }) => weight > 0).sort((a, b) => a.ms - b.ms);
  const total = sum(sorted.map(({ weight }) => weight));
  const mean = sum(sorted.map(({ ms, weight }) => ms * weight)) / total;
  if (!Number.isFinite(mean)) return null;
  const quantile = (part: number): number => {
    let below = 0;
    for (const { ms, weight } of sorted) {
      below += weight;
      if (below >= part * total) return ms;
    }
    return mean;
  };
  return { mean_ms: roundMs(mean), median_ms: roundMs(quantile(0.5)), p95_ms: roundMs(quantile(0.95)) };
}

export function roundMs(ms: number): number {
  return Math.round(ms * 10) / 10;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
