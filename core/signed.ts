// Signed JSON, as `SIGNATURE.JSON`. The signature covers the text as sent, so nothing needs a canonical form.
import { Buffer } from "node:buffer";
import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from "node:crypto";

/** Keeps a signature made for one purpose from being accepted for another. */
export type Purpose = "record" | "audit";

const SIGNATURE_LENGTH = 86;
const ED25519_PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

const signedBytes = (purpose: Purpose, json: string): Buffer => Buffer.from(`geokey ${purpose}\0${json}`);

export class Signer {
  readonly publicKey: Uint8Array;
  readonly #key: KeyObject;

  constructor(seed: Uint8Array) {
    this.#key = createPrivateKey({ key: Buffer.concat([ED25519_PKCS8_PREFIX, seed]), format: "der", type: "pkcs8" });
    this.publicKey = Buffer.from(createPublicKey(this.#key).export({ format: "jwk" }).x ?? "", "base64url");
  }

  sign(purpose: Purpose, value: unknown): string {
    const json = JSON.stringify(value);
    return `${sign(null, signedBytes(purpose, json), this.#key).toString("base64url")}.${json}`;
  }
}

export class Verifier {
  readonly #key: KeyObject;

  constructor(publicKey: Uint8Array) {
    const x = Buffer.from(publicKey).toString("base64url");
    this.#key = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
  }

  /** The signed value, or undefined if the signature is not this key's. */
  open(purpose: Purpose, signed: string): unknown {
    const signature = Buffer.from(signed.slice(0, SIGNATURE_LENGTH), "base64url");
    const json = signed.slice(SIGNATURE_LENGTH + 1);
    const wellFormed = signed.startsWith(`${signature.toString("base64url")}.`) && signature.length === 64;
    return wellFormed && verify(null, signedBytes(purpose, json), this.#key, signature) ? JSON.parse(json) : undefined;
  }
}

/** For the signer's own storage only. */
export function openUnverified(signed: string): unknown {
  return JSON.parse(signed.slice(SIGNATURE_LENGTH + 1));
}
