// The edge as it ships, on a KV that behaves as Cloudflare's may: a write shows a minute late, so reads give the
// value before it or a miss, and a second write to a key within a second is refused.
import type { Env } from "../../../worker/edge/env.ts";
import edge, { Follower as RealFollower } from "../../../worker/edge/index.ts";

const DELAY_MS = 60_000;
const WRITE_INTERVAL_MS = 1000;

const shown = new Map<string, { value: string | null; until: number }>();
const lastWrites = new Map<string, number>();

function withStaleKv(env: Env): Env {
  const kv = env.RECORDS;
  const get = async (name: string) => {
    const old = shown.get(name);
    return old && Date.now() < old.until ? old.value : kv.get(name);
  };
  const write = async (name: string, perform: () => Promise<void>) => {
    const previous = lastWrites.get(name);
    if (Date.now() - (previous ?? 0) < WRITE_INTERVAL_MS) throw new Error("KV PUT failed: 429 Too Many Requests");
    lastWrites.set(name, Date.now());
    // A first write is a miss for a while. Each later one leaves the version before it showing.
    shown.set(name, { value: await kv.get(name), until: Date.now() + DELAY_MS });
    await perform();
  };
  const RECORDS = {
    get,
    put: (name: string, value: string) => write(name, () => kv.put(name, value)),
    delete: (name: string) => write(name, () => kv.delete(name)),
  };
  return { ...env, RECORDS: RECORDS as unknown as KVNamespace };
}

export class Follower extends RealFollower {
  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, withStaleKv(env));
  }
}

export default {
  fetch: (request: Request, env: Env) => edge.fetch(request, withStaleKv(env)),
};
