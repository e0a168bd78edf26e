import { Buffer } from "node:buffer";
import { constants, createPublicKey, verify } from "node:crypto";
import { DIGEST_LENGTH, SCHEMES, type Scheme, type SchemeName } from "./schemes.ts";

/** Checks a signature in the encoding that TLS sends. A scheme that does not suit the key never verifies. */
export async function verifySignature(
  spki: Uint8Array,
  schemeName: SchemeName,
  message: Uint8Array,
  signature: Uint8Array,
): Promise<boolean> {
  const scheme = SCHEMES[schemeName];
  const key = createPublicKey({ key: Buffer.from(spki), format: "der", type: "spki" });
  const keyType = KEY_TYPES[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ""];
  if (!keyType || !scheme.keyTypes.includes(keyType)) return false;
  try {
    return verify(scheme.hash, message, { key, ...paddingOf(scheme) }, signature);
  } catch {
    // workerd throws on a signature of the wrong form, where Node returns false.
    return false;
  }
}

/** The options by which node:crypto knows PSS as TLS uses it. Its defaults suit the other schemes. */
export function paddingOf(scheme: Scheme): { padding?: number; saltLength?: number } {
  if (scheme.algorithm !== "pss") return {};
  return { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: DIGEST_LENGTH[scheme.hash] };
}

const KEY_TYPES: Record<string, Scheme["keyTypes"][number]> = {
  rsa: "rsa",
  prime256v1: "p256",
  secp384r1: "p384",
  secp521r1: "p521",
  ed25519: "ed25519",
};
