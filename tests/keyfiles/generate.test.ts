import { afterAll, expect, test } from "vitest";
import { certificateRequest, generateKey, selfSignedCertificate } from "../../sdk/keyfiles/index.ts";
import { KEY_TYPES, openssl, TestCa } from "../support/openssl.ts";
import { read } from "./samples.ts";

const ca = new TestCa();
afterAll(() => ca.remove());

const typed = ["Bücher.example", "*.Example.com.", "192.0.2.7", "2001:DB8::0:1"];
const hosts = ["xn--bcher-kva.example", "*.example.com", "192.0.2.7", "2001:db8::1"];

test.each(KEY_TYPES)("OpenSSL certifies a %s request, and verifies a self-signed certificate", async (keyType) => {
  const key = await generateKey(keyType);
  const issued = await read({ key: key.pkcs8, chain: ca.signRequest(await certificateRequest(key, typed)) });
  expect(issued.chain).toMatchObject({ hosts, keyType, keyId: key.keyId });

  const certificate = await selfSignedCertificate(key, typed);
  const file = ca.write(certificate);
  const checks = ["-check_ss_sig", "-purpose", "sslserver", "-verify_hostname", "www.example.com"];
  expect(openssl(["verify", ...checks, "-CAfile", file, file]).toString()).toContain("OK");
  expect((await read({ key: key.pkcs8, certificate })).chain.hosts).toEqual(hosts);
});

test("a request may name only addresses", async () => {
  const request = await certificateRequest(await generateKey("p256"), ["::1"]);
  expect((await read({ chain: ca.signRequest(request) })).chain.hosts).toEqual(["::1"]);
});

test.each(["", "https://example.com", "example.com:443", "a b.example", "*", "a..example", "300.1.1.1", "ü.example/x"])(
  "refuses to request %j",
  async (host) => {
    await expect(certificateRequest(await generateKey("p256"), [host])).rejects.toThrow(/not a DNS name/);
  },
);
