import type { Env } from "./control-object.ts";
import { serveConsole } from "./http/console.ts";

export { Control } from "./control-object.ts";

const API_PATH = /^\/(v1\/|client\/|healthz$)/;

export default {
  fetch(request: Request, env: Env): Promise<Response> {
    if (!API_PATH.test(new URL(request.url).pathname)) return serveConsole(request, env.ASSETS);
    const namespace = env.JURISDICTION ? env.CONTROL.jurisdiction(env.JURISDICTION) : env.CONTROL;
    return namespace.getByName("control").fetch(request);
  },
};
