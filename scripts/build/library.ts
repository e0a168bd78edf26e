// `geokey/abe` and `geokey/sdk`, once for each way of loading WASM, and their types.
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import type { BuildOptions } from "esbuild";
import { run } from "../run.ts";
import { bundleFolder, SHARED_INPUTS } from "./bundle.ts";
import type { Step } from "./step.ts";

const RUNTIMES: Record<string, BuildOptions> = {
  node: { platform: "node", target: "node20" },
  browser: { platform: "browser" },
  workerd: { platform: "browser", conditions: ["workerd"] },
};

export const library: Step = {
  name: "library",
  inputs: [...SHARED_INPUTS, "build/wasm/geokey.d.ts", "scripts/build/tsconfig.library.json"],
  output: "dist/types/package.json",
  async build(): Promise<void> {
    for (const [runtime, options] of Object.entries(RUNTIMES)) {
      // As deep as core/wasm, so that its path to the WASM file still holds.
      await bundleFolder(`dist/${runtime}`, {
        ...options,
        entryPoints: { abe: "sdk/abe.ts", sdk: "sdk/index.ts" },
        external: ["zod"],
        plugins: [
          {
            name: "wasm-file",
            setup: (build) => build.onResolve({ filter: /\.wasm$/ }, ({ path }) => ({ path, external: true })),
          },
        ],
      });
    }
    rmSync("dist/types", { recursive: true, force: true });
    mkdirSync("dist/types", { recursive: true });
    run("tsc", ["--project", "scripts/build/tsconfig.library.json"]);
    copyFileSync("build/wasm/geokey.d.ts", "dist/types/wasm.d.ts");
    writeFileSync("dist/types/package.json", JSON.stringify({ type: "module", imports: { "#wasm": "./wasm.d.ts" } }));
  },
};
