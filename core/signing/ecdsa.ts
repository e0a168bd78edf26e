// ECDSA over a digest. Each nonce and its point is a fresh native ECDH key pair; the WASM does the rest.
import { createECDH } from "node:crypto";
import { P256Nonces, P384Nonces, P521Nonces } from "#wasm";

const CURVES = {
  p256: { name: "prime256v1", width: 32, Pool: P256Nonces, stock: 16 },
  p384: { name: "secp384r1", width: 48, Pool: P384Nonces, stock: 2 },
  p521: { name: "secp521r1", width: 66, Pool: P521Nonces, stock: 2 },
} as const;
export type Curve = keyof typeof CURVES;

/** Nonces are made a few at a time to share one inversion, and live only in this isolate's WASM memory. */
const pools: Partial<Record<Curve, P256Nonces | P384Nonces | P521Nonces>> = {};

/** `scalar` is the private key, as wide as the field. */
export function signEcdsaDigest(curve: Curve, scalar: Uint8Array, digest: Uint8Array): Uint8Array {
  pools[curve] ??= new CURVES[curve].Pool();
  for (;;) {
    const signature = pools[curve].sign(scalar, digest);
    if (signature) return signature;
    const pairs = freshKeyPairs(curve);
    pools[curve].refill(pairs);
    pairs.fill(0);
  }
}

function freshKeyPairs(curve: Curve): Uint8Array {
  const { name, width, stock } = CURVES[curve];
  const pairs = new Uint8Array(stock * 2 * width);
  for (let middle = width; middle < pairs.length; middle += 2 * width) {
    const ecdh = createECDH(name);
    const point = ecdh.generateKeys();
    // A `Buffer`'s own `subarray` is slow.
    pairs.set(new Uint8Array(point.buffer, point.byteOffset + 1, width), middle);
    const scalar = ecdh.getPrivateKey();
    pairs.set(scalar, middle - scalar.length);
    scalar.fill(0);
  }
  return pairs;
}
