// Lets the console, which may call no host but control, try a key through a colo's real sign API.

import { utf8 } from "@scure/base";
import { base64, randomBytes } from "../../../core/encoding.ts";
import { timePeers } from "../../../core/ranking.ts";
import { defaultScheme } from "../../../core/signing/schemes.ts";
import { verifySignature } from "../../../core/signing/verify.ts";
import type { Output, ParsedInput } from "../../../schemas/api.ts";
import { DEADLINE_MS, SignFailure, type SignRequest, SignResult } from "../../../schemas/edge.ts";
import { actorOf, issueToken, PLAIN_TOKEN, type TokenRow } from "../access/tokens.ts";
import type { ControlPlane } from "../control.ts";
import { awaitColos } from "../feed/acknowledgement.ts";
import { isHolderInService } from "../fleet/inventory.ts";
import { Refusal } from "../refusal.ts";
import { requireKey } from "./keys.ts";
import { storedPolicy } from "./policies.ts";

const TOKEN_LIFE_MS = 15_000;
const LIKELY_HOLDERS = 3;
const TLS13_SERVER_PREFIX = utf8.decode(`${" ".repeat(64)}TLS 1.3, server CertificateVerify\0`);

export async function testSignature(
  control: ControlPlane,
  caller: TokenRow,
  input: ParsedInput<"testSignature">,
): Promise<Output<"testSignature">> {
  const { zone, key_id, key_type, public_key, policy } = requireKey(control, input);
  const { id: colo, spec } = control.inventory.require(input.colo);
  if (!control.inventory.isEnrolled(colo)) throw new Refusal("conflict", `colo ${colo} has not enrolled yet`);

  // Any other holder that the colo turns to catches up by itself, which only adds to the time shown.
  const holders = control.inventory.satisfying(storedPolicy(control, policy).abe_policy).filter(isHolderInService);
  const nearest = timePeers(
    spec,
    holders.map((holder) => holder.spec),
  ).slice(0, LIKELY_HOLDERS);
  const involved = [colo, ...nearest.map(({ peer }) => peer.id)];
  const { token } = control.commit(actorOf(caller), "key.test", (change) => {
    Object.assign(change.details, { zone, key_id, colo });
    for (const id of involved) change.urgent.add(id);
    const limits = {
      scope: "handshake",
      colos: JSON.stringify([colo]),
      expires_at: change.time + TOKEN_LIFE_MS,
    } as const;
    return issueToken(control, change, {
      ...PLAIN_TOKEN,
      ...limits,
      role: "sign",
      zone,
      owner: caller.owner,
      parent: caller.id,
    });
  });
  await awaitColos(control, involved);

  const scheme = defaultScheme(key_type);
  const message = Uint8Array.of(...TLS13_SERVER_PREFIX, ...randomBytes(32));
  const started = Date.now();
  const { signature, signed_by } = await sign(colo, `${spec.url}/v1/zones/${zone}/sign`, token, {
    key_id,
    scheme,
    message: base64.encode(message),
  });
  const elapsed_ms = Date.now() - started;
  const verified = await verifySignature(base64.decode(public_key), scheme, message, base64.decode(signature));
  return { colo, signed_by, scheme, verified, elapsed_ms };
}

async function sign(colo: string, url: string, token: string, request: SignRequest): Promise<SignResult> {
  const answer = await fetch(url, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(request),
    redirect: "manual",
    signal: AbortSignal.timeout(DEADLINE_MS + 1000),
  })
    .then((response) => response.json())
    .catch(() => undefined);
  const result = SignResult.safeParse(answer);
  if (result.success) return result.data;
  const cause = SignFailure.safeParse(answer).data?.error.message ?? "control could not reach it";
  throw new Refusal("colo_failed", `colo ${colo} did not sign: ${cause}`);
}
