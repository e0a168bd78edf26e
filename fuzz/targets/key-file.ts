// Damaged keys, certificates and containers. Each is refused by name, or gives a key that matches its certificate.
import assert from "node:assert/strict";
import { createPrivateKey, createPublicKey, sign, verify } from "node:crypto";
import * as fc from "fast-check";
import { KeyFileError, type KeyFiles, readKeyFiles } from "../../sdk/keyfiles/index.ts";
import { KEY_TYPES, openssl, TestCa } from "../../tests/support/openssl.ts";
import { editedBytes } from "../mutations.ts";
import type { Target } from "../run.ts";

const password = "secret";
const ca = new TestCa();

const inputs = KEY_TYPES.flatMap((keyType) => {
  const { key, keyFile, certificate, certificateFile, chainFile } = ca.issue(["a.example", "192.0.2.7"], { keyType });
  const make = (command: string) => openssl(command.split(" "));
  const locked = `-passout pass:${password}`;
  const bundle = `pkcs12 -export -inkey ${keyFile} -in ${chainFile} ${locked} -iter 1`;
  /** What to damage, and the file that completes it. */
  const pairs: [Uint8Array, string?][] = [
    [Buffer.from(key), certificate],
    [make(`pkey -in ${keyFile} -outform DER`), certificate],
    [make(`pkcs8 -topk8 -in ${keyFile} -outform DER -nocrypt`), certificate],
    [make(`pkcs8 -topk8 -in ${keyFile} -outform DER -iter 1 ${locked}`), certificate],
    [make(`pkey -in ${keyFile} -aes128 ${locked}${keyType === "ed25519" ? "" : " -traditional"}`), certificate],
    [make(`x509 -in ${certificateFile} -outform DER`), key],
    [make(`x509 -in ${certificateFile} -outform DER`)],
    [make(`crl2pkcs7 -nocrl -certfile ${chainFile} -outform DER`), key],
    // No damage would get past a MAC.
    [make(`${bundle} -nomac -certpbe NONE -keypbe NONE`)],
    [make(`${bundle} -nomac -certpbe PBE-SHA1-3DES -keypbe PBE-SHA1-3DES`)],
    [make(bundle)],
  ];
  return pairs.map(([original, other]) => editedBytes(original).map((edited) => (other ? [edited, other] : [edited])));
});
ca.remove();

export const target: Target<(Uint8Array | string)[]> = {
  inputs: fc.oneof(...inputs),
  async check(contents) {
    const files = contents.map((content) => ({ name: "file", content }));
    let read: KeyFiles;
    try {
      read = await readKeyFiles(files, { password });
    } catch (error) {
      if (!(error instanceof KeyFileError)) throw error;
      assert.doesNotMatch(error.message, /\p{Cc}|[A-Za-z\d+/]{60}/u);
      return error.code;
    }
    // Control reads the chain again, and must agree.
    const again = await readKeyFiles([{ name: "chain", content: read.chain.pem }]);
    assert.deepEqual(again.chain, read.chain);
    if (!read.key) return "a chain";

    const hash = read.key.keyType === "ed25519" ? null : "sha256";
    const privateKey = createPrivateKey({ key: Buffer.from(read.key.pkcs8), format: "der", type: "pkcs8" });
    const publicKey = createPublicKey({ key: Buffer.from(read.chain.spki), format: "der", type: "spki" });
    assert.ok(verify(hash, read.key.spki, publicKey, sign(hash, read.key.spki, privateKey)));
    return "a chain and its key";
  },
};
