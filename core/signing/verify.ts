import { Buffer } from "node:buffer";
import { constants, createPublicKey, createVerify, type KeyObject, verify } from "node:crypto";
import type { KeyType } from "../../schemas/names.ts";
import { DIGEST_LENGTH, SCHEMES, type SchemeName } from "./schemes.ts";

/** Checks a signature in the encoding that TLS sends. A scheme that does not suit the key never verifies. */
export async function verifySignature(
  spki: Uint8Array,
  schemeName: SchemeName,
  message: Uint8Array,
  signature: Uint8Array,
): Promise<boolean> {
  const scheme = SCHEMES[schemeName];
  // workerd accepts no KeyObject beside padding options, so the key goes in as DER.
  const key = { key: Buffer.from(spki), format: "der", type: "spki" } as const;
  const keyType = keyTypeOf(createPublicKey(key));
  if (!keyType || !scheme.keyTypes.includes(keyType)) return false;
  if (scheme.algorithm === "ed25519") return verify(null, message, key, signature);
  const padding =
    scheme.algorithm === "pss"
      ? { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: DIGEST_LENGTH[scheme.hash] }
      : {};
  // workerd's one-shot `verify` ignores the padding options.
  return createVerify(scheme.hash)
    .update(message)
    .verify({ ...key, ...padding }, signature);
}

export function keyTypeOf(key: KeyObject): KeyType | undefined {
  return KEY_TYPES[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ""];
}

const KEY_TYPES: Record<string, KeyType> = {
  rsa: "rsa",
  prime256v1: "p256",
  secp384r1: "p384",
  secp521r1: "p521",
  ed25519: "ed25519",
};
