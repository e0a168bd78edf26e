// Opens colo keys, policy keys and TLS keys, each once, and drops them when access ends.

import { Buffer } from "node:buffer";
import { AttributeKey, PolicyKey } from "#wasm";
import { satisfying } from "../../../core/policy.ts";
import { signingCostMs, TlsKey } from "../../../core/signing/key.ts";
import { wiping } from "../../../core/wiping.ts";
import type { KeyType } from "../../../schemas/names.ts";
import { type RecordBody, recordName } from "../../../schemas/records.ts";
import type { Colo } from "../colo.ts";
import { followerOf } from "../env.ts";
import { EdgeError, messageOf } from "../errors.ts";
import type { Change } from "../feed/store.ts";
import { Cache } from "../sharing.ts";
import { rehearseSigning } from "./rehearsal.ts";

const KEY_CACHE_BYTES = 32 * 2 ** 20;
const POLICY_CACHE_BYTES = 4 * 2 ** 20;
const MAX_GENERATIONS = 4;
const WARM_UP_CANDIDATES = 8;
/** A key that should open and does not is tried again this often, not for every request. */
const RETRY_MS = 1000;

/** What this colo can do with one TLS key. */
export interface KeyAccess {
  type: KeyType;
  costMs: number;
  abePolicy: string;
  /** Absent if requests must be forwarded. */
  key?: TlsKey;
  retryAt?: number;
}

interface PolicyAccess {
  abePolicy: string;
  key?: PolicyKey;
  retryAt?: number;
}

export class Keyring {
  readonly keys = new Cache<KeyAccess>(KEY_CACHE_BYTES, { sizeOf });
  readonly policies = new Cache<PolicyAccess>(POLICY_CACHE_BYTES, {
    sizeOf: ({ abePolicy }) => 300 + abePolicy.length,
    dispose: ({ key }) => key?.free(),
  });
  readonly #coloKeys = new Cache<AttributeKey>(MAX_GENERATIONS, { dispose: (key) => key.free() });
  readonly #colo: Colo;
  #warmedUp = false;
  /** ABE decryptions, each of which costs pairings. */
  decryptions = 0;

  constructor(colo: Colo) {
    this.#colo = colo;
    colo.records.onChange((change) => this.#forget(change));
  }

  /** The warm path. */
  peek(zone: string, keyId: string): KeyAccess | undefined {
    return unlessDue(this.keys, recordName.key(zone, keyId));
  }

  async find(zone: string, keyId: string): Promise<KeyAccess | undefined> {
    const name = recordName.key(zone, keyId);
    return this.peek(zone, keyId) ?? this.keys.get(name, () => this.#load(name));
  }

  /** Opens this very envelope, and does not keep the key. Returns nothing if its policy key has no record here. */
  async open(record: RecordBody<"key">): Promise<KeyAccess | undefined> {
    const { zone, key_id, policy_key } = record;
    const policy = await this.#policy(policy_key);
    if (!policy) return undefined;

    const spki = bytesOf(record.public_key);
    const { abePolicy, retryAt } = policy;
    const access = { type: record.key_type, costMs: signingCostMs(record.key_type, spki.length), abePolicy, retryAt };
    if (!policy.key) return access;
    try {
      const [wrapped, sealed] = [bytesOf(record.wrapped_data_key), bytesOf(record.sealed_key)];
      const pkcs8 = policy.key.openTlsKey(zone, key_id, policy_key, wrapped, sealed);
      const key = wiping(pkcs8, () => new TlsKey(pkcs8, spki));
      this.#colo.activity.noteOpened({ zone, key_id });
      return { ...access, key };
    } catch (error) {
      this.#colo.activity.raise(`cannot open key ${key_id}: ${messageOf(error)}`);
      return { ...access, retryAt: Date.now() + RETRY_MS };
    }
  }

  /** Opens one policy key ahead of any request. That loads the colo key, and has V8 compile the pairing and signing. */
  async warmUp(): Promise<void> {
    if (this.#warmedUp) return;
    this.#warmedUp = true;
    for (const id of await followerOf(this.#colo.env).newestPolicyKeys(WARM_UP_CANDIDATES)) {
      if ((await this.#policy(id))?.key) return rehearseSigning();
    }
  }

  async #load(name: `key/${string}`, caughtUp = false): Promise<KeyAccess | undefined> {
    const { id, records } = this.#colo;
    const record = await records.read(name);
    const access = record && (await this.open(record));
    if (access || !record) return access;
    // The policy key is further on in the feed, or the key has moved to another since it was read.
    if (caughtUp) throw new EdgeError("not_ready", `${id} does not have this key's policy yet`);
    await records.catchUp();
    return this.#load(name, true);
  }

  async #policy(id: string): Promise<PolicyAccess | undefined> {
    const name = recordName.policyKey(id);
    return unlessDue(this.policies, name) ?? this.policies.get(name, () => this.#openPolicy(name));
  }

  async #openPolicy(name: `policy-key/${string}`): Promise<PolicyAccess | undefined> {
    const { records, activity } = this.#colo;
    const [record, self] = await Promise.all([records.read(name), records.self()]);
    if (!record) return undefined;
    const abePolicy = record.abe_policy;
    // A colo key from before a relabelling might still open it, but the directory has the last word.
    if (!satisfying(abePolicy, [self.attributes])[0]) return { abePolicy };

    let problem = "this colo has no key of its generations";
    for (const { generation, ciphertext } of record.wraps) {
      try {
        const coloKey = await this.#coloKey(generation);
        if (!coloKey) continue;
        this.decryptions++;
        const secret = coloKey.decrypt(bytesOf(ciphertext));
        return { abePolicy, key: wiping(secret, () => PolicyKey.fromBytes(secret)) };
      } catch (error) {
        problem = messageOf(error);
      }
    }
    activity.raise(`cannot open policy key ${record.id}: ${problem}`);
    return { abePolicy, retryAt: Date.now() + RETRY_MS };
  }

  #coloKey(generation: number): Promise<AttributeKey | undefined> {
    const { id, identity, records } = this.#colo;
    const name = recordName.coloKey(id, generation);
    return this.#coloKeys.get(name, async () => {
      const record = await records.read(name);
      if (!record) return undefined;
      const secret = identity.open(name, bytesOf(record.sealed));
      return wiping(secret, () => AttributeKey.fromBytes(secret));
    });
  }

  #forget(change: Change | null): void {
    if (!change || change.name === recordName.colo(this.#colo.id)) {
      for (const cache of [this.keys, this.policies, this.#coloKeys]) cache.clear();
      return;
    }
    this.keys.delete(change.name);
    this.#coloKeys.delete(change.name);
    // Rotation changes only the wraps of a policy key, so one that is open stays open.
    if (change.name.startsWith("policy-key/") && (change.deleted || !this.policies.peek(change.name)?.key)) {
      this.policies.delete(change.name);
    }
  }
}

function unlessDue<Access extends { retryAt?: number }>(cache: Cache<Access>, name: string): Access | undefined {
  const access = cache.peek(name);
  if (access?.retryAt === undefined || Date.now() < access.retryAt) return access;
  cache.delete(name);
  return undefined;
}

/** Native memory included. An RSA key carries its Montgomery and blinding values. */
function sizeOf({ key, costMs }: KeyAccess): number {
  if (!key) return 500;
  if (key.type !== "rsa") return 1500;
  return costMs < 1 ? 6000 : 12_000;
}

function bytesOf(base64: string): Uint8Array {
  return Buffer.from(base64, "base64");
}
