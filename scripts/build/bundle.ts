import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { WASM_MODULE } from "../../cli/launcher/sites.ts";

/** What every bundle is made from, besides its own folder. */
export const SHARED_INPUTS = [
  "{schemas,core,sdk}/**/*.{ts,json,csv}",
  "build/wasm/geokey.js",
  "scripts/build/*.ts",
  "package{,-lock}.json",
];

export const NODE_OPTIONS: BuildOptions = {
  platform: "node",
  target: "node20",
  // Dependencies written as CommonJS call `require` for Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
};

/** Bundles a Worker as the launcher runs it. */
export async function bundleWorker(entry: string, outfile: string): Promise<void> {
  await bundle({
    entryPoints: [entry],
    outfile,
    platform: "browser",
    conditions: ["workerd"],
    external: ["node:*", "cloudflare:*"],
    // Every isolate parses the whole bundle, and `geokey dev` starts dozens.
    minify: true,
    plugins: [
      {
        name: "wasm-module",
        setup: (build) => build.onResolve({ filter: /\.wasm$/ }, () => ({ path: `./${WASM_MODULE}`, external: true })),
      },
    ],
  });
}

/** Bundles into `outdir`, and leaves nothing else there. */
export async function bundleFolder(outdir: string, options: BuildOptions): Promise<void> {
  const written = (await bundle({ outdir, splitting: true, ...options })).map((path) => basename(path));
  for (const name of readdirSync(outdir)) if (!written.includes(name)) rmSync(join(outdir, name));
}

/** Each file is replaced in one step, so that a geokey starting meanwhile never reads half of one. */
async function bundle(options: BuildOptions): Promise<string[]> {
  const { outputFiles } = await build({ bundle: true, format: "esm", target: "es2023", ...options, write: false });
  for (const { path, contents } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, contents);
    renameSync(`${path}.${process.pid}`, path);
  }
  return outputFiles.map((file) => file.path);
}
