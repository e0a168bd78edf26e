import { createPublicKey } from "node:crypto";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { describePublicKey, KEY_FILE_LIMITS, KeyFileError, toPem } from "../../sdk/keyfiles/index.ts";
import { KEY_TYPES, openssl, TestCa } from "../support/openssl.ts";
import { convertKey, derOf, type Files, PASSOUT, PASSWORD, pkcs12, read, refusal } from "./samples.ts";

const ca = new TestCa();
afterAll(() => ca.remove());

const site = ca.issue(["example.com"]);
const { key, chain } = site;
const rsaSite = ca.issue(["example.com"], { keyType: "rsa" });

function pairWith(algorithm: string, ...options: string[]) {
  const keyFile = ca.write(openssl(["genpkey", "-algorithm", algorithm, ...options.flatMap((o) => ["-pkeyopt", o])]));
  const issued = ca.issue(["example.com"], { keyFile });
  return { chain: issued.chain, key: issued.key };
}

function lastByteFlipped(der: Buffer) {
  return der.map((byte, index) => (index === der.length - 1 ? byte ^ 1 : byte));
}

const cases: [string, () => Files, RegExp][] = [
  ["the CA's key", () => ({ chain, key: ca.intermediate.key }), /^key_mismatch: key: the private key is a CA's/],
  ["a key of another type", () => ({ chain, key: rsaSite.key }), /^key_mismatch: key: .*"example.com" in chain$/],
  ["two keys", () => ({ chain, key, more: rsaSite.key }), /^bad_private_key: key, more: more than one private key/],
  ["a key alone", () => ({ key }), /^bad_certificate: key: a private key but no certificate/],
  ["nothing", () => ({}), /^bad_certificate: no files/],
  ["an empty file", () => ({ chain, key: "" }), /^bad_private_key: key: no certificate or private key in it/],
  ["prose", () => ({ notes: "see attached", key }), /^bad_certificate: notes: no certificate or private key in it/],
  ["issuers alone", () => ({ cas: ca.intermediate.certificate + ca.root.certificate, key }), /^no_leaf: cas: /],
  ["two sites and no key", () => ({ a: chain, b: ca.issue(["b.example"]).chain }), /^bad_certificate: .*two server/],
  [
    "an expired certificate",
    () => ({ key, old: ca.issue(["example.com"], { keyFile: site.keyFile, days: -1 }).chain }),
    /^bad_certificate: old: the certificate for "example.com" expired on 20/,
  ],
  [
    "an expired intermediate",
    () => ({ old: ca.issue(["example.com"], { issuer: ca.authority("Old", { issuer: ca.root, days: -1 }) }).chain }),
    /^bad_certificate: old: the intermediate certificate for "Old" expired/,
  ],
  [
    "a certificate request",
    () => ({ key, csr: openssl(["req", "-new", "-key", site.keyFile, "-subj", "/CN=example.com"]) }),
    /^bad_certificate: csr: this is a certificate request/,
  ],
  ["a public key", () => ({ chain, pub: convertKey(site, "pkey", "-pubout") }), /^bad_private_key: pub: .*public key/],
  [
    "a PKCS#1 public key",
    () => ({ chain, pub: convertKey(rsaSite, "rsa", "-RSAPublicKey_out") }),
    /^bad_private_key: pub: .*public key/,
  ],
  [
    "an SSH private key",
    () => ({ chain, id: toPem("OPENSSH PRIVATE KEY", Buffer.from("openssh-key-v1\0")) }),
    /^bad_private_key: id: this is an SSH key/,
  ],
  ["an SSH public key", () => ({ chain, id: "ssh-ed25519 AAAAC3Nz me@host\n" }), /^bad_private_key: id: .*SSH key/],
  ["a PuTTY key", () => ({ chain, id: "PuTTY-User-Key-File-3: ssh-rsa\n" }), /^bad_private_key: id: .*SSH key/],
  ["a Java key store", () => ({ jks: Buffer.from("feedfeed00000002", "hex") }), /jks: this is a Java key store/],
  ["RSA-1024", () => pairWith("RSA", "rsa_keygen_bits:1024"), /^bad_private_key: key: .*1024 bits, which is too weak/],
  ["RSA-1024 with no key", () => ({ chain: pairWith("RSA", "rsa_keygen_bits:1024").chain }), /chain: .*too weak/],
  ["RSA-2052", () => pairWith("RSA", "rsa_keygen_bits:2052"), /key: .*not a multiple of 8/],
  ["an odd exponent", () => pairWith("RSA", "rsa_keygen_pubexp:65539"), /key: .*public exponent/],
  ["three primes", () => pairWith("RSA", "rsa_keygen_primes:3"), /key: .*more than two primes/],
  ["RSA-PSS", () => pairWith("RSA-PSS"), /key: the key is RSA-PSS; use RSA of 2048/],
  ["secp256k1", () => pairWith("EC", "ec_paramgen_curve:secp256k1"), /key: the key is secp256k1/],
  ["Ed448", () => pairWith("ED448"), /key: the key is Ed448/],
  ["explicit parameters", () => pairWith("EC", "ec_paramgen_curve:P-256", "ec_param_enc:explicit"), /name its curve/],
  [
    "an RSA key with a wrong CRT value",
    () => ({ chain: rsaSite.chain, key: lastByteFlipped(derOf(rsaSite.key)) }),
    /^bad_private_key: key: the RSA key is damaged/,
  ],
  ["a key cut short", () => ({ chain, key: key.slice(0, 150) }), /^bad_private_key: key: a key block has no END line/],
  ["a chain cut short", () => ({ key, chain: chain.slice(0, -200) }), /^bad_certificate: chain: .* no END line/],
  ["a chain with no start", () => ({ key, chain: chain.slice(40) }), /^bad_certificate: chain: .* no BEGIN line/],
  ["a lost line", () => ({ chain, key: key.replace(/\n.*\n/, "\n") }), /^bad_private_key: key: a key block is damaged/],
  ["a stray character", () => ({ chain, key: key.replace("\n", "\n!") }), /^bad_private_key: key: .*not valid base64/],
  [
    "a name that is not a host",
    () => ({ chain: ca.certify("/CN=x", ["subjectAltName=DNS:a.example,DNS:<b>.example"]).chain }),
    /^bad_certificate: chain: the certificate names "<b>.example"/,
  ],
  ["a wildcard in the middle", () => ({ chain: ca.issue(["a.*.example"]).chain }), /not a DNS name/],
  [
    "scrypt",
    () => ({ chain, key: convertKey(site, "pkcs8", "-topk8", "-scrypt", ...PASSOUT) }),
    /key: .*not supported/,
  ],
  ["too many bytes", () => ({ chain, big: " ".repeat(KEY_FILE_LIMITS.bytes) }), /big: .*at most 1048576 bytes/],
  ["too many blocks", () => ({ many: key.repeat(KEY_FILE_LIMITS.objects + 1) }), /many: more than 512/],
  ["deep nesting", () => ({ deep: Buffer.from("3080".repeat(100_000), "hex") }), /deep: no certificate/],
];

test.each(cases)("refuses %s", async (_name, files, expected) => {
  expect(await refusal(files(), { password: PASSWORD })).toMatch(expected);
});

test.each(KEY_TYPES)("refuses another %s key", async (keyType) => {
  const [one, other] = [ca.issue(["example.com"], { keyType }), ca.issue(["example.com"], { keyType })];
  expect(await refusal({ chain: one.chain, key: other.key })).toMatch(/^key_mismatch: key: /);
});

test("refuses a key whose public half is the certificate's but whose secret is not", async () => {
  const point = derOf(key).subarray(-65);
  const forged = Buffer.concat([derOf(ca.issue(["example.com"]).key).subarray(0, -65), point]);
  expect(await refusal({ chain, forged })).toMatch(/^key_mismatch: forged: /);
});

test("refuses a certificate that is not valid yet", async () => {
  expect(await refusal({ chain, key }, { now: new Date(Date.now() - 3_600_000) })).toMatch(/chain: .*not valid until/);
});

test("refuses a chain that is too long", async () => {
  let issuer = ca.root;
  for (let depth = 0; depth < KEY_FILE_LIMITS.chainLength; depth++) issuer = ca.authority(`CA ${depth}`, { issuer });
  expect(await refusal({ long: ca.issue(["example.com"], { issuer }).chain })).toMatch(/long: .*more than 10/);
});

test("refuses an excessive iteration count before doing the work", async () => {
  const locked = convertKey(site, "pkcs8", "-topk8", "-iter", `${0x010203}`, "-outform", "DER", ...PASSOUT);
  locked[locked.indexOf(Buffer.from("0203010203", "hex")) + 2] = 0x7f;
  expect(await refusal({ chain, locked }, { password: PASSWORD })).toMatch(/locked: .*3000000 iterations/);
});

test("accepts RSA up to 4096 bits and no further", () => {
  const spkiOf = (bytes: number) => {
    const jwk = { kty: "RSA", e: "AQAB", n: Buffer.alloc(bytes, 0xff).toString("base64url") };
    return createPublicKey({ key: jwk, format: "jwk" }).export({ type: "spki", format: "der" });
  };
  expect(describePublicKey(spkiOf(512))).toMatchObject({ keyType: "rsa", bits: 4096 });
  expect(() => describePublicKey(spkiOf(513))).toThrow(/4104 bits, which is too large/);
  expect(() => describePublicKey(Buffer.concat([spkiOf(512), Buffer.of(0)]))).toThrow(/damaged/);
});

test("a changed byte gives a clear error or the same key, never another key", async () => {
  const files = [derOf(key), derOf(site.certificate), pkcs12(ca, site, "-iter", "1", "-nomac", "-passout", "pass:")];
  const clean = await read({ key, chain });
  await fc.assert(
    fc.asyncProperty(fc.nat(files.length - 1), fc.nat(), fc.integer({ min: 1, max: 255 }), async (which, at, flip) => {
      const changed = Buffer.from(files[which]);
      changed[at % changed.length] ^= flip;
      const result = await read({ changed, ...[{ chain }, { key }, {}][which] }).catch((error) => error);
      if (result instanceof Error) expect(result).toBeInstanceOf(KeyFileError);
      else if (result.key) expect(result.key).toEqual(clean.key);
    }),
    { seed: 7, numRuns: 600 },
  );
});
