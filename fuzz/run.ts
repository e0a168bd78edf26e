// Runs one of fuzz/targets for some seconds of processor time. A failure prints its seed and the smallest input that causes it.
import * as fc from "fast-check";

export interface Target<Input> {
  inputs: fc.Arbitrary<Input>;
  /** Throws on a fault. Otherwise names the outcome, so that a run shows how far its inputs got. */
  check(input: Input): string | Promise<string>;
  /** How many inputs to have under way, for a target that waits. */
  atOnce?: number;
  stop?(): unknown;
}

const [name, seconds] = process.argv.slice(2);
const { inputs, check, atOnce = 1, stop }: Target<unknown> = (await import(`./targets/${name}.ts`)).target;
const outcomes = new Map<string, number>();
const property = fc.asyncProperty(inputs, async (input) => {
  const outcome = await check(input);
  outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
});

try {
  const run = async (): Promise<void> => {
    while (process.cpuUsage().user < Number(seconds) * 1e6) await fc.assert(property, { numRuns: 200 });
  };
  await Promise.all(Array.from({ length: atOnce }, run));
} finally {
  await stop?.();
  for (const [outcome, count] of [...outcomes].sort((a, b) => b[1] - a[1])) console.log(`${count}\t${outcome}`);
  console.log(`${[...outcomes.values()].reduce((sum, count) => sum + count, 0)}\truns`);
}
