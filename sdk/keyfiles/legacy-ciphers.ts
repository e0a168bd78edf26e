/// <reference path="./forge.d.ts" />
import forge from "node-forge/lib/forge.js";
import "node-forge/lib/des.js";
import "node-forge/lib/rc2.js";
import { hex } from "@scure/base";

// WebCrypto has neither cipher, yet Windows and macOS export PKCS#12 with them and `openssl genrsa -des3` is in many guides.

export function tripleDes(key: Uint8Array, iv: Uint8Array, ciphertext: Uint8Array): Uint8Array | undefined {
  const decipher = forge.cipher.createDecipher("3DES-CBC", toBuffer(key));
  decipher.start({ iv: toBuffer(iv) });
  decipher.update(toBuffer(ciphertext));
  return decipher.finish() ? hex.decode(decipher.output.toHex()) : undefined;
}

export function rc2(key: Uint8Array, iv: Uint8Array, ciphertext: Uint8Array): Uint8Array | undefined {
  const decipher = forge.rc2.createDecryptionCipher(toBuffer(key).getBytes(), 8 * key.length);
  decipher.start(toBuffer(iv));
  decipher.update(toBuffer(ciphertext));
  return decipher.finish() ? hex.decode(decipher.output.toHex()) : undefined;
}

function toBuffer(bytes: Uint8Array): forge.util.ByteStringBuffer {
  return forge.util.createBuffer(forge.util.hexToBytes(hex.encode(bytes)));
}
