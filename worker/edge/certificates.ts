// `GET /v1/zones/{zone}/certificates`: what a TLS terminator serves, straight from this colo's own store.
import { CertificatesQuery } from "../../schemas/edge.ts";
import type { Colo } from "./colo.ts";
import { followerOf } from "./env.ts";
import { describeIssue, EdgeError } from "./errors.ts";
import { checkSignToken } from "./signing/tokens.ts";

export async function listCertificates(colo: Colo, request: Request, zone: string): Promise<Response> {
  checkSignToken(await colo.tokens.of(request), zone, colo.id);
  const query = CertificatesQuery.safeParse(Object.fromEntries(new URL(request.url).searchParams));
  if (!query.success) throw new EdgeError("bad_request", describeIssue(query.error));

  const page = await followerOf(colo.env).certificates(zone, query.data);
  if (!page) throw new EdgeError("overloaded", "too many of the zone's terminators are waiting at this colo");
  return Response.json(page);
}
