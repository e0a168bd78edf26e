import { buildSteps } from "./build/steps.ts";
import { run } from "./run.ts";

run("cargo", ["fmt", "--all", "--check"]);
run("cargo", ["clippy", "--quiet", "--locked", "--workspace", "--all-targets", "--", "--deny", "warnings"]);
// The field back end is compiled only for this target.
run("cargo", [
  "clippy",
  "--quiet",
  "--locked",
  "--package",
  "abe-wasm",
  "--target",
  "wasm32-unknown-unknown",
  "--",
  "--deny",
  "warnings",
]);
run("biome", ["ci", "--error-on-warnings"]);

// The WASM's types are generated.
await buildSteps(["wasm"]);
for (const project of [".", "worker", "web"]) run("tsc", ["--project", project]);
