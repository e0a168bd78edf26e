// Records that are damaged and then signed, so that the parser behind the signature is reached, and the other way round.
import assert from "node:assert/strict";
import { createPrivateKey, sign } from "node:crypto";
import * as fc from "fast-check";
import { base64url, randomBytes } from "../../core/encoding.ts";
import { RecordError, signRecord, type Verified, verifyNamedRecord, verifyRecord } from "../../core/records.ts";
import { Signer, Verifier } from "../../core/signed.ts";
import { RECORD_VERSION, type RecordBody, type RecordKind } from "../../schemas/records.ts";
import { editedBytes, editedJson } from "../mutations.ts";
import type { Target } from "../run.ts";

const [id, key_id, time, bytes] = ["a".repeat(32), "b".repeat(64), "2030-01-02T03:04:05.000Z", "AAECAw=="];
const BODIES: { [Kind in RecordKind]: RecordBody<Kind> } = {
  fleet: { active: 1, latest: 2 },
  zone: { id, name: "shop", created_at: time },
  colo: {
    ...{ id: "FRA", city: "Frankfurt", country: "DE", lat: 50.1, lon: 8.7, url: "https://fra.example", relay: false },
    ...{ labels: { tier: ["gold"] }, attributes: { country: "DE" } },
    ...{ draining: false, identity: bytes, credential_hash: key_id },
  },
  "colo-key": { colo: "FRA", generation: 1, sealed: bytes },
  "policy-key": {
    ...{ id, policy: "country: DE", abe_policy: "country: DE", public_key: bytes, escrow: bytes },
    wraps: [{ generation: 1, ciphertext: bytes }],
  },
  key: {
    ...{ zone: id, key_id, key_type: "p256", public_key: bytes, policy_key: id, arrived_sealed: true },
    ...{ wrapped_data_key: bytes, sealed_key: bytes, replaced: { certificate: id, until: time } },
  },
  certificate: {
    ...{ zone: id, id, key_id, key_type: "rsa", hosts: ["example.com"], chain: "PEM", issuer: "CA" },
    ...{ signature: "Ed25519", priority: 0, expires_on: time },
  },
  token: { id, role: "sign", zone: id, owner: "me", scope: "any", colos: ["FRA"], created_at: time, expires_at: null },
};

const seed = randomBytes(32);
const signer = new Signer(seed);
const verifier = new Verifier(signer.publicKey);
const jwk = { kty: "OKP", crv: "Ed25519", d: base64url.encode(seed), x: base64url.encode(signer.publicKey) };
const privateKey = createPrivateKey({ key: jwk, format: "jwk" });

/** `Signer` signs only well-formed JSON. */
function signText(json: string): string {
  return `${sign(null, Buffer.from(`geokey record\0${json}`), privateKey).toString("base64url")}.${json}`;
}

const inputs = Object.entries(BODIES).flatMap(([kind, body]) => {
  const record = { version: RECORD_VERSION, epoch: 1, number: 7, name: `${kind}/${id}`, body };
  const genuine = signer.sign("record", record);
  assert.equal(signText(JSON.stringify(record)), genuine);
  const forged = editedBytes(Buffer.from(genuine)).map((edited) => Buffer.from(edited).toString());
  return [
    { weight: 4, arbitrary: editedJson(record).map((json) => ({ signed: signText(json), authentic: true })) },
    { weight: 1, arbitrary: forged.map((signed) => ({ signed, authentic: signed === genuine })) },
  ];
});

export const target: Target<{ signed: string; authentic: boolean }> = {
  inputs: fc.oneof(...inputs),
  check({ signed, authentic }) {
    let record: Verified;
    try {
      record = verifyRecord(verifier, signed);
    } catch (error) {
      if (!(error instanceof RecordError)) throw error;
      return error.message.replace(/record .* has/s, "record has");
    }
    assert.ok(authentic);
    const again = verifyNamedRecord(verifier, record.name, signRecord(signer, record, record.name, record.body));
    assert.equal(JSON.stringify(again), JSON.stringify(record));
    return "accepted";
  },
};
