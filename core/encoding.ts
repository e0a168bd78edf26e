import { sha256 } from "@noble/hashes/sha2.js";
import { base64, base64urlnopad, hex, utf8 } from "@scure/base";

export { base64, base64urlnopad as base64url, hex };

export function sha256Hex(text: string): string {
  return hex.encode(sha256(utf8.decode(text)));
}

export function randomBytes(length: number): Uint8Array<ArrayBuffer> {
  return crypto.getRandomValues(new Uint8Array(length));
}
