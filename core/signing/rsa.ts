// RSA over a digest: RFC 8017's encodings here, and the private operation in the runtime's native code.
import { Buffer } from "node:buffer";
import { constants, type KeyObject, privateEncrypt } from "node:crypto";
import { sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import type { Hash } from "./schemes.ts";

/** PSS hashes about ten short inputs, and in workerd each call into native code costs more than the hash. */
const HASHES = { sha256, sha384, sha512 };

const DIGEST_INFO: Record<Hash, Buffer> = {
  sha256: Buffer.from("3031300d060960864801650304020105000420", "hex"),
  sha384: Buffer.from("3041300d060960864801650304020205000430", "hex"),
  sha512: Buffer.from("3051300d060960864801650304020305000440", "hex"),
};

export function signPkcs1Digest(key: KeyObject, hash: Hash, digest: Uint8Array): Buffer {
  return privateEncrypt({ key, padding: constants.RSA_PKCS1_PADDING }, Buffer.concat([DIGEST_INFO[hash], digest]));
}

/** EMSA-PSS with MGF1 and a salt as long as the digest, as TLS requires. */
export function signPssDigest(key: KeyObject, modulusBits: number, hash: Hash, digest: Uint8Array): Buffer {
  const salt = crypto.getRandomValues(new Uint8Array(digest.length));
  const seed = HASHES[hash](Buffer.concat([new Uint8Array(8), digest, salt]));

  const encodedBits = modulusBits - 1;
  const encodedLength = Math.ceil(encodedBits / 8);
  const block = Buffer.alloc(encodedLength - seed.length - 1);
  block[block.length - salt.length - 1] = 1;
  block.set(salt, block.length - salt.length);
  applyMask(block, hash, seed);
  block[0] = (block[0] ?? 0) & (0xff >> (8 * encodedLength - encodedBits));

  const leadingZeros = new Uint8Array(Math.ceil(modulusBits / 8) - encodedLength);
  const encoded = Buffer.concat([leadingZeros, block, seed, Uint8Array.of(0xbc)]);
  return privateEncrypt({ key, padding: constants.RSA_NO_PADDING }, encoded);
}

function applyMask(block: Buffer, hash: Hash, seed: Uint8Array): void {
  const input = Buffer.concat([seed, new Uint8Array(4)]);
  for (let counter = 0, at = 0; at < block.length; counter++) {
    input.writeUInt32BE(counter, seed.length);
    for (const byte of HASHES[hash](input).subarray(0, block.length - at)) {
      block[at] = (block[at] ?? 0) ^ byte;
      at++;
    }
  }
}
