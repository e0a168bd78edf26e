import { hash } from "node:crypto";
import { recordName } from "../../../schemas/records.ts";
import type { SignScope, Token } from "../../../schemas/tokens.ts";
import type { Colo } from "../colo.ts";
import { EdgeError } from "../errors.ts";

/** Only the hash goes any further than this. */
export function tokenHashOf(request: Request): string {
  const secret = /^Bearer +(\S{1,200})$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (!secret) throw new EdgeError("unauthenticated", "send a sign token as `Authorization: Bearer TOKEN`");
  return hash("sha256", secret, "hex");
}

export async function findToken({ records }: Colo, tokenHash: string): Promise<Token> {
  const name = recordName.token(tokenHash);
  const token = records.peek(name) ?? (await records.orCatchUp(() => records.get(name)));
  if (!token) throw new EdgeError("unauthenticated", "the token is unknown, deleted or not a sign token");
  if (token.expires_at !== null && Date.parse(token.expires_at) <= Date.now()) {
    throw new EdgeError("unauthenticated", `the token expired at ${token.expires_at}`);
  }
  return token;
}

/** Both the colo that a request enters at and the one that signs it call this. */
export function checkSignToken(token: Token, zone: string | null, entryColo: string): SignScope {
  const { role, scope, colos } = token;
  if (role !== "sign" || !scope || !colos) throw new EdgeError("forbidden", `a token with role ${role} cannot sign`);
  if (token.zone !== zone) throw new EdgeError("forbidden", "the token is for another zone");
  if (colos !== "any" && !colos.includes(entryColo)) {
    throw new EdgeError("forbidden", `the token may not enter at ${entryColo}`);
  }
  return scope;
}
