import { resolve } from "node:path";
import { bundleWorker } from "../../support/fleet.ts";

/** The path of an edge bundle whose KV reads are stale, for `startFleet({ bundle })`. */
export async function staleKvBundle(): Promise<string> {
  const bundle = resolve(import.meta.dirname, "../../../build/tests/stale-kv-edge.js");
  await bundleWorker(resolve(import.meta.dirname, "worker.ts"), bundle);
  return bundle;
}
