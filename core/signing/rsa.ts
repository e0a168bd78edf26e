// RSA over a digest: RFC 8017's encodings, then the private operation in the runtime's native code.
import { Buffer } from "node:buffer";
import { constants, type KeyObject, privateEncrypt } from "node:crypto";
import { encodePss } from "#wasm";
import type { Hash } from "./schemes.ts";

const DIGEST_INFO: Record<Hash, Buffer> = {
  sha256: Buffer.from("3031300d060960864801650304020105000420", "hex"),
  sha384: Buffer.from("3041300d060960864801650304020205000430", "hex"),
  sha512: Buffer.from("3051300d060960864801650304020305000440", "hex"),
};

export function signPkcs1Digest(key: KeyObject, hash: Hash, digest: Uint8Array): Buffer {
  return privateEncrypt({ key, padding: constants.RSA_PKCS1_PADDING }, Buffer.concat([DIGEST_INFO[hash], digest]));
}

export function signPssDigest(key: KeyObject, modulusBits: number, digest: Uint8Array): Buffer {
  return privateEncrypt({ key, padding: constants.RSA_NO_PADDING }, encodePss(modulusBits, digest));
}
