import { hex } from "@scure/base";
import { type AsnType, BitString, Constructed, Integer, Null, ObjectIdentifier, OctetString, Sequence } from "asn1js";
import type { KeyType } from "../../schemas/names.ts";
import { type Bytes, childrenOf, decode, encode, integerOf, octetsOf, shapeOf } from "./asn1.ts";
import { KeyFileError } from "./error.ts";
import {
  CURVES,
  checkedRsaBits,
  curveOf,
  describePublicKey,
  KEY_OIDS,
  type KeyDescription,
  keyTypeOf,
  publicKeyBytes,
  unsupportedKey,
} from "./public-key.ts";

export interface PrivateKey extends KeyDescription {
  /** One encoding per key, whatever form it came in. */
  pkcs8: Uint8Array;
  spki: Uint8Array;
}

/** A private key before it is paired. A public half in the file is dropped: it need not belong to the secret. */
export interface Secret {
  keyType: KeyType;
  /** PKCS#1 for RSA, the scalar for a curve, the seed for Ed25519. */
  bytes: Bytes;
}

/** WebCrypto's parameters for importing a key of each type, and for signing with it. */
export const ALGORITHMS = {
  rsa: { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" },
  p256: { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" },
  p384: { name: "ECDSA", namedCurve: "P-384", hash: "SHA-384" },
  p521: { name: "ECDSA", namedCurve: "P-521", hash: "SHA-512" },
  ed25519: { name: "Ed25519" },
} as const;

const PAIRING_CHALLENGE = new TextEncoder().encode("geokey: does this key belong to this certificate?");

/** Reads PKCS#8, PKCS#1 or SEC1. Returns nothing if `node` is none of them. */
export function readSecret(node: AsnType): Secret | undefined {
  const shape = shapeOf(node);
  if (shape.startsWith("int seq octets")) return fromPkcs8(node);
  if (shape.startsWith("int ".repeat(8))) return fromPkcs1(node);
  if (shape.startsWith("int octets")) return fromSec1(node);
  if (shape === "int int int int int int") throw unsupportedKey("DSA");
  return undefined;
}

/** The whole key, if a signature made with `secret` verifies under `spki`. */
export async function pair(secret: Secret, spki: Uint8Array): Promise<PrivateKey | undefined> {
  try {
    const description = describePublicKey(spki);
    if (description.keyType !== secret.keyType) return undefined;
    const key = { ...description, spki, pkcs8: toPkcs8(secret, spki) };
    const algorithm = ALGORITHMS[key.keyType];
    const publicKey = await crypto.subtle.importKey("spki", spki as Bytes, algorithm, false, ["verify"]);
    const signature = await sign(key, PAIRING_CHALLENGE);
    return (await crypto.subtle.verify(algorithm, publicKey, signature, PAIRING_CHALLENGE)) ? key : undefined;
  } catch {
    // Some runtimes already refuse to import halves that do not belong together.
    return undefined;
  }
}

export async function sign(key: PrivateKey, message: Bytes): Promise<ArrayBuffer> {
  const algorithm = ALGORITHMS[key.keyType];
  const imported = await crypto.subtle.importKey("pkcs8", key.pkcs8 as Bytes, algorithm, false, ["sign"]);
  return crypto.subtle.sign(algorithm, imported, message);
}

function fromPkcs8(node: AsnType): Secret {
  const [, algorithm, content] = childrenOf(node);
  const keyType = keyTypeOf(algorithm);
  const inner = decode(octetsOf(content));
  if (keyType === "rsa") return fromPkcs1(inner);
  return keyType === "ed25519" ? { keyType, bytes: octetsOf(inner) } : fromSec1(inner, keyType);
}

function fromPkcs1(node: AsnType): Secret {
  const fields = childrenOf(node);
  if (fields.length > 9) throw unsupportedKey("RSA with more than two primes");
  if (fields.some((field) => field.blockLength > 4096)) throw unsupportedKey("RSA of far more than 4096 bits");
  const [, n = 0n, e = 0n, d = 0n, p = 0n, q = 0n, dp = 0n, dq = 0n, qInverse = 0n] = fields.map(integerOf);
  checkedRsaBits(n, e);
  // OpenSSL signs with a key whose CRT values are wrong, but the colos' BoringSSL would refuse to load it.
  const fitsPrime = (prime: bigint, exponent: bigint): boolean =>
    prime > 2n && d % (prime - 1n) === exponent && (e * exponent) % (prime - 1n) === 1n;
  if (p * q !== n || d >= n || !fitsPrime(p, dp) || !fitsPrime(q, dq) || qInverse >= p || (q * qInverse) % p !== 1n) {
    throw new KeyFileError("bad_private_key", "the RSA key is damaged: its numbers do not fit together");
  }
  const value = [0n, n, e, d, p, q, dp, dq, qInverse].map((number) => Integer.fromBigInt(number));
  return { keyType: "rsa", bytes: encode(new Sequence({ value })) };
}

function fromSec1(node: AsnType, knownCurve?: keyof typeof CURVES): Secret {
  const [, scalar, parameters] = childrenOf(node);
  const keyType = knownCurve ?? curveOf(parameters && childrenOf(parameters)[0]);
  // Some writers strip the scalar's leading zeros, and some add one.
  const digits = BigInt(`0x${hex.encode(octetsOf(scalar))}`).toString(16);
  return { keyType, bytes: hex.decode(digits.padStart(2 * CURVES[keyType].bytes, "0")) as Bytes };
}

function toPkcs8({ keyType, bytes }: Secret, spki: Uint8Array): Bytes {
  const oid = (value: string): AsnType => new ObjectIdentifier({ value });
  const wrap = (algorithm: AsnType[], valueHex: Bytes): Bytes =>
    encode(
      new Sequence({
        value: [new Integer({ value: 0 }), new Sequence({ value: algorithm }), new OctetString({ valueHex })],
      }),
    );
  const secret = new OctetString({ valueHex: bytes });
  if (keyType === "rsa") return wrap([oid(KEY_OIDS.rsa), new Null()], bytes);
  if (keyType === "ed25519") return wrap([oid(KEY_OIDS.ed25519)], encode(secret));
  const point = new Constructed({
    idBlock: { tagClass: 3, tagNumber: 1 },
    value: [new BitString({ valueHex: publicKeyBytes(spki) as Bytes })],
  });
  const sec1 = new Sequence({ value: [new Integer({ value: 1 }), secret, point] });
  return wrap([oid(KEY_OIDS.ec), oid(CURVES[keyType].oid)], encode(sec1));
}
