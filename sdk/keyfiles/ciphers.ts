import { cbc } from "@noble/ciphers/aes.js";
import type { Bytes } from "./asn1.ts";

/** A block cipher in CBC mode, under the name that each container gives it. */
export interface Cipher {
  /** In a `DEK-Info` header. */
  name: string;
  /** In PBES2. */
  oid?: string;
  /** Of the PKCS#12 scheme that pairs it with SHA-1. */
  pkcs12Oid?: string;
  keyBytes: number;
  /** Returns nothing if the padding is wrong. */
  decrypt(key: Bytes, iv: Bytes, ciphertext: Bytes): Promise<Uint8Array | undefined>;
}

export const CIPHERS: Cipher[] = [
  { name: "AES-128-CBC", oid: "2.16.840.1.101.3.4.1.2", keyBytes: 16, decrypt: aes },
  { name: "AES-192-CBC", oid: "2.16.840.1.101.3.4.1.22", keyBytes: 24, decrypt: aes },
  { name: "AES-256-CBC", oid: "2.16.840.1.101.3.4.1.42", keyBytes: 32, decrypt: aes },
  {
    name: "DES-EDE3-CBC",
    oid: "1.2.840.113549.3.7",
    pkcs12Oid: "1.2.840.113549.1.12.1.3",
    keyBytes: 24,
    decrypt: legacy("tripleDes"),
  },
  { name: "RC2-CBC", pkcs12Oid: "1.2.840.113549.1.12.1.5", keyBytes: 16, decrypt: legacy("rc2") },
  { name: "RC2-40-CBC", pkcs12Oid: "1.2.840.113549.1.12.1.6", keyBytes: 5, decrypt: legacy("rc2") },
];

/** Not WebCrypto's, because Chromium has no AES-192. */
async function aes(key: Bytes, iv: Bytes, ciphertext: Bytes): Promise<Uint8Array | undefined> {
  try {
    return cbc(key, iv).decrypt(ciphertext);
  } catch {
    return undefined;
  }
}

/** Loaded only when a file needs it. */
function legacy(name: "tripleDes" | "rc2"): Cipher["decrypt"] {
  return async (key, iv, ciphertext) => (await import("./legacy-ciphers.ts"))[name](key, iv, ciphertext);
}
