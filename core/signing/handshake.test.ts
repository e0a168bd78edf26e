import { generateKeyPairSync, hash } from "node:crypto";
import { expect, test } from "vitest";
import { isServerHandshake } from "./handshake.ts";

const bytesOf = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const filler = (length: number) => Buffer.alloc(length, 0x41);
const allows = (bytes: Uint8Array, scheme = "ecdsa_secp256r1_sha256") =>
  isServerHandshake({ scheme, form: "message", bytes });

const certificateVerify = (side: string, hashLength: number) =>
  bytesOf(" ".repeat(64), `TLS 1.3, ${side} CertificateVerify\0`, filler(hashLength));
const keyExchange = (group: number, length: number, randoms = filler(64)) =>
  bytesOf(randoms, [3, 0, group, length], filler(length));

test("TLS 1.3: a server's CertificateVerify, in a scheme that TLS 1.3 has", () => {
  expect(allows(certificateVerify("server", 32))).toBe(true);
  expect(allows(certificateVerify("server", 48), "rsa_pss_rsae_sha384")).toBe(true);
  expect(allows(certificateVerify("server", 33))).toBe(false);
  expect(allows(certificateVerify("client", 32))).toBe(false);
  expect(allows(certificateVerify("server", 32), "rsa_pkcs1_sha256")).toBe(false);
  expect(isServerHandshake({ scheme: "ecdsa_sha256", form: "digest", bytes: certificateVerify("server", 32) })).toBe(
    false,
  );
});

test("TLS 1.2: a ServerKeyExchange whose point has its group's length", () => {
  expect([keyExchange(29, 32), keyExchange(23, 65), keyExchange(24, 97)].map((each) => allows(each))).not.toContain(
    false,
  );
  const wrong = [keyExchange(29, 65), keyExchange(99, 32), bytesOf(keyExchange(29, 32), [0]), filler(64), filler(0)];
  expect(wrong.map((each) => allows(each))).not.toContain(true);
});

test("random handshakes are not mistaken for anything else", () => {
  for (let seed = 0; seed < 20_000; seed++) {
    const randoms = hash("sha512", String(seed), "buffer");
    // The first byte is the worst case, or almost none would get as far as the check.
    randoms[0] = 0x30;
    if (!allows(keyExchange(29, 32, randoms))) expect(randoms[1]).toBe(98);
  }
});

test("a JWT is refused", () => {
  expect(allows(bytesOf(`${filler(30).toString("base64url")}.${filler(44).toString("base64url")}`))).toBe(false);
});

test.each([
  ["DER", [0x30, 0x81, 198], []],
  ["a longer length", [0x30, 0x83, 0, 0, 196], []],
  ["an indefinite length", [0x30, 0x80], [0, 0]],
])("a certificate request padded to the form of a ServerKeyExchange is refused: %s", (_, header, trailer) => {
  const spki = generateKeyPairSync("ec", { namedCurve: "P-256" }).publicKey.export({ type: "spki", format: "der" });
  const element = (tag: number, ...parts) => bytesOf([tag, bytesOf(...parts).length], ...parts);
  // The group and the point's length hide in the subject's common name.
  const name = Buffer.alloc(201 - header.length - trailer.length - 3 - 13 - spki.length - 2, 0x41);
  name.set([3, 0, 25, 133], 64 - header.length - 3 - 13);
  const subject = element(0x30, element(0x31, element(0x30, [6, 3, 0x55, 4, 3], element(0x0c, name))));
  const request = bytesOf(header, [2, 1, 0], subject, spki, [0xa0, 0], trailer);

  expect(allows(request)).toBe(false);
  expect(allows(bytesOf([0x41], request.subarray(1)))).toBe(true);
});
