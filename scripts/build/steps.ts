import { cli } from "./cli.ts";
import { webConsole } from "./console.ts";
import { library } from "./library.ts";
import { buildIfChanged } from "./step.ts";
import { wasm } from "./wasm.ts";
import { workers } from "./workers.ts";

const STEPS = [wasm, workers, cli, library, webConsole];

/** Brings the named steps up to date, or all of them. */
export async function buildSteps(names: string[] = []): Promise<void> {
  const known = STEPS.map((step) => step.name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`there is no build step "${unknown}"; the steps are ${known.join(", ")}`);
  for (const step of STEPS) if (names.length === 0 || names.includes(step.name)) await buildIfChanged(step);
}
