import { Buffer } from "node:buffer";
import { createPrivateKey, createPublicKey, hash as hashOf, type KeyObject, sign } from "node:crypto";
import type { KeyType } from "../../schemas/names.ts";
import { type Curve, signEcdsaDigest } from "./ecdsa.ts";
import { signPkcs1Digest, signPssDigest } from "./rsa.ts";
import { DIGEST_LENGTH, SCHEMES, type SchemeName, schemesFor } from "./schemes.ts";
import { keyTypeOf } from "./verify.ts";

/** A whole message, or its digest under the scheme's hash. */
export interface Signable {
  scheme: SchemeName;
  form: "message" | "digest";
  bytes: Uint8Array;
}

/** An opened TLS private key. It signs, and gives nothing else away. */
export class TlsKey {
  readonly type: KeyType;
  readonly #key: KeyObject;
  readonly #modulusBits: number;
  #scalar: Uint8Array | undefined;

  /** Whoever sealed the key chose its bytes, so it must be the one that the public key, checked at upload, names. */
  constructor(pkcs8: Uint8Array, spki: Uint8Array) {
    const der = Buffer.from(pkcs8.buffer, pkcs8.byteOffset, pkcs8.length);
    this.#key = createPrivateKey({ key: der, format: "der", type: "pkcs8" });
    const publicKey = createPublicKey({ key: Buffer.from(spki), format: "der", type: "spki" });
    const type = keyTypeOf(publicKey);
    if (!type || !createPublicKey(this.#key).equals(publicKey)) {
      throw new Error("the private key does not match its public key");
    }
    this.type = type;
    this.#modulusBits = publicKey.asymmetricKeyDetails?.modulusLength ?? 0;
  }

  /** Returns the signature as TLS sends it. */
  sign(signable: Signable): Uint8Array {
    const problem = whyUnsignable(this.type, signable);
    if (problem) throw new Error(problem);
    const { form, bytes } = signable;
    const scheme = SCHEMES[signable.scheme];
    if (scheme.algorithm === "ed25519") return sign(null, bytes, this.#key);
    if (scheme.algorithm === "ecdsa") {
      if (form === "message") return sign(scheme.hash, bytes, this.#key);
      const scalar = this.#scalar ?? Buffer.from(this.#key.export({ format: "jwk" }).d ?? "", "base64url");
      this.#scalar = scalar;
      return signEcdsaDigest(this.type as Curve, scalar, bytes);
    }
    const digest = form === "digest" ? bytes : hashOf(scheme.hash, bytes, "buffer");
    return scheme.algorithm === "pss"
      ? signPssDigest(this.#key, this.#modulusBits, digest)
      : signPkcs1Digest(this.#key, scheme.hash, digest);
  }
}

export function whyUnsignable(keyType: KeyType, { scheme: name, form, bytes }: Signable): string | undefined {
  const { keyTypes, hash } = SCHEMES[name];
  if (!keyTypes.includes(keyType)) {
    return `the scheme ${name} does not suit this ${keyType} key, which takes ${schemesFor(keyType).join(", ")}`;
  }
  if (form === "message") return undefined;
  if (!hash) return "ed25519 signs whole messages, not a digest";
  const expected = DIGEST_LENGTH[hash];
  return bytes.length === expected ? undefined : `a digest for ${name} has ${expected} bytes, not ${bytes.length}`;
}

const CURVE_COST_MS = { p256: 0.04, p384: 0.3, p521: 0.6, ed25519: 0.04 };

/** Roughly how long one signature takes. Clocks stand still during computation on Cloudflare, so it is not measured. */
export function signingCostMs(keyType: KeyType, spkiLength: number): number {
  if (keyType !== "rsa") return CURVE_COST_MS[keyType];
  const rsa2048 = { spkiLength: 294, costMs: 0.65 };
  return rsa2048.costMs * (spkiLength / rsa2048.spkiLength) ** 3;
}
