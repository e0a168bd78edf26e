// Builds the named steps, or all of them.
import { buildSteps } from "./build/steps.ts";

await buildSteps(process.argv.slice(2));
