import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { SCHEMES, schemesFor } from "../../core/signing/schemes.ts";
import { geokey, geokeyJson } from "../cli/run.ts";
import { askToSign, EU_BUT_FRANCE } from "../edge/client.ts";
import { startFleet } from "../support/fleet.ts";
import { KEY_TYPES, TestCa } from "../support/openssl.ts";
import { eventually } from "../support/waiting.ts";

const HOLDERS = ["FRA", "AMS", "WAW"];
const ca = new TestCa();
const fleet = await startFleet();
const { env } = fleet;
afterAll(async () => {
  ca.remove();
  await fleet.stop();
});

test.each(KEY_TYPES)("a %s key signs in each of its schemes from every colo, and OpenSSL verifies", async (keyType) => {
  const issued = ca.issue([`${keyType}.example`], { keyType });
  const uploaded = await geokeyJson(["cert", "upload", issued.chainFile, issued.keyFile, "--policy", EU_BUT_FRANCE], {
    env,
  });
  expect(uploaded).toMatchObject({ key_id: issued.keyId, key_type: keyType, arrived_sealed: true });

  await eventually(async () =>
    expect((await fleet.admin.getKey({ zone: fleet.zoneId, key_id: issued.keyId })).status).toBe("active"),
  );

  for (const [colo, url] of Object.entries(fleet.urls)) {
    for (const scheme of schemesFor(keyType)) {
      const message = randomBytes(100);
      const { hash } = SCHEMES[scheme];
      const inputs = [
        { message: message.toString("base64") },
        ...(hash ? [{ message: undefined, digest: createHash(hash).update(message).digest("base64") }] : []),
      ];
      for (const input of inputs) {
        const { body } = await askToSign(url, fleet, { key_id: issued.keyId, scheme, ...input });
        const label = `${colo} ${scheme} ${JSON.stringify(body)}`;
        expect(HOLDERS.includes(colo) ? [colo] : HOLDERS, label).toContain(body.signed_by);
        expect(ca.verify(issued.certificate, scheme, message, Buffer.from(body.signature, "base64")), label).toBe(true);
      }
    }
  }
});

test("`geokey sign` signs standard input, and a digest with only a sign token", async () => {
  const issued = ca.issue(["sign.example"]);
  await geokeyJson(["cert", "upload", issued.chainFile, issued.keyFile, "--policy", EU_BUT_FRANCE], { env });
  const scheme = "ecdsa_secp256r1_sha256";
  const message = randomBytes(1000);
  const out = ca.write("");
  const piped = await geokey(["sign", "--cert", "sign.example", "--colo", "NRT", "--out", out], {
    env,
    input: message,
  });
  expect(piped.stderr).toMatch(/Signed by (FRA|AMS|WAW)/);
  expect(ca.verify(issued.certificate, scheme, message, readFileSync(out))).toBe(true);

  const direct = ["sign", "--colo", fleet.colo("CDG").url, "--key-id", issued.keyId, "--scheme", scheme, "--digest"];
  const signer = { env: { GEOKEY_SIGN_TOKEN: fleet.signToken, GEOKEY_ZONE: fleet.zoneId } };
  const { signature } = await geokeyJson([...direct, createHash("sha256").update(message).digest("hex")], signer);
  expect(ca.verify(issued.certificate, scheme, message, Buffer.from(signature, "base64"))).toBe(true);

  const short = await geokey([...direct, "abcd"], signer);
  expect([short.status, short.stderr]).toEqual([2, expect.stringContaining("digest")]);
});
