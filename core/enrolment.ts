// The secrets by which a colo, or an operator who has the root secret, is known to control.
import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { utf8 } from "@scure/base";
import { base64url, randomBytes, sha256Hex } from "./encoding.ts";

export interface EnrolmentToken {
  colo: string;
  /** Control's Ed25519 key, which the colo pins. */
  signingKey: Uint8Array;
}

export function newEnrolmentToken({ colo, signingKey }: EnrolmentToken): string {
  return ["gke", colo, base64url.encode(signingKey), base64url.encode(randomBytes(32))].join(".");
}

export function readEnrolmentToken(token: string): EnrolmentToken {
  const [, colo, signingKey] = /^gke\.([\w-]+)\.([\w-]{43})\.[\w-]{43}$/.exec(token.trim()) ?? [];
  if (!colo || !signingKey) throw new Error("this is not an enrolment token; `geokey colo add` prints one");
  return { colo, signingKey: base64url.decode(signingKey) };
}

function deriveBearer(secret: Uint8Array, purpose: string): string {
  return base64url.encode(hkdf(sha256, secret, undefined, utf8.decode(`geokey ${purpose}`), 32));
}

/** A colo's bearer token at control, which stores only its hash. */
export function coloCredential(coloSecret: Uint8Array): string {
  return `gkc_${deriveBearer(coloSecret, "colo credential")}`;
}

export function recoveryToken(rootSecret: Uint8Array): string {
  return `gkr_${deriveBearer(rootSecret, "recovery token")}`;
}

/** What a holder signs to prove one envelope. The colo builds it, so control cannot choose what is signed. */
export function proofMessage(key: { zone: string; key_id: string; sealed_key: string }): Uint8Array {
  return utf8.decode(`geokey proof of opening\0${key.zone}\0${key.key_id}\0${sha256Hex(key.sealed_key)}`);
}
