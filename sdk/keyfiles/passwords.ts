import { md5, sha1 } from "@noble/hashes/legacy.js";
import { type CHash, concatBytes } from "@noble/hashes/utils.js";
import { hex } from "@scure/base";
import type { AsnType } from "asn1js";
import { AlgorithmIdentifier, PBES2Params, PBKDF2Params } from "pkijs";
import { type Bytes, childrenOf, integerOf, octetsOf, shapeOf, tryDecode } from "./asn1.ts";
import { CIPHERS, type Cipher } from "./ciphers.ts";
import { KeyFileError } from "./error.ts";
import type { Budget } from "./limits.ts";

export interface Unlock {
  /** If absent, the empty password is tried: many PKCS#12 files have it. */
  password: string | undefined;
  budget: Budget;
}

/** What PKCS#12's key derivation is asked for (RFC 7292, appendix B.3). */
export const PURPOSE = { key: 1, iv: 2, mac: 3 } as const;

const PBES2 = "1.2.840.113549.1.5.13";
const PBKDF2 = "1.2.840.113549.1.5.12";
const HMAC_SHA1 = "1.2.840.113549.2.7";
const PBKDF2_HASHES: Record<string, string> = {
  [HMAC_SHA1]: "SHA-1",
  "1.2.840.113549.2.9": "SHA-256",
  "1.2.840.113549.2.10": "SHA-384",
  "1.2.840.113549.2.11": "SHA-512",
};
const MAX_SALT_BYTES = 1024;

/** Opens an EncryptedPrivateKeyInfo. */
export function decryptPkcs8(node: AsnType, unlock: Unlock): Promise<AsnType> {
  const [algorithm, ciphertext] = childrenOf(node);
  return decrypt(new AlgorithmIdentifier({ schema: algorithm }), octetsOf(ciphertext), unlock);
}

/** Opens data under PBES2 or one of PKCS#12's own schemes. */
export async function decrypt(algorithm: AlgorithmIdentifier, ciphertext: Bytes, unlock: Unlock): Promise<AsnType> {
  if (algorithm.algorithmId === PBES2) return decryptPbes2(algorithm.algorithmParams, ciphertext, unlock);
  const cipher = supported(CIPHERS.find(({ pkcs12Oid }) => pkcs12Oid === algorithm.algorithmId));
  const [salt, iterations] = childrenOf(algorithm.algorithmParams);
  const derive = (purpose: number, length: number): Bytes =>
    pkcs12Derive(sha1, unlock, octetsOf(salt), Number(integerOf(iterations)), purpose, length);
  return open(cipher, derive(PURPOSE.key, cipher.keyBytes), derive(PURPOSE.iv, 8), ciphertext, unlock);
}

/** Opens a PEM block with a `DEK-Info` header. Its key comes from OpenSSL's EVP_BytesToKey, with MD5 and one round. */
export function decryptTraditional(
  header: { cipher: string; iv: string },
  ciphertext: Uint8Array,
  unlock: Unlock,
): Promise<AsnType> {
  const cipher = supported(CIPHERS.find(({ name }) => name === header.cipher));
  const iv = hex.decode(header.iv) as Bytes;
  const seed = concatBytes(new TextEncoder().encode(unlock.password), iv.subarray(0, 8));
  const first = md5(seed);
  const key = concatBytes(first, md5(concatBytes(first, seed))).slice(0, cipher.keyBytes);
  return open(cipher, key, iv, ciphertext as Bytes, unlock);
}

/** RFC 7292, appendix B.2. WebCrypto lacks it, and pkijs keeps its own private. */
export function pkcs12Derive(
  hash: CHash,
  { password = "", budget }: Unlock,
  salt: Uint8Array,
  iterations: number,
  purpose: number,
  length: number,
): Bytes {
  if (salt.length > MAX_SALT_BYTES) throw new TypeError("salt too long");
  const { blockLen, outputLen } = hash;
  budget.spendIterations(iterations * Math.ceil(length / outputLen));
  const toWholeBlocks = (bytes: Uint8Array): Uint8Array =>
    Uint8Array.from({ length: Math.ceil(bytes.length / blockLen) * blockLen }, (_, i) => bytes[i % bytes.length] ?? 0);
  const utf16 = `${password}\0`.split("").flatMap((unit) => [unit.charCodeAt(0) >> 8, unit.charCodeAt(0) & 0xff]);
  const input = concatBytes(toWholeBlocks(salt), toWholeBlocks(Uint8Array.from(utf16)));
  let output = new Uint8Array();
  while (output.length < length) {
    let digest: Uint8Array = concatBytes(new Uint8Array(blockLen).fill(purpose), input);
    for (let round = 0; round < iterations; round++) digest = hash(digest);
    output = concatBytes(output, digest);
    // Each block of the input, read as a big-endian number, gains the repeated digest plus one.
    for (let i = input.length - 1, sum = 0; i >= 0; i--) {
      const carry = i % blockLen === blockLen - 1 ? 1 : sum >> 8;
      sum = (input[i] ?? 0) + (digest[(i % blockLen) % outputLen] ?? 0) + carry;
      input[i] = sum;
    }
  }
  return output.slice(0, length);
}

export function passwordError({ password }: Unlock): KeyFileError {
  return password === undefined
    ? new KeyFileError("password_needed", "it is encrypted, and needs a password")
    : new KeyFileError("wrong_password", "the password is wrong");
}

async function decryptPbes2(parameters: AsnType, ciphertext: Bytes, unlock: Unlock): Promise<AsnType> {
  const { keyDerivationFunc, encryptionScheme } = new PBES2Params({ schema: parameters });
  const cipher = supported(CIPHERS.find(({ oid }) => oid === encryptionScheme.algorithmId));
  const derivation = supported(keyDerivationFunc.algorithmId === PBKDF2 ? keyDerivationFunc : undefined);
  const { salt, iterationCount: iterations, prf } = new PBKDF2Params({ schema: derivation.algorithmParams });
  const hash = supported(PBKDF2_HASHES[prf?.algorithmId ?? HMAC_SHA1]);
  unlock.budget.spendIterations(iterations);
  const password = new TextEncoder().encode(unlock.password);
  const material = await crypto.subtle.importKey("raw", password, "PBKDF2", false, ["deriveBits"]);
  const pbkdf2 = { name: "PBKDF2", hash, salt: octetsOf(salt), iterations };
  const key = new Uint8Array(await crypto.subtle.deriveBits(pbkdf2, material, 8 * cipher.keyBytes));
  return open(cipher, key, octetsOf(encryptionScheme.algorithmParams), ciphertext, unlock);
}

/** CBC has no tag. A wrong password shows as bad padding or, one time in 256, as bytes that are not a sequence. */
async function open(cipher: Cipher, key: Bytes, iv: Bytes, ciphertext: Bytes, unlock: Unlock): Promise<AsnType> {
  const plaintext = await cipher.decrypt(key, iv, ciphertext);
  const node = plaintext && tryDecode(plaintext);
  if (!node || node.blockLength !== plaintext.length || !shapeOf(node)) throw passwordError(unlock);
  return node;
}

function supported<T>(found: T | undefined): T {
  if (found) return found;
  throw new KeyFileError(
    "bad_private_key",
    "its kind of encryption is not supported; convert it with `openssl pkey -aes256` or `openssl pkcs12`",
  );
}
