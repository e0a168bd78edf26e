// Builds the named steps, or all of them.
import { buildIfChanged } from "./build/step.ts";
import { wasm } from "./build/wasm.ts";

const wanted = process.argv.slice(2);
for (const step of [wasm]) {
  if (wanted.length === 0 || wanted.includes(step.name)) await buildIfChanged(step);
}
