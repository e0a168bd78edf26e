import type { SchemeName } from "../../schemas/edge.ts";
import type { KeyType } from "../../schemas/names.ts";

export type { SchemeName };

export const DIGEST_LENGTH = { sha256: 32, sha384: 48, sha512: 64 } as const;
export type Hash = keyof typeof DIGEST_LENGTH;

export type Scheme =
  | { algorithm: "ecdsa" | "pss" | "pkcs1"; keyTypes: readonly KeyType[]; hash: Hash }
  | { algorithm: "ed25519"; keyTypes: readonly KeyType[]; hash: null };

const ANY_CURVE = ["p256", "p384", "p521"] as const;

export const SCHEMES: Record<SchemeName, Scheme> = {
  ecdsa_secp256r1_sha256: { algorithm: "ecdsa", keyTypes: ["p256"], hash: "sha256" },
  ecdsa_secp384r1_sha384: { algorithm: "ecdsa", keyTypes: ["p384"], hash: "sha384" },
  ecdsa_secp521r1_sha512: { algorithm: "ecdsa", keyTypes: ["p521"], hash: "sha512" },
  // TLS 1.2 gives the same three code points a wider meaning: any curve with that hash.
  ecdsa_sha256: { algorithm: "ecdsa", keyTypes: ANY_CURVE, hash: "sha256" },
  ecdsa_sha384: { algorithm: "ecdsa", keyTypes: ANY_CURVE, hash: "sha384" },
  ecdsa_sha512: { algorithm: "ecdsa", keyTypes: ANY_CURVE, hash: "sha512" },
  ed25519: { algorithm: "ed25519", keyTypes: ["ed25519"], hash: null },
  rsa_pss_rsae_sha256: { algorithm: "pss", keyTypes: ["rsa"], hash: "sha256" },
  rsa_pss_rsae_sha384: { algorithm: "pss", keyTypes: ["rsa"], hash: "sha384" },
  rsa_pss_rsae_sha512: { algorithm: "pss", keyTypes: ["rsa"], hash: "sha512" },
  rsa_pkcs1_sha256: { algorithm: "pkcs1", keyTypes: ["rsa"], hash: "sha256" },
  rsa_pkcs1_sha384: { algorithm: "pkcs1", keyTypes: ["rsa"], hash: "sha384" },
  rsa_pkcs1_sha512: { algorithm: "pkcs1", keyTypes: ["rsa"], hash: "sha512" },
};

const DEFAULT_SCHEME: Record<KeyType, SchemeName> = {
  rsa: "rsa_pss_rsae_sha256",
  p256: "ecdsa_secp256r1_sha256",
  p384: "ecdsa_secp384r1_sha384",
  p521: "ecdsa_secp521r1_sha512",
  ed25519: "ed25519",
};

export function defaultScheme(keyType: KeyType): SchemeName {
  return DEFAULT_SCHEME[keyType];
}

export function schemesFor(keyType: KeyType): SchemeName[] {
  return (Object.keys(SCHEMES) as SchemeName[]).filter((name) => SCHEMES[name].keyTypes.includes(keyType));
}
