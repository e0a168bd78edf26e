import { generateKeyPairSync, hash, randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { TlsKey } from "./key.ts";
import { SCHEMES, schemesFor } from "./schemes.ts";
import { verifySignature } from "./verify.ts";

const publicKeyEncoding = { type: "spki", format: "der" } as const;
const privateKeyEncoding = { type: "pkcs8", format: "der" } as const;

function keyOf(type, options) {
  const { publicKey, privateKey } = generateKeyPairSync(type, { ...options, publicKeyEncoding, privateKeyEncoding });
  return { spki: publicKey, key: new TlsKey(privateKey, publicKey) };
}

async function expectDigestsVerify({ key, spki }, rounds: number) {
  for (const scheme of schemesFor(key.type)) {
    for (let round = 0; round < rounds; round++) {
      const message = randomBytes(20);
      const signature = key.sign({ scheme, form: "digest", bytes: hash(SCHEMES[scheme].hash, message, "buffer") });
      expect(await verifySignature(spki, scheme, message, signature), scheme).toBe(true);
    }
  }
}

// PSS encodes one bit less than the modulus, so a modulus that ends a bit into a byte is a case of its own.
test.each([2048, 2049, 2050, 2055])("RSA of %i bits signs digests that OpenSSL verifies", (modulusLength) =>
  expectDigestsVerify(keyOf("rsa", { modulusLength }), 8),
);

// Enough for nonces, r and s with leading zeros: one in 256, or for P-521 one in two.
test.each([
  ["P-256", 400],
  ["P-384", 20],
  ["P-521", 20],
])("%s signs digests that OpenSSL verifies", (namedCurve, rounds) =>
  expectDigestsVerify(keyOf("ec", { namedCurve }), rounds),
);

test("a scheme, form or digest that does not suit the key is refused", async () => {
  const { key, spki } = keyOf("ed25519", {});
  const bytes = new Uint8Array(32);
  expect(() => key.sign({ scheme: "ed25519", form: "digest", bytes })).toThrow(/whole messages/);
  expect(() => key.sign({ scheme: "ecdsa_sha256", form: "message", bytes })).toThrow(/does not suit/);
  const signature = key.sign({ scheme: "ed25519", form: "message", bytes });
  expect(await verifySignature(spki, "ed25519", bytes, signature)).toBe(true);
  expect(await verifySignature(spki, "ecdsa_sha256", bytes, signature)).toBe(false);
});
