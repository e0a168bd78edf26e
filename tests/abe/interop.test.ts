import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { AttributeKey, couldDecrypt, MasterKey, PublicKey, policyOf, setup } from "../../sdk/abe.ts";
import { type Case, randomCases } from "./cases.ts";
import { base64, Circl, CirclRefusal, hasGo } from "./circl.ts";
import vectors from "./vectors/circl.json" with { type: "json" };

// In CI, a missing Go fails the build of CIRCL below.
const live = process.env.CI === "true" || hasGo();
if (!live) process.stderr.write("Go is not installed: checking ABE against recorded CIRCL vectors only.\n");

function expectOurVerdict({ attributes, message, satisfied }: Case, keyBytes: Uint8Array, ciphertext: Uint8Array) {
  const key = AttributeKey.fromBytes(keyBytes);
  expect(base64(key.toBytes())).toBe(base64(keyBytes));
  expect(couldDecrypt(attributes, ciphertext)).toBe(satisfied);
  if (satisfied) expect(Buffer.from(key.decrypt(ciphertext)).toString()).toBe(message);
  else expect(() => key.decrypt(ciphertext)).toThrow(expect.objectContaining({ name: "NotSatisfied" }));
}

describe("recorded CIRCL vectors", () => {
  const publicKey = PublicKey.fromBytes(Buffer.from(vectors.publicKey, "base64"));
  const masterKey = MasterKey.fromBytes(Buffer.from(vectors.masterKey, "base64"));

  test("its system keys encode back to the same bytes", () => {
    expect(base64(publicKey.toBytes())).toBe(vectors.publicKey);
    expect(base64(masterKey.toBytes())).toBe(vectors.masterKey);
  });

  test.each(vectors.cases)("$policy", (recorded) => {
    const theirs = Buffer.from(recorded.ciphertext, "base64");
    const ours = publicKey.encrypt(policyOf(theirs), Buffer.from(recorded.message));
    for (const key of [Buffer.from(recorded.key, "base64"), masterKey.keygen(recorded.attributes).toBytes()]) {
      for (const ciphertext of [theirs, ours]) expectOurVerdict(recorded, key, ciphertext);
    }
  });
});

describe.runIf(live)("CIRCL 1.6.5", () => {
  let circl: Circl;
  beforeAll(() => {
    circl = new Circl();
  });
  afterAll(() => circl?.stop());

  async function ourSetup() {
    const { publicKey, masterKey } = setup();
    return { publicKey: publicKey.toBytes(), masterKey: masterKey.toBytes() };
  }

  /** Each side issues a key and encrypts, and each side tries every key on every ciphertext. */
  async function crossCheck(system: { publicKey: Uint8Array; masterKey: Uint8Array }, cases: Case[]) {
    const publicKey = PublicKey.fromBytes(system.publicKey);
    const masterKey = MasterKey.fromBytes(system.masterKey);
    for (const drawn of cases) {
      const { policy, attributes, satisfied } = drawn;
      const message = Buffer.from(drawn.message);
      const keys = [masterKey.keygen(attributes).toBytes(), (await circl.keygen(system.masterKey, attributes)).data];
      const theirs = await circl.encrypt(system.publicKey, policy, message);
      for (const ciphertext of [publicKey.encrypt(policy, message), theirs.data]) {
        for (const key of keys) {
          expectOurVerdict(drawn, key, ciphertext);
          if (satisfied) expect((await circl.decrypt(key, ciphertext)).data, policy).toEqual(message);
          else await expect(circl.decrypt(key, ciphertext), policy).rejects.toThrow(CirclRefusal);
        }
      }
    }
  }

  test("agrees on random policies under our master key", async () => {
    await crossCheck(await ourSetup(), await randomCases(1, { satisfied: 14, unsatisfied: 6 }));
  });

  test("agrees on random policies under its master key", async () => {
    await crossCheck(await circl.setup(), await randomCases(2, { satisfied: 14, unsatisfied: 6 }));
  });

  test("agrees on the longest policy, an empty message and a long one", async () => {
    const policy = Array.from({ length: 128 }, (_, i) => `k${i % 64}: v${i}`).join(" or ");
    await crossCheck(await ourSetup(), [
      { policy, attributes: { k63: "v127" }, message: "", satisfied: true },
      { policy: "not a: b", attributes: { a: "c" }, message: "long ".repeat(20_000), satisfied: true },
    ]);
  });
});
