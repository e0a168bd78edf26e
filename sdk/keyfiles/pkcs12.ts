import { hmac } from "@noble/hashes/hmac.js";
import { sha1 } from "@noble/hashes/legacy.js";
import { sha224, sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import type { CHash } from "@noble/hashes/utils.js";
import { hex } from "@scure/base";
import type { AsnType } from "asn1js";
import { ContentInfo, EncryptedData, id_CertBag_X509Certificate, type MacData, PFX } from "pkijs";
import { childrenOf, decode, octetsOf, oidOf } from "./asn1.ts";
import { decrypt, PURPOSE, passwordError, pkcs12Derive, type Unlock } from "./passwords.ts";

const KEY_BAG = "1.2.840.113549.1.12.10.1.1";
const SHROUDED_KEY_BAG = "1.2.840.113549.1.12.10.1.2";
const CERTIFICATE_BAG = "1.2.840.113549.1.12.10.1.3";

const MAC_HASHES: Record<string, CHash> = {
  "1.3.14.3.2.26": sha1,
  "2.16.840.1.101.3.4.2.1": sha256,
  "2.16.840.1.101.3.4.2.2": sha384,
  "2.16.840.1.101.3.4.2.3": sha512,
  "2.16.840.1.101.3.4.2.4": sha224,
};

/** The certificates and keys in a PKCS#12 file. A key may still be an EncryptedPrivateKeyInfo. */
export async function openPkcs12(node: AsnType, unlock: Unlock): Promise<AsnType[]> {
  const { authSafe, macData } = new PFX({ schema: node });
  const body = octetsOf(authSafe.content);
  if (macData) checkMac(macData, body, unlock);
  const members: AsnType[] = [];
  for (const safe of childrenOf(decode(body))) {
    unlock.budget.spendObject();
    members.push(...childrenOf(await openSafe(new ContentInfo({ schema: safe }), unlock)).flatMap(contentOfBag));
  }
  return members;
}

/** A MAC of another kind, such as PBMAC1, goes unchecked: decryption still tests the password, and pairing the key. */
function checkMac({ mac, macSalt, iterations = 1 }: MacData, body: Uint8Array, unlock: Unlock): void {
  const hash = MAC_HASHES[mac.digestAlgorithm.algorithmId];
  if (!hash) return;
  const key = pkcs12Derive(hash, unlock, octetsOf(macSalt), iterations, PURPOSE.mac, hash.outputLen);
  if (hex.encode(hmac(hash, key, body)) !== hex.encode(octetsOf(mac.digest))) throw passwordError(unlock);
}

async function openSafe({ contentType, content }: ContentInfo, unlock: Unlock): Promise<AsnType> {
  if (contentType === ContentInfo.DATA) return decode(octetsOf(content));
  const { encryptedContentInfo: info } = new EncryptedData({ schema: content });
  return decrypt(info.contentEncryptionAlgorithm, new Uint8Array(info.getEncryptedContent()), unlock);
}

/** pkijs's own bags would encode each certificate afresh, and a certificate must keep the bytes that were signed. */
function contentOfBag(bag: AsnType): AsnType[] {
  const [type, wrapped] = childrenOf(bag);
  const values = childrenOf(wrapped);
  if (oidOf(type) === KEY_BAG || oidOf(type) === SHROUDED_KEY_BAG) return values;
  if (oidOf(type) !== CERTIFICATE_BAG) return [];
  const [format, certificate] = childrenOf(values[0]);
  return oidOf(format) === id_CertBag_X509Certificate ? [decode(octetsOf(childrenOf(certificate)[0]))] : [];
}
