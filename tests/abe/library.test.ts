// `geokey/abe` as a caller meets it, careless callers included.
import { runInNewContext } from "node:vm";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { AttributeKey, couldDecrypt, MasterKey, PublicKey, policyOf, setup } from "../../sdk/abe.ts";

const { publicKey, masterKey } = setup();
const message = Uint8Array.of(1, 2, 3);
const POLICY = "region: EU and not country: FR";
const key = masterKey.keygen({ region: "EU", country: "DE" });
const ciphertext = publicKey.encrypt(POLICY, message);

const named = (name: string, text = "") => expect.objectContaining({ name, message: expect.stringContaining(text) });

test("only a key that satisfies the policy opens the message", () => {
  expect(key.decrypt(ciphertext)).toEqual(message);
  expect(policyOf(ciphertext)).toBe(POLICY);
  for (const attributes of [{ region: "EU", country: "FR" }, { region: "EU" }, { region: "eu", country: "DE" }, {}]) {
    expect(couldDecrypt(attributes, ciphertext)).toBe(false);
    expect(() => masterKey.keygen(attributes).decrypt(ciphertext)).toThrow(named("NotSatisfied"));
  }
});

test("a key from another master key opens nothing", () => {
  const stranger = setup().masterKey.keygen({ region: "EU", country: "DE" });
  expect(() => stranger.decrypt(ciphertext)).toThrow(named("Malformed", "another master key"));
});

test("keys and ciphertexts are never the same twice, however often an attribute recurs", () => {
  const keys = Array.from({ length: 5 }, () => masterKey.keygen({ region: "EU", country: "IT" }));
  expect(new Set(keys.map((issued) => issued.toBytes().join())).size).toBe(5);
  for (const issued of keys) expect(issued.decrypt(ciphertext)).toEqual(message);
  expect(publicKey.encrypt(POLICY, message)).not.toEqual(ciphertext);
});

test("every token of a policy counts, or the policy is refused", () => {
  const shouted = publicKey.encrypt("(region: EU) AND (not country: FR)", message);
  expect(policyOf(shouted)).toBe(POLICY);
  expect(() => masterKey.keygen({ region: "EU", country: "FR" }).decrypt(shouted)).toThrow(named("NotSatisfied"));
  for (const rest of ["(not country: FR)", "&& not country: FR", "but not country: FR", ")", "and", "FR"]) {
    expect(() => publicKey.encrypt(`(region: EU) ${rest}`, message)).toThrow(named("PolicyError"));
  }
});

test("oversized input is refused", () => {
  const labels = (count: number, pad = "") =>
    Object.fromEntries(Array.from({ length: count }, (_, i) => [pad + i, "v"]));
  const huge = new Uint8Array(258 * 2 ** 20);
  const tooLarge = [
    () => publicKey.encrypt(POLICY, huge.subarray(0, 256 * 2 ** 20 + 1)),
    () => key.decrypt(huge),
    () => publicKey.encrypt("a".repeat(70_000), message),
    () => masterKey.keygen(labels(1025)),
    () => masterKey.keygen(labels(10, "a".repeat(7000))),
    () => masterKey.keygen({ label: "a".repeat(70_000) }),
  ];
  for (const call of tooLarge) expect(call).toThrow(named("TooLarge"));
  for (const policy of [Array(129).fill("a: b").join(" or "), `${"(".repeat(4000)}a: b${")".repeat(4000)}`, ""]) {
    expect(() => publicKey.encrypt(policy, message)).toThrow(named("PolicyError"));
  }
});

describe("arguments of the wrong type", () => {
  const wrong = [undefined, null, 7, 7n, true, Symbol(), [1], new ArrayBuffer(8), new Uint16Array(8), new Map()];
  const takingBytes = [
    (value) => PublicKey.fromBytes(value),
    (value) => MasterKey.fromBytes(value),
    (value) => AttributeKey.fromBytes(value),
    (value) => publicKey.encrypt(POLICY, value),
    (value) => key.decrypt(value),
    (value) => policyOf(value),
    (value) => couldDecrypt({}, value),
  ];

  test("are named, and never read as something else", () => {
    for (const value of [...wrong, "text", { length: 3 }]) {
      for (const call of takingBytes) expect(() => call(value)).toThrow(named("Malformed", "Uint8Array"));
    }
    for (const value of wrong) {
      expect(() => publicKey.encrypt(value, message)).toThrow(named("Malformed", "string"));
      expect(() => masterKey.keygen(value)).toThrow(named("Malformed", "object"));
      expect(() => masterKey.keygen({ country: value })).toThrow(named("Malformed", "string"));
    }
  });

  test("leave the keys usable when they throw", () => {
    const detached = new Uint8Array(8);
    structuredClone(detached, { transfer: [detached.buffer] });
    const throwing = {
      get country(): string {
        throw new RangeError("from the caller");
      },
    };
    const master = MasterKey.fromBytes(masterKey.toBytes());
    expect(() => master.keygen(throwing)).toThrow("from the caller");
    expect(() => publicKey.encrypt(POLICY, detached)).toThrow(TypeError);
    // This throws if an earlier call still has the key borrowed.
    master.free();
    expect(key.decrypt(runInNewContext("Uint8Array").from(ciphertext))).toEqual(message);
  });
});

test("damaged bytes give an error, or a key that encodes back to them", async () => {
  const readers: [Uint8Array, (bytes: Uint8Array) => Uint8Array][] = [
    [publicKey.toBytes(), (bytes) => PublicKey.fromBytes(bytes).toBytes()],
    [masterKey.toBytes(), (bytes) => MasterKey.fromBytes(bytes).toBytes()],
    [key.toBytes(), (bytes) => AttributeKey.fromBytes(bytes).toBytes()],
    [ciphertext, (bytes) => key.decrypt(bytes)],
  ];
  const damage = fc.tuple(fc.constantFrom(...readers), fc.nat(), fc.integer({ min: 1, max: 255 }), fc.boolean());
  for (const [[original, read], place, change, cut] of await fc.sample(damage, { seed: 1, numRuns: 400 })) {
    const at = place % original.length;
    const bytes = cut ? original.slice(0, at) : original.with(at, original[at] ^ change);
    let result: unknown;
    try {
      result = read(bytes);
    } catch (error) {
      expect(["Malformed", "NotSatisfied", "TooLarge"]).toContain(error.name);
      continue;
    }
    expect(result).toEqual(bytes);
  }
});
