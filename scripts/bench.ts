// Runs the named benchmarks, or all of them. Arguments from the first option on go to each benchmark.
import { globSync } from "node:fs";
import { basename, dirname } from "node:path";
import { buildSteps } from "./build/steps.ts";
import { run } from "./run.ts";

const args = process.argv.slice(2);
const firstOption = args.findIndex((arg) => arg.startsWith("-"));
const options = firstOption === -1 ? [] : args.splice(firstOption);
const known = globSync("bench/*/index.ts")
  .map((path) => basename(dirname(path)))
  .sort();
const unknown = args.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(", ")}`);
  process.exit(2);
}

await buildSteps();
for (const name of args.length > 0 ? args : known) {
  console.log(`\n# ${name}\n`);
  run("node", [`bench/${name}/index.ts`, ...options]);
}
