// Everything that needs the root secret. It keeps no state: sealed blobs come in and go out, as base64.

import { Encrypter } from "age-encryption";
import { MasterKey, PolicyKey, PublicKey, RootKey, sealToColo, setup } from "#wasm";
import { base64, sha256Hex } from "../../core/encoding.ts";
import { recoveryToken } from "../../core/enrolment.ts";
import type { CompiledAttributes } from "../../core/policy.ts";
import { wiping } from "../../core/wiping.ts";
import { recordName } from "../../schemas/records.ts";

export interface GenerationKeys {
  generation: number;
  public_key: string;
  sealed_master: string;
}

export interface EscrowedPolicyKey {
  id: string;
  abe_policy: string;
  public_key: string;
  escrow: string;
}

export interface WrappedDataKey {
  zone: string;
  key_id: string;
  wrapped_data_key: string;
}

const ROOT_SECRET_BYTES = 32;

const masterContext = (generation: number): string => `master key ${generation}`;
/** Binds the policy, so that a changed database row cannot have a key wrapped under a wider one. */
const escrowContext = (key: Pick<EscrowedPolicyKey, "id" | "abe_policy">): string =>
  `policy key ${key.id} ${key.abe_policy}`;

/** Holds the key last used, whose precomputed tables make a run of calls quick, and wipes the one before. */
class LastUsed<Key extends { free(): void }> {
  #held?: { source: string; key: Key };

  get(source: string, load: () => Key): Key {
    if (this.#held?.source !== source) {
      const key = load();
      this.#held?.key.free();
      this.#held = { source, key };
    }
    return this.#held.key;
  }
}

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}

export class KeyAuthority {
  readonly #secret: Uint8Array;
  readonly #root: RootKey;
  readonly #master = new LastUsed<MasterKey>();
  readonly #public = new LastUsed<PublicKey>();

  constructor(rootSecret: Uint8Array) {
    if (rootSecret.length !== ROOT_SECRET_BYTES) throw new Error("ROOT_SECRET must be 32 bytes in base64");
    this.#secret = rootSecret;
    this.#root = RootKey.fromSecret(rootSecret);
  }

  /** What control holds in memory: the seed of its signing key, and what recognises the operator. */
  async controlSecrets(): Promise<{ signing_seed: string; recovery_hash: string }> {
    return {
      signing_seed: base64.encode(this.#root.derive("control signing key")),
      recovery_hash: sha256Hex(recoveryToken(this.#secret)),
    };
  }

  async newGeneration(generation: number): Promise<GenerationKeys> {
    const keys = setup();
    using publicKey = keys.publicKey;
    using masterKey = keys.masterKey;
    const sealed = wiping(masterKey.toBytes(), (bytes) => this.#root.seal(masterContext(generation), bytes));
    return { generation, public_key: base64.encode(publicKey.toBytes()), sealed_master: base64.encode(sealed) };
  }

  async canSealTo(identity: string): Promise<boolean> {
    return succeeds(() => sealToColo(base64.decode(identity), "", new Uint8Array()));
  }

  async issueColoKey(
    keys: GenerationKeys,
    colo: { id: string; identity: string; attributes: CompiledAttributes },
  ): Promise<string> {
    const { generation, sealed_master } = keys;
    const master = this.#master.get(`${generation} ${sealed_master}`, () =>
      wiping(this.#root.open(masterContext(generation), base64.decode(sealed_master)), MasterKey.fromBytes),
    );
    using coloKey = master.keygen(colo.attributes);
    const context = recordName.coloKey(colo.id, generation);
    return base64.encode(
      wiping(coloKey.toBytes(), (bytes) => sealToColo(base64.decode(colo.identity), context, bytes)),
    );
  }

  async newPolicyKey(id: string, abe_policy: string): Promise<EscrowedPolicyKey> {
    using key = PolicyKey.generate();
    const escrow = wiping(key.toBytes(), (bytes) => this.#root.seal(escrowContext({ id, abe_policy }), bytes));
    return { id, abe_policy, public_key: base64.encode(key.publicKey()), escrow: base64.encode(escrow) };
  }

  async wrapPolicyKey(key: EscrowedPolicyKey, generationPublicKey: string): Promise<string> {
    const publicKey = this.#public.get(generationPublicKey, () =>
      PublicKey.fromBytes(base64.decode(generationPublicKey)),
    );
    return base64.encode(wiping(this.#openEscrow(key), (bytes) => publicKey.encrypt(key.abe_policy, bytes)));
  }

  /** Checked at upload, so that no stored data key can later stall a revocation. */
  async dataKeyOpens(key: EscrowedPolicyKey, { zone, key_id, wrapped_data_key }: WrappedDataKey): Promise<boolean> {
    using policyKey = wiping(this.#openEscrow(key), PolicyKey.fromBytes);
    return succeeds(() => policyKey.checkDataKey(zone, key_id, key.id, base64.decode(wrapped_data_key)));
  }

  async rewrapDataKeys(
    from: EscrowedPolicyKey,
    to: EscrowedPolicyKey,
    keys: WrappedDataKey[],
  ): Promise<WrappedDataKey[]> {
    using source = wiping(this.#openEscrow(from), PolicyKey.fromBytes);
    using target = wiping(this.#openEscrow(to), PolicyKey.fromBytes);
    const publicKey = target.publicKey();
    return keys.map(({ zone, key_id, wrapped_data_key }) => {
      const rewrapped = source.rewrapDataKey(zone, key_id, from.id, base64.decode(wrapped_data_key), publicKey, to.id);
      return { zone, key_id, wrapped_data_key: base64.encode(rewrapped) };
    });
  }

  /** Null if `recipient` is not an age public key. */
  async exportRootSecret(recipient: string): Promise<string | null> {
    const encrypter = new Encrypter();
    if (!succeeds(() => encrypter.addRecipient(recipient))) return null;
    return base64.encode(await encrypter.encrypt(this.#secret));
  }

  #openEscrow(key: EscrowedPolicyKey): Uint8Array {
    return this.#root.open(escrowContext(key), base64.decode(key.escrow));
  }
}
