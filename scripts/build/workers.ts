import { bundleWorker, SHARED_INPUTS } from "./bundle.ts";
import type { Step } from "./step.ts";

const ENTRIES = {
  link: "cli/dev/link.worker.ts",
  authority: "worker/authority/index.ts",
  control: "worker/control/index.ts",
  edge: "worker/edge/index.ts",
  cores: "worker/cores/index.ts",
};

export const workers: Step = {
  name: "workers",
  inputs: [...SHARED_INPUTS, "worker/**/*.{ts,sql}", "cli/**/*.worker.ts"],
  output: "dist/workers/edge.js",
  async build(): Promise<void> {
    for (const [name, entry] of Object.entries(ENTRIES)) await bundleWorker(entry, `dist/workers/${name}.js`);
  },
};
