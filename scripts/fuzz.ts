// Runs the named fuzz targets, or all of them, for ten minutes each unless --seconds says otherwise.
import { execFileSync } from "node:child_process";
import { globSync, mkdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import vectors from "../tests/abe/vectors/circl.json" with { type: "json" };
import { buildSteps } from "./build/steps.ts";
import { run } from "./run.ts";

const base64 = (text: string): Buffer => Buffer.from(text, "base64");

/** Each Rust target, and the inputs that it starts from. */
const RUST: Record<string, Buffer[]> = {
  ciphertext: vectors.cases.map(({ ciphertext }) => base64(ciphertext)),
  "abe-key": [vectors.publicKey, vectors.masterKey, ...vectors.cases.map(({ key }) => key)].map(base64),
  envelope: [],
  policy: [],
};
const TYPESCRIPT = globSync("fuzz/targets/*.ts").map((path) => basename(path, ".ts"));

/** What `cargo fuzz` passes, less the tracing of comparisons, which slows field arithmetic most. */
const COVERAGE = ["level=3", "inline-8bit-counters", "pc-table"].map(
  (flag) => `-Cllvm-args=-sanitizer-coverage-${flag}`,
);

function fuzzRust(name: string, seeds: Buffer[], seconds: string): void {
  const corpus = `build/fuzz/${name}`;
  mkdirSync(corpus, { recursive: true });
  for (const [index, seed] of seeds.entries()) writeFileSync(`${corpus}/seed-${index}`, seed);
  // Naming the target keeps the flags away from build scripts.
  const host = execFileSync("rustc", ["--print", "host-tuple"], { encoding: "utf8" }).trim();
  run("cargo", [
    ...`run --quiet --release --manifest-path fuzz/Cargo.toml --target-dir target/fuzz --target ${host}`.split(" "),
    ...["--config", `build.rustflags=${JSON.stringify(["-Cpasses=sancov-module", ...COVERAGE])}`],
    ...["--bin", name, "--", corpus, `-artifact_prefix=${corpus}-`, `-max_total_time=${seconds}`],
    ...["-entropic_scale_per_exec_time=1", "-print_final_stats=1"],
    ...(name === "policy" ? ["-dict=fuzz/policy.dict"] : []),
  ]);
}

const { values, positionals } = parseArgs({
  options: { seconds: { type: "string", default: "600" } },
  allowPositionals: true,
});
const known = [...Object.keys(RUST), ...TYPESCRIPT];
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no fuzz target "${unknown}". Choose from: ${known.join(", ")}`);
  process.exit(2);
}

for (const name of positionals.length > 0 ? positionals : known) {
  console.log(`\n# ${name}\n`);
  const seeds = RUST[name];
  if (seeds) {
    fuzzRust(name, seeds, values.seconds);
  } else {
    await buildSteps(["wasm", "workers"]);
    run("node", ["fuzz/run.ts", name, values.seconds]);
  }
}
