import { resolve } from "node:path";
import { run } from "../run.ts";
import { SHARED_INPUTS } from "./bundle.ts";
import type { Step } from "./step.ts";

export const webConsole: Step = {
  name: "console",
  inputs: [...SHARED_INPUTS, "build/wasm/geokey_bg.wasm", "web/**/*.*"],
  output: "dist/console/index.html",
  build: () => run("vite", ["build", "web", "--outDir", resolve("dist/console"), "--emptyOutDir", "--logLevel=warn"]),
};
