import { base64, randomBytes } from "../../core/encoding.ts";
import { recoveryToken } from "../../core/enrolment.ts";
import { Base64 } from "../../schemas/names.ts";
import { type Client, type ClientOptions, createClient } from "../../sdk/client.ts";

/** A root secret or a colo's secret: 32 bytes. */
export const Secret = Base64.length(44);

export function newSecret(): string {
  return base64.encode(randomBytes(32));
}

/** Acts as the operator who has the root secret. */
export function recoveryClient(api: string, rootSecret: string, fetch?: ClientOptions["fetch"]): Client {
  return createClient({ api, token: recoveryToken(base64.decode(rootSecret)), fetch });
}
