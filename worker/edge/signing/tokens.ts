import { LRUCache } from "lru-cache";
import { sha256Hex } from "../../../core/encoding.ts";
import { recordName } from "../../../schemas/records.ts";
import type { SignScope, Token } from "../../../schemas/tokens.ts";
import type { Colo } from "../colo.ts";
import { EdgeError } from "../errors.ts";
import { andThen, type Eventually } from "../sharing.ts";

export class Tokens {
  readonly #colo: Colo;
  /** By `Authorization` header, for tokens that exist. */
  readonly #hashes = new LRUCache<string, string>({ max: 2048 });

  constructor(colo: Colo) {
    this.#colo = colo;
  }

  /** Only the hash goes any further than this. */
  hashOf(request: Request): string {
    const header = request.headers.get("authorization") ?? "";
    const known = this.#hashes.get(header);
    if (known) return known;
    const secret = /^Bearer {1,8}(\S{1,200})$/i.exec(header)?.[1];
    if (!secret) throw new EdgeError("unauthenticated", "send a sign token as `Authorization: Bearer TOKEN`");
    const hash = sha256Hex(secret);
    if (this.#colo.records.peek(recordName.token(hash))) this.#hashes.set(header, hash);
    return hash;
  }

  lookUp(hash: string): Eventually<Token | undefined> {
    const { records } = this.#colo;
    const name = recordName.token(hash);
    return records.peek(name) ?? records.orCatchUp(() => records.get(name));
  }

  find(hash: string): Eventually<Token> {
    return andThen(this.lookUp(hash), checkAlive);
  }

  of(request: Request): Eventually<Token> {
    return this.find(this.hashOf(request));
  }
}

export function checkAlive(token: Token | undefined): Token {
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
