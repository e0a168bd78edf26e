import { type Context, Hono } from "hono";
import type * as z from "zod";
import { CloudflareCertificate, CloudflareUpload, Priorities } from "../../../schemas/certificates.ts";
import type { ErrorCode } from "../../../schemas/errors.ts";
import { authenticate, authoriseZone } from "../access/authenticate.ts";
import { actorOf, type TokenRow } from "../access/tokens.ts";
import { checkNotRestoring } from "../backup/restore-state.ts";
import { getCertificate } from "../certificates/listing.ts";
import { deleteCertificate } from "../certificates/upload.ts";
import type { ControlPlane } from "../control.ts";
import { asRefusal } from "../http/errors.ts";
import { bearerOf, parse, readJson } from "../http/request.ts";
import { notFound } from "../refusal.ts";
import type { Actor } from "../store/change.ts";
import { ListQuery, list, prioritise, upload } from "./custom-certificates.ts";

const BAD_PARAMETERS = 2001;
const ERROR_CODES: Partial<Record<ErrorCode, number>> = {
  bad_certificate: 1002,
  no_leaf: 2101,
  bad_private_key: 2106,
  conflict: 1220,
  unauthenticated: 10000,
  forbidden: 10000,
  not_found: 7003,
};

const BASE = "/zones/:zone/custom_certificates";

const success = (result: unknown, more = {}): Response =>
  Response.json({ success: true, errors: [], messages: [], result, ...more });

/** Leaves out geokey's own fields. */
const asCloudflare = (certificate: CloudflareCertificate): CloudflareCertificate =>
  CloudflareCertificate.parse(certificate);

export function cloudflareRoutes(control: ControlPlane): Hono {
  function admit({ req }: Context): { actor: Actor; zone: string } {
    const access = req.method === "GET" || req.method === "HEAD" ? "read" : "write";
    const token = authenticate(control, access, bearerOf(req.raw) ?? req.header("x-auth-key")) as TokenRow;
    const zone = req.param("zone") ?? "";
    authoriseZone(control, token, zone);
    if (access === "write") checkNotRestoring(control);
    return { actor: actorOf(token), zone };
  }

  /** Admits again after the body, or a caller could hold a request open past the deletion of its token. */
  async function admitWith<Body extends z.ZodType>(
    context: Context,
    schema: Body,
  ): Promise<{ actor: Actor; zone: string; body: z.output<Body> }> {
    admit(context);
    const body = parse(schema, await readJson(context.req.raw));
    return { ...admit(context), body };
  }

  async function write(context: Context): Promise<Response> {
    const { actor, zone, body } = await admitWith(context, CloudflareUpload);
    return success(asCloudflare(await upload(control, actor, zone, context.req.param("id"), body)));
  }

  return new Hono()
    .post(BASE, write)
    .patch(`${BASE}/:id`, write)
    .get(BASE, (context) => {
      const { zone } = admit(context);
      const query = parse(ListQuery, context.req.query());
      const { result, total } = list(control, zone, query);
      const { page, per_page } = query;
      const result_info = {
        page,
        per_page,
        count: result.length,
        total_count: total,
        total_pages: Math.ceil(total / per_page),
      };
      return success(result.map(asCloudflare), { result_info });
    })
    .get(`${BASE}/:id`, (context) => {
      const result = asCloudflare(getCertificate(control, admit(context).zone, context.req.param("id")));
      // Terraform would plan, at every run, to remove a `policy` that its configuration gave as `geo_restrictions`.
      const isDrift = result.geo_restrictions && /terraform/i.test(context.req.header("user-agent") ?? "");
      return success(isDrift ? { ...result, policy: undefined } : result);
    })
    .put(`${BASE}/prioritize`, async (context) => {
      const { actor, zone, body } = await admitWith(context, Priorities);
      return success((await prioritise(control, actor, zone, body)).map(asCloudflare));
    })
    .delete(`${BASE}/:id`, async (context) => {
      const { actor, zone } = admit(context);
      const id = context.req.param("id");
      await deleteCertificate(control, actor, zone, id);
      return success({ id });
    })
    .all("*", () => notFound("such endpoint; geokey has only /client/v4/zones/{zone}/custom_certificates"))
    .onError((error) => {
      const { code, message, status } = asRefusal(error);
      const body = {
        success: false,
        errors: [{ code: ERROR_CODES[code] ?? BAD_PARAMETERS, message }],
        messages: [],
        result: null,
      };
      // Cloudflare's SDK would retry a 409, which here is final.
      return Response.json(body, { status, headers: status < 500 ? { "x-should-retry": "false" } : {} });
    });
}
