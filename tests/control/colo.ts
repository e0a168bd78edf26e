// A colo that speaks control's protocol with real cryptography, ignores every policy check, and forgets nothing.
import { createPrivateKey, sign } from "node:crypto";
import { AttributeKey, ColoIdentity, PolicyKey } from "#wasm";
import { base64, randomBytes, sha256Hex } from "../../core/encoding.ts";
import { coloCredential, proofMessage, readEnrolmentToken } from "../../core/enrolment.ts";
import { isAfter, verifyRecord } from "../../core/records.ts";
import { Verifier } from "../../core/signed.ts";

export class HoardingColo {
  online = true;
  proves = true;
  position = { epoch: 0, number: 0 };
  records = new Map();
  coloKeys = [];
  policyKeys = new Map();
  #tried = new Set();
  #secret = randomBytes(32);
  #identity = ColoIdentity.fromSeed(this.#secret);

  constructor(world, token) {
    const { colo, signingKey } = readEnrolmentToken(token);
    this.id = colo;
    this.world = world;
    this.token = token;
    this.verifier = new Verifier(signingKey);
    this.client = world.directClient(coloCredential(this.#secret));
  }

  enrol(relay = false) {
    const identity = base64.encode(this.#identity.publicKey());
    const credential_hash = sha256Hex(coloCredential(this.#secret));
    return this.world.directClient(this.token).enrol({ identity, credential_hash, relay });
  }

  async follow(afterEachPage = () => {}) {
    for (;;) {
      const page = await this.client.followFeed({ after: this.position, wait_ms: 0 });
      if (page.send_records_after) {
        const later = [...this.records.values()].filter((record) => isAfter(record, page.send_records_after));
        await this.client.sendRecords({ records: later.map(({ signed }) => signed), last: true });
        return;
      }
      for (const signed of page.records) this.#store(signed);
      afterEachPage();
      const moved = isAfter(page.through, this.position);
      this.position = page.through;
      if (moved && !isAfter(page.head, page.through)) this.#dropEarlierEpochs();
      if (this.proves) for (const key of page.challenges) await this.#prove(key);
      if (!moved) return;
    }
  }

  /** The TLS key, if anything that this colo ever held opens it in `records`. */
  open({ zone, key_id }, records = this.records) {
    const key = records.get(`key/${zone}/${key_id}`)?.body;
    if (!key) return undefined;
    this.#learn(records.get(`policy-key/${key.policy_key}`)?.body);
    const [wrapped, sealed] = [base64.decode(key.wrapped_data_key), base64.decode(key.sealed_key)];
    for (const policyKey of this.policyKeys.values()) {
      try {
        return policyKey.openTlsKey(zone, key_id, key.policy_key, wrapped, sealed);
      } catch {}
    }
    return undefined;
  }

  /** Whether its own present records are enough, as they must be for a colo that restarts. */
  holdsAfresh({ zone, key_id }) {
    const key = this.records.get(`key/${zone}/${key_id}`)?.body;
    const wraps = this.records.get(`policy-key/${key?.policy_key}`)?.body?.wraps ?? [];
    const hasColoKey = ({ generation }) => this.records.get(`colo-key/${this.id}/${generation}`)?.body;
    return wraps.some(hasColoKey) && this.open({ zone, key_id }) !== undefined;
  }

  #store(signed) {
    const record = { ...verifyRecord(this.verifier, signed), signed };
    this.records.set(record.name, record);
    if (record.kind === "policy-key") this.#learn(record.body);
    if (record.kind !== "colo-key" || !record.body) return;
    const key = AttributeKey.fromBytes(this.#identity.open(record.name, base64.decode(record.body.sealed)));
    this.coloKeys.push({ generation: record.body.generation, key });
  }

  #dropEarlierEpochs() {
    for (const [name, { epoch }] of this.records) if (epoch < this.position.epoch) this.records.delete(name);
  }

  #learn(policyKey) {
    for (const { ciphertext } of policyKey?.wraps ?? []) {
      this.coloKeys.forEach(({ key }, index) => {
        const attempt = `${index} ${sha256Hex(ciphertext)}`;
        if (this.policyKeys.has(policyKey.id) || this.#tried.has(attempt)) return;
        this.#tried.add(attempt);
        try {
          this.policyKeys.set(policyKey.id, PolicyKey.fromBytes(key.decrypt(base64.decode(ciphertext))));
        } catch {}
      });
    }
  }

  async #prove(name) {
    const pkcs8 = this.open(name);
    if (!pkcs8) return;
    const record = this.records.get(`key/${name.zone}/${name.key_id}`).body;

    const key = createPrivateKey({ key: Buffer.from(pkcs8), format: "der", type: "pkcs8" });
    const signature = sign("sha256", proofMessage(record), key);
    await this.client.sendProof({ ...name, signature: base64.encode(signature) }).catch((error) => {
      if (error.code !== "bad_request") throw error;
    });
  }
}
