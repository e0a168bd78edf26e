// Builds, then runs `geokey dev` in this process, so that signals reach it.
import { buildSteps } from "./build/steps.ts";

await buildSteps(["wasm", "workers", "cli", "console"]);
process.argv.splice(2, 0, "dev");
await import(new URL("../dist/cli/main.js", import.meta.url).href);
