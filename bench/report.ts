// What every benchmark prints: medians, their spread, and ratios against targets.
import { cpus } from "node:os";

export function median(samples: number[]): number {
  return quantile(samples, 0.5);
}

/** `fraction` 0.99 gives the 99th percentile. */
export function quantile(samples: number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * fraction;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  if (below === undefined || above === undefined) throw new Error("a benchmark took no samples");
  return below + (above - below) * (position % 1);
}

/** Such as `4.21 ms ±3%`: the median, and half the interquartile range as a share of it. */
export function summary(samples: number[], unit: string): string {
  const spread = (quantile(samples, 0.75) - quantile(samples, 0.25)) / 2 / median(samples);
  return `${figure(median(samples))} ${unit} ±${Math.round(100 * (spread || 0))}%`;
}

/** Such as `2.31x`, or with a target `1.80x (short of 2x)`. */
export function ratio(value: number, target: { atLeast?: number; atMost?: number } = {}): string {
  const { atLeast = -Infinity, atMost = Infinity } = target;
  const miss = value < atLeast ? ` (short of ${atLeast}x)` : value > atMost ? ` (over ${atMost}x)` : "";
  return `${value.toFixed(2)}x${miss}`;
}

/** Three significant digits, or a whole number with thousands separated. */
export function figure(value: number): string {
  return value >= 100 ? Math.round(value).toLocaleString("en-US") : value.toPrecision(3);
}

/** A Markdown table, aligned so that it also reads in a terminal. */
export function printTable(title: string, header: string[], rows: string[][]): void {
  const widths = header.map((name, column) => Math.max(name.length, ...rows.map((row) => row[column]?.length ?? 0)));
  const line = (cells: string[]): string =>
    `| ${widths.map((width, column) => (cells[column] ?? "").padEnd(width)).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log([`\n### ${title}\n`, ...[header, rule, ...rows].map(line)].join("\n"));
}

export function machine(): string {
  return `${cpus()[0]?.model}, ${cpus().length} cores, Node ${process.versions.node}`;
}
