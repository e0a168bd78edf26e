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
];

async function aes(key: Bytes, iv: Bytes, ciphertext: Bytes): Promise<Uint8Array | undefined> {
  const imported = await crypto.subtle.importKey("raw", key, "AES-CBC", false, ["decrypt"]);
  return crypto.subtle.decrypt({ name: "AES-CBC", iv }, imported, ciphertext).then(
    (plaintext) => new Uint8Array(plaintext),
    () => undefined,
  );
}
