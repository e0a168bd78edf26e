import { createPrivateKey } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { KeyFiles } from "../../sdk/keyfiles/index.ts";
import { KEY_TYPES, openssl, TestCa } from "../support/openssl.ts";
import { convertKey, derOf, type Files, PASSOUT, PASSWORD, pkcs12, read, refusal } from "./samples.ts";

const ca = new TestCa();
afterAll(() => ca.remove());

describe.each(KEY_TYPES)("a %s key", (keyType) => {
  const site = ca.issue(["Shop.Example.com", "*.example.com", "192.0.2.7", "2001:db8:0::1"], { keyType });
  const { key, chain } = site;
  let clean: KeyFiles;
  beforeAll(async () => {
    clean = await read({ key, chain });
  });

  test("is described as OpenSSL describes it", () => {
    expect(clean.chain).toMatchObject({
      pem: chain,
      keyId: site.keyId,
      keyType,
      bits: { rsa: 2048, p256: 256, p384: 384, p521: 521, ed25519: 256 }[keyType],
      hosts: ["shop.example.com", "*.example.com", "192.0.2.7", "2001:db8::1"],
      issuer: "Test CA",
      signature: "ECDSAWithSHA256",
    });
    const expiry = openssl(["x509", "-noout", "-enddate"], site.certificate).toString().split("=")[1];
    expect(clean.chain.notAfter).toEqual(new Date(expiry));
    expect(Buffer.from(clean.key.pkcs8)).toEqual(derOf(key));
  });

  const forms: Record<string, () => Files> = {
    "PKCS#8 in DER": () => ({ key: derOf(key), chain }),
    "OpenSSL's default DER": () => ({ key: convertKey(site, "pkey", "-outform", "DER"), chain }),
    "a text dump beside the block": () => ({ key: convertKey(site, "pkey", "-text"), chain }),
    "encrypted PKCS#8": () => ({ key: convertKey(site, "pkey", "-aes256", ...PASSOUT), chain }),
    "PKCS#12": () => ({ pfx: pkcs12(ca, site, ...PASSOUT) }),
  };
  if (keyType !== "ed25519") {
    forms["PKCS#1 or SEC1"] = () => ({ key: convertKey(site, "pkey", "-traditional"), chain });
    forms["PKCS#1 or SEC1 labelled as PKCS#8"] = () => ({
      key: convertKey(site, "pkey", "-traditional")
        .toString()
        .replace(/(RSA|EC) PRIVATE/g, "PRIVATE"),
      chain,
    });
  }
  if (keyType.startsWith("p")) {
    forms["EC PARAMETERS first"] = () => ({
      key: `${openssl(["ecparam", "-name", "prime256v1"])}${convertKey(site, "ec")}`,
      chain,
    });
    forms["no public half"] = () => ({ key: convertKey(site, "ec", "-no_public"), chain });
    forms["a compressed public half"] = () => ({ key: convertKey(site, "ec", "-conv_form", "compressed"), chain });
  }
  test.each(Object.keys(forms))("reads the same from %s", async (form) => {
    expect(await read(forms[form](), { password: PASSWORD })).toEqual(clean);
  });
});

describe("one pair", () => {
  const site = ca.issue(["example.com"], { keyType: "rsa" });
  const { key, chain, certificate } = site;
  const [intermediate, root] = [ca.intermediate.certificate, ca.root.certificate];
  let clean: KeyFiles;
  beforeAll(async () => {
    clean = await read({ key, chain });
  });
  const p7b = (...args: string[]) =>
    openssl(["crl2pkcs7", "-nocrl", "-certfile", ca.write(root + intermediate + certificate), ...args]);

  const arrangements: Record<string, () => Files> = {
    "one file, backwards, with the root": () => ({ all: root + intermediate + certificate + key }),
    "a file each, with repeats": () => ({ intermediate, key, chain, certificate, again: key + root }),
    "DER files": () => ({ a: derOf(intermediate), b: derOf(certificate), c: derOf(key) }),
    "DER certificates run together": () => ({ a: Buffer.concat([derOf(certificate), derOf(intermediate)]), key }),
    "PKCS#7 in PEM": () => ({ key, p7b: p7b() }),
    "PKCS#7 in DER": () => ({ key, p7b: p7b("-outform", "DER") }),
    "PKCS#7 labelled as a certificate": () => ({ key, p7b: p7b().toString().replaceAll("PKCS7", "CERTIFICATE") }),
    "PKCS#8 labelled as PKCS#1": () => ({ key: key.replaceAll("PRIVATE", "RSA PRIVATE"), chain }),
    "a trusted certificate": () => ({
      key,
      intermediate,
      leaf: openssl(["x509", "-addtrust", "serverAuth"], certificate),
    }),
    "the request left beside them": () => ({
      key,
      chain,
      csr: openssl(["req", "-new", "-key", site.keyFile, "-subj", "/CN=example.com"]),
    }),
    "someone else's certificates too": () => ({ key, chain, other: ca.issue(["other.example"]).chain }),
    "an earlier issue of the certificate too": () => ({
      old: ca.issue(["example.com"], { keyFile: site.keyFile, days: 5 }).chain,
      expired: ca.issue(["old.example.com"], { keyFile: site.keyFile, days: -1 }).chain,
      key,
      chain,
    }),
    "a CA of the same name with another key": () => ({
      twin: ca.authority("Test Intermediate", { issuer: ca.root, days: 5000 }).certificate,
      key,
      chain,
    }),
    "base64 with no boundaries": () => ({ key: derOf(key).toString("base64"), chain }),
    "PKCS#12 with an empty password": () => ({ pfx: pkcs12(ca, site, "-passout", "pass:") }),
    "legacy PKCS#12 with an empty password": () => ({ pfx: pkcs12(ca, site, "-legacy", "-passout", "pass:") }),
    "PKCS#12 in base64": () => ({ pfx: pkcs12(ca, site, "-passout", "pass:").toString("base64") }),
    "PKCS#12 unpacked by OpenSSL": () => ({
      all: openssl(["pkcs12", "-noenc", "-passin", "pass:"], pkcs12(ca, site, "-passout", "pass:")),
    }),
  };
  test.each(Object.keys(arrangements))("reads the same from %s", async (name) => {
    expect(await read(arrangements[name]())).toEqual(clean);
  });

  const journeys: Record<string, (text: string) => string | Buffer> = {
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    "a byte-order mark": (text) => Buffer.from(`\ufeff${text}`),
    "PowerShell's UTF-16": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
    "text around the blocks": (text) => `0. Hello,\nhere it is:\n\n${text}\n-- \nRegards`,
    "newlines removed": (text) => text.replaceAll("\n", ""),
    "newlines turned to spaces": (text) => text.replaceAll("\n", " "),
    "spaces turned to newlines": (text) => text.replaceAll(" ", "\n"),
    JSON: (text) => JSON.stringify({ value: text.replaceAll("\n", "\r\n") }),
    "JSON twice": (text) => JSON.stringify(JSON.stringify(text)),
    "PHP's and .NET's JSON": (text) => JSON.stringify(text).replaceAll("/", "\\/").replaceAll("+", "\\u002B"),
    "YAML's indentation": (text) => `tls: |\n${text.replace(/^/gm, "    ")}`,
    "a quoted e-mail": (text) => text.replace(/^/gm, "> "),
    "a word processor's dashes": (text) => text.replaceAll("-----", "—–"),
  };
  const traditional = convertKey(site, "pkey", "-traditional", "-aes128", ...PASSOUT).toString();
  test.each(Object.keys(journeys))("survives %s", async (name) => {
    const journey = journeys[name];
    expect(await read({ key: journey(key), chain: journey(chain) })).toEqual(clean);
    expect(await read({ all: journey(chain + traditional) }, { password: PASSWORD })).toEqual(clean);
  });

  const encryptedKey = (command: string) => () => {
    const [name, ...args] = command.split(" ");
    return { locked: convertKey(site, name, ...args, ...PASSOUT), chain };
  };
  const encryptedStore = (args: string) => () => ({ locked: pkcs12(ca, site, ...args.split(" "), ...PASSOUT) });
  const encryptions = {
    "traditional AES-192": encryptedKey("rsa -traditional -aes192"),
    "traditional AES-256": encryptedKey("rsa -traditional -aes256"),
    "traditional 3DES": encryptedKey("rsa -traditional -des3"),
    "PKCS#8 in DER": encryptedKey("pkcs8 -topk8 -outform DER"),
    "PKCS#8 with 3DES and SHA-1": encryptedKey("pkcs8 -topk8 -v2 des3 -v2prf hmacWithSHA1"),
    "PKCS#8 with AES-128 and SHA-512": encryptedKey("pkcs8 -topk8 -v2 aes128 -v2prf hmacWithSHA512"),
    "PKCS#8 with PKCS#12's 3DES": encryptedKey("pkcs8 -topk8 -v1 PBE-SHA1-3DES"),
    "PKCS#12 with RC2-40 and 3DES": encryptedStore("-legacy"),
    "PKCS#12 with RC2-128": encryptedStore("-legacy -certpbe PBE-SHA1-RC2-128"),
    "PKCS#12 with a SHA-512 MAC": encryptedStore("-macalg sha512"),
    "PKCS#12 with no MAC": encryptedStore("-nomac"),
    "PKCS#12 with only a MAC": encryptedStore("-keypbe NONE -certpbe NONE -nomaciter"),
  };
  test.each(Object.keys(encryptions))("opens %s with its password, and only with it", async (name) => {
    const files = encryptions[name]();
    expect(await read(files, { password: PASSWORD })).toEqual(clean);
    expect(await refusal(files)).toBe("password_needed: locked: it is encrypted, and needs a password");
    expect(await refusal(files, { password: "guess" })).toBe("wrong_password: locked: the password is wrong");
  });

  test("gives the chain alone when there is no key", async () => {
    expect(await read({ all: root + intermediate + certificate })).toEqual({ chain: clean.chain });
  });
});

test("reads a key whose scalar lost its leading zero", async () => {
  const scalar = Buffer.alloc(31, 7);
  const short = Buffer.concat([
    Buffer.from("3030020101041f", "hex"),
    scalar,
    Buffer.from("a00a06082a8648ce3d030107", "hex"),
  ]);
  const pem = createPrivateKey({ key: short, format: "der", type: "sec1" }).export({ format: "pem", type: "pkcs8" });
  const site = ca.issue(["example.com"], { keyFile: ca.write(pem) });
  expect((await read({ short, chain: site.chain })).key.keyId).toBe(site.keyId);
});

test("takes the host from the common name of a bare self-signed certificate", async () => {
  const keyFile = ca.newKey("p256");
  const certificate = openssl(["req", "-x509", "-key", keyFile, "-subj", "/CN=Old.Example.com"]).toString();
  const { chain } = await read({ certificate, key: openssl(["pkey", "-in", keyFile]) });
  expect(chain).toMatchObject({ hosts: ["old.example.com"], pem: certificate });
});

test("accepts a leaf that is marked as a CA, as `openssl req -x509 -CA` makes them", async () => {
  const site = ca.certify("/CN=example.com", ["subjectAltName=DNS:example.com", "basicConstraints=critical,CA:TRUE"]);
  expect((await read({ key: site.key, chain: site.chain })).chain.pem).toBe(site.chain);
});

test("keeps a cross-signed root until it expires", async () => {
  const site = ca.issue(["example.com"]);
  const issuer = ca.authority("Older Root", { issuer: null });
  const crossSigned = (days: number) =>
    ca.authority("Test Root", { keyFile: ca.root.keyFile, issuer, days }).certificate;
  const [valid, expired] = [crossSigned(30), crossSigned(-1)];
  expect((await read({ all: ca.root.certificate + valid + site.chain })).chain.pem).toBe(site.chain + valid);
  expect((await read({ all: expired + site.chain })).chain.pem).toBe(site.chain);
});
