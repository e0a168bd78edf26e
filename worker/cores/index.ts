// `colo serve --workers N`: the edge in several processes. The first owns the follower and KV, and the others reach
// them through it, as Cloudflare's isolates reach theirs over the network.
import { type Env, followerOf } from "../edge/env.ts";
import edge from "../edge/index.ts";

export { Follower } from "../edge/index.ts";

interface Call {
  target: "follower" | "records";
  method: string;
  args: unknown[];
}

const CALL_PATH = "/call";

export default edge;

/** The first process serves this on a Unix socket that only its user can open. */
export const bridge = {
  async fetch(request: Request, env: Env): Promise<Response> {
    if (new URL(request.url).pathname !== CALL_PATH) return edge.fetch(request, env);
    const { target, method, args } = await request.json<Call>();
    const object = target === "follower" ? followerOf(env) : env.RECORDS;
    return Response.json({ result: await Reflect.apply(Reflect.get(object, method), object, args) });
  },
};

let bridged: Env | undefined;

/** What every other process serves. */
export const further = {
  fetch(request: Request, env: Env & { FIRST: Fetcher }): Response | Promise<Response> {
    // Gauges are each process's own, so the same one answers every scrape.
    if (request.method === "GET" && new URL(request.url).pathname === "/metrics") return env.FIRST.fetch(request);
    bridged ??= {
      ...env,
      RECORDS: remote(env.FIRST, "records"),
      FOLLOWER: { getByName: () => remote(env.FIRST, "follower") } as unknown as Env["FOLLOWER"],
    };
    return edge.fetch(request, bridged);
  },
};

function remote<Remote>(first: Fetcher, target: Call["target"]): Remote {
  const call =
    (method: string) =>
    async (...args: unknown[]): Promise<unknown> => {
      const body = JSON.stringify({ target, method, args } satisfies Call);
      const response = await first.fetch(`http://first${CALL_PATH}`, { method: "POST", body });
      if (!response.ok) throw new Error(`the colo's first process failed at ${method}`);
      return (await response.json<{ result: unknown }>()).result;
    };
  return new Proxy({}, { get: (_, method: string) => call(method) }) as Remote;
}
