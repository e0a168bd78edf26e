import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@scure/base";
import { type AsnType, ObjectIdentifier } from "asn1js";
import type { KeyType } from "../../schemas/names.ts";
import { bitsOf, childrenOf, decode, integerOf, oidOf, shapeOf } from "./asn1.ts";
import { KeyFileError } from "./error.ts";

export interface KeyDescription {
  /** The hex SHA-256 of the SubjectPublicKeyInfo. */
  keyId: string;
  keyType: KeyType;
  bits: number;
}

export const KEY_OIDS = { rsa: "1.2.840.113549.1.1.1", ec: "1.2.840.10045.2.1", ed25519: "1.3.101.112" } as const;

export const CURVES = {
  p256: { oid: "1.2.840.10045.3.1.7", bits: 256, bytes: 32 },
  p384: { oid: "1.3.132.0.34", bits: 384, bytes: 48 },
  p521: { oid: "1.3.132.0.35", bits: 521, bytes: 66 },
} as const;

const UNSUPPORTED: Record<string, string> = {
  "1.2.840.10040.4.1": "DSA",
  "1.2.840.113549.1.1.10": "RSA-PSS",
  "1.3.101.110": "X25519",
  "1.3.101.111": "X448",
  "1.3.101.113": "Ed448",
  "1.2.840.10045.3.1.1": "P-192",
  "1.3.132.0.33": "P-224",
  "1.3.132.0.10": "secp256k1",
};

/** The exponents that workerd's WebCrypto imports. */
const RSA_EXPONENTS = [3n, 17n, 37n, 65537n];

/** Throws a `KeyFileError` if the key is weak, unsupported or not a SubjectPublicKeyInfo. */
export function describePublicKey(spki: Uint8Array): KeyDescription {
  try {
    return { keyId: hex.encode(sha256(spki)), ...typeAndSize(spki) };
  } catch (error) {
    throw error instanceof KeyFileError ? error : new KeyFileError("bad_private_key", "the public key is damaged");
  }
}

/** The modulus and exponent, the curve point or the Ed25519 key: what follows the algorithm. */
export function publicKeyBytes(spki: Uint8Array): Uint8Array {
  return bitsOf(childrenOf(decode(spki))[1]);
}

export function keyTypeOf(algorithm: AsnType | undefined): KeyType {
  const [id, parameters] = childrenOf(algorithm);
  const oid = oidOf(id);
  if (oid === KEY_OIDS.rsa) return "rsa";
  if (oid === KEY_OIDS.ed25519) return "ed25519";
  if (oid === KEY_OIDS.ec) return curveOf(parameters);
  throw unsupportedKey(UNSUPPORTED[oid] ?? "of an unknown kind");
}

export function curveOf(parameters: AsnType | undefined): keyof typeof CURVES {
  if (!(parameters instanceof ObjectIdentifier)) {
    throw new KeyFileError("bad_private_key", "the key does not name its curve, which TLS requires");
  }
  const oid = oidOf(parameters);
  const curve = (["p256", "p384", "p521"] as const).find((name) => CURVES[name].oid === oid);
  if (!curve) throw unsupportedKey(UNSUPPORTED[oid] ?? "on an unsupported curve");
  return curve;
}

/** The size of an RSA key that is strong enough and that every colo can load. */
export function checkedRsaBits(modulus: bigint, exponent: bigint): number {
  const bits = modulus > 0n ? modulus.toString(2).length : 0;
  if (bits < 2048) throw unsupportedKey(`RSA of ${bits} bits, which is too weak`);
  if (bits > 4096) throw unsupportedKey(`RSA of ${bits} bits, which is too large`);
  if (bits % 8 !== 0) throw unsupportedKey(`RSA of ${bits} bits, which is not a multiple of 8`);
  if (!RSA_EXPONENTS.includes(exponent)) throw unsupportedKey("RSA with a public exponent other than 65537");
  return bits;
}

export function unsupportedKey(what: string): KeyFileError {
  return new KeyFileError(
    "bad_private_key",
    `the key is ${what}; use RSA of 2048 to 4096 bits, P-256, P-384, P-521 or Ed25519`,
  );
}

function typeAndSize(spki: Uint8Array): Omit<KeyDescription, "keyId"> {
  const info = decode(spki);
  if (info.blockLength !== spki.length || shapeOf(info) !== "seq bits") throw new TypeError("not one key");
  const [algorithm, bits] = childrenOf(info);
  const [keyType, key] = [keyTypeOf(algorithm), bitsOf(bits)];
  if (keyType === "rsa") {
    const [modulus, exponent] = childrenOf(decode(key));
    return { keyType, bits: checkedRsaBits(integerOf(modulus), integerOf(exponent)) };
  }
  if (keyType === "ed25519") {
    if (key.length !== 32) throw new TypeError("wrong length");
    return { keyType, bits: 256 };
  }
  if (key[0] !== 4 || key.length !== 1 + 2 * CURVES[keyType].bytes) {
    throw new KeyFileError("bad_private_key", "the public key is not an uncompressed point, which TLS requires");
  }
  return { keyType, bits: CURVES[keyType].bits };
}
