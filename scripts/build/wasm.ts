import { run } from "../run.ts";
import type { Step } from "./step.ts";

const TARGET = "wasm32-unknown-unknown";
/** Function names would add 20 kB compressed. wasm-bindgen reads the section that is kept. */
const STRIP = ["-Cstrip=symbols", "-Clink-arg=--keep-section=target_features"];

export const wasm: Step = {
  name: "wasm",
  inputs: [
    "Cargo.{toml,lock}",
    ".cargo/config.toml",
    "crates/{tkn20,policy,keys,abe-wasm,wasm-glue}/{Cargo.toml,src/**/*.*}",
    "scripts/build/wasm.ts",
  ],
  output: "build/wasm/geokey_bg.wasm",
  build(): void {
    const targetDir = process.env.CARGO_TARGET_DIR ?? "target";
    const compile = `rustc --quiet --package abe-wasm --profile wasm --target ${TARGET} --`.split(" ");
    const writeGlue = "run --quiet --package wasm-glue --profile quick".split(" ");
    run("cargo", [...compile, ...STRIP]);
    run("cargo", [...writeGlue, `${targetDir}/${TARGET}/wasm/abe_wasm.wasm`, "build/wasm"]);
  },
};
