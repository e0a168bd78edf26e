// Builds everything, then runs the Rust, Vitest and browser tests. With arguments, runs only the Vitest files that they match.
import { buildSteps } from "./build/steps.ts";
import { run } from "./run.ts";

const filters = process.argv.slice(2);
// The built command must run on the Node that the user has, not only on the toolchain's.
process.env.GEOKEY_TEST_NODE ??= process.env.npm_node_execpath ?? process.execPath;
await buildSteps();
if (filters.length === 0) {
  // geokey-tls is tested from outside, as a release build.
  run("cargo", ["test", "--quiet", "--locked", "--workspace", "--exclude", "geokey-tls", "--exclude", "wasm-glue"]);
  run("cargo", ["build", "--quiet", "--locked", "--release", "--package", "geokey-tls"]);
}
run("vitest", ["run", ...filters]);
if (filters.length === 0) run("playwright", ["test"]);
