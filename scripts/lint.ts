import { buildSteps } from "./build/steps.ts";
import { run } from "./run.ts";

run("cargo", ["fmt", "--all", "--check"]);
// Some of the arithmetic is compiled only for WASM.
for (const scope of ["--workspace --all-targets", "--package abe-wasm --target wasm32-unknown-unknown"]) {
  run("cargo", `clippy --quiet --locked --profile quick ${scope} -- --deny warnings`.split(" "));
}
run("biome", ["ci", "--error-on-warnings"]);

// The WASM's types are generated.
await buildSteps(["wasm"]);
for (const project of [".", "worker", "web"]) run("tsc", ["--project", project]);
