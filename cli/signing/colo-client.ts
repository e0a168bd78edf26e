import { type SignRequest, SignResult } from "../../schemas/edge.ts";
import { ErrorBody } from "../../schemas/errors.ts";
import type { Colo } from "../../schemas/fleet.ts";
import { ApiError } from "../../sdk/client.ts";
import { type Fetch, secureUrl } from "../network.ts";
import { parseJson } from "../state/stored.ts";
import type { ZoneTarget } from "../target.ts";

const TEMPORARY_TOKEN_MS = 2 * 60_000;

export interface Signer {
  url: string;
  zone: string;
  token: string;
  fetch: Fetch;
}

export async function requestSignature({ url, zone, token, fetch }: Signer, request: SignRequest): Promise<SignResult> {
  const response = await fetch(new URL(`${secureUrl(url, "the colo's address")}/v1/zones/${zone}/sign`), {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(request),
  });
  const body = parseJson(await response.text());
  const { data: result } = SignResult.safeParse(body);
  if (result) return result;
  const message = `${url} answered ${response.status}, and not as a colo does`;
  throw new ApiError(
    response.status,
    ErrorBody.safeParse(body).data?.error ?? { code: "unexpected_response", message },
  );
}

export function isSigning(colo: Colo): colo is Colo & { url: string } {
  return colo.url !== undefined && (colo.state === "serving" || colo.state === "draining");
}

/** The admin token itself never goes to a colo. */
export async function temporarySignToken({ client, zone }: ZoneTarget, colos: string[]): Promise<string> {
  const expires_at = new Date(Date.now() + TEMPORARY_TOKEN_MS).toISOString();
  return (await client.createToken({ role: "sign", zone, scope: "any", colos, expires_at })).token;
}
