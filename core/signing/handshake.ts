// What a token of the `handshake` scope may have signed.
import type { Signable } from "./key.ts";
import { SCHEMES } from "./schemes.ts";

export function isServerHandshake({ scheme, form, bytes }: Signable): boolean {
  if (form !== "message") return false;
  if (isCertificateVerify(bytes)) return SCHEMES[scheme].algorithm !== "pkcs1";
  return isServerKeyExchange(bytes) && !looksLikeSignedAsn1(bytes);
}

const TLS13_PREFIX = new TextEncoder().encode(`${" ".repeat(64)}TLS 1.3, server CertificateVerify\0`);

/** RFC 8446, 4.4.3: a fixed prefix and the transcript's hash. */
function isCertificateVerify(message: Uint8Array): boolean {
  const hashLength = message.length - TLS13_PREFIX.length;
  return (hashLength === 32 || hashLength === 48) && TLS13_PREFIX.every((byte, at) => message[at] === byte);
}

const NAMED_CURVE = 3;
/** By group: secp256r1, secp384r1, secp521r1, x25519 and x448. */
const POINT_LENGTH: Record<number, number> = { 23: 65, 24: 97, 25: 133, 29: 32, 30: 56 };

/** RFC 8422, 5.4: two randoms, a named group and a point. Its zero byte rules out text, such as a JWT. */
function isServerKeyExchange(message: Uint8Array): boolean {
  const [curveType, groupHigh, group = 0, length] = message.subarray(64, 68);
  const pointLength = POINT_LENGTH[group];
  if (curveType !== NAMED_CURVE || groupHigh !== 0 || pointLength === undefined) return false;
  return length === pointLength && message.length === 68 + pointLength;
}

const [INTEGER, OID, SEQUENCE, SET, EXPLICIT_0] = [0x02, 0x06, 0x30, 0x31, 0xa0];

/**
 * The caller chooses all but four bytes of a ServerKeyExchange, which leaves room for a small certificate request.
 * So refuse one that starts as a request, certificate, CRL or CMS attributes would, in any BER length form.
 * A real client random does so less than once in ten million handshakes.
 */
function looksLikeSignedAsn1(message: Uint8Array): boolean {
  const outer = readHeader(message, 0);
  const indefinite = outer.length === undefined && message.at(-1) === 0 && message.at(-2) === 0;
  const spansMessage = indefinite || outer.start + (outer.length ?? Number.NaN) === message.length;
  if ((outer.tag !== SEQUENCE && outer.tag !== SET) || !spansMessage) return false;

  const first = readHeader(message, outer.start);
  if (first.tag === SEQUENCE) return message[first.start] === OID;
  return (first.tag === INTEGER || first.tag === EXPLICIT_0) && (first.length ?? 0) < message.length;
}

function readHeader(bytes: Uint8Array, at: number): { tag: number; start: number; length?: number } {
  const [tag = 0, form = 0] = bytes.subarray(at, at + 2);
  if (form < 0x80) return { tag, start: at + 2, length: form };
  if (form === 0x80) return { tag, start: at + 2 };
  const start = at + 2 + form - 0x80;
  return { tag, start, length: bytes.subarray(at + 2, start).reduce((length, byte) => length * 256 + byte, 0) };
}
