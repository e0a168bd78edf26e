import { type Context, Hono } from "hono";
import * as z from "zod";
import { type Endpoint, type EndpointName, endpoints, routeOf } from "../../../schemas/api.ts";
import { authenticate, authoriseZone } from "../access/authenticate.ts";
import type { TokenRow } from "../access/tokens.ts";
import { checkNotRestoring, restoreState } from "../backup/restore-state.ts";
import { cloudflareRoutes } from "../cloudflare/routes.ts";
import type { ControlPlane } from "../control.ts";
import { Refusal } from "../refusal.ts";
import { errorResponse } from "./errors.ts";
import { createHandlers } from "./handlers.ts";
import { bearerOf, MAX_BODY_BYTES, parse, readJson } from "./request.ts";

const BULK_ENDPOINTS: EndpointName[] = ["loadBackup", "sendRecords"];
/** A body is in memory four times over while it is parsed, and Cloudflare allows 128 MB. */
const MAX_BULK_BODY_BYTES = 8 * 1024 * 1024;

/** Beside reads. An operator must be able to get in, and to revoke as soon as the records are merged. */
const ALLOWED_WHILE_RESTORING: EndpointName[] = [
  "acceptGap",
  "recoverAdmin",
  "createSignInCode",
  "signIn",
  "revokeColos",
  "estimate",
  "followFeed",
  "sendRecords",
  "sendReport",
];

export function createApp(control: ControlPlane): Hono {
  const handlers = createHandlers(control);
  const app = new Hono();
  const methods = new Map<string, string[]>();

  for (const [name, endpoint] of Object.entries(endpoints) as [EndpointName, Endpoint][]) {
    const { method, path, hasBody } = routeOf(endpoint);
    const pattern = path.replace(/\{(\w+)\}/g, ":$1");
    methods.set(pattern, [...(methods.get(pattern) ?? []), method]);
    const maxBytes = BULK_ENDPOINTS.includes(name) ? MAX_BULK_BODY_BYTES : MAX_BODY_BYTES;
    const handle = handlers[name] as (input: unknown, caller: unknown) => unknown;

    app.on(method, pattern, async (context) => {
      const admit = (): unknown => authenticate(control, endpoint.access, bearerOf(context.req.raw));
      admit();
      const fields = hasBody ? await bodyOf(context, maxBytes) : queryOf(context, endpoint);
      // Again, or a caller could hold a request open past the deletion of its token.
      const caller = admit();
      const input = parse(endpoint.input, { ...fields, ...context.req.param() });
      const isUser = !["colo", "enrolment", "recovery"].includes(endpoint.access);
      if (isUser && typeof input.zone === "string") authoriseZone(control, caller as TokenRow, input.zone);
      const allowed =
        restoreState(control)?.phase !== "loading" && (method === "GET" || ALLOWED_WHILE_RESTORING.includes(name));
      if (!allowed && name !== "loadBackup") checkNotRestoring(control);
      return Response.json((await handle(input, caller)) ?? {});
    });
  }
  for (const [pattern, allowed] of methods) app.all(pattern, () => wrongMethod(allowed.join(", ")));

  return app
    .route("/client/v4", cloudflareRoutes(control))
    .notFound(() => errorResponse(new Refusal("not_found", "there is no such endpoint")))
    .onError(errorResponse);
}

function wrongMethod(allowed: string): Response {
  const response = errorResponse(new Refusal("wrong_method", `this path takes only ${allowed}`));
  response.headers.set("allow", allowed);
  return response;
}

function bodyOf({ req }: Context, maxBytes: number): Promise<Record<string, unknown>> {
  // Ignoring `?dry_run=true` would turn a preview into the real thing.
  if (Object.keys(req.query()).length > 0)
    throw new Refusal("bad_request", "this endpoint takes its fields in a JSON body, not the query");
  return readJson(req.raw, maxBytes);
}

function queryOf({ req }: Context, { input }: Endpoint): Record<string, unknown> {
  if (Number(req.header("content-length")) > 0)
    throw new Refusal("bad_request", "this endpoint takes its fields in the query, not a body");
  return Object.fromEntries(
    Object.entries(req.query()).map(([field, text = ""]) => {
      const declared = input.shape[field];
      const schema =
        declared instanceof z.ZodOptional || declared instanceof z.ZodDefault ? declared.unwrap() : declared;
      if (schema instanceof z.ZodNumber && text.trim() !== "") return [field, Number(text)];
      if (schema instanceof z.ZodBoolean && ["true", "false"].includes(text)) return [field, text === "true"];
      return [field, text];
    }),
  );
}
