import { bundleFolder, NODE_OPTIONS, SHARED_INPUTS } from "./bundle.ts";
import type { Step } from "./step.ts";

export const cli: Step = {
  name: "cli",
  inputs: [...SHARED_INPUTS, "cli/**/*.{ts,csv}"],
  output: "dist/cli/main.js",
  build: () => bundleFolder("dist/cli", { ...NODE_OPTIONS, entryPoints: ["cli/main.ts"] }),
};
