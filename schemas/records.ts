// What control publishes and colos store. Each record holds enough to rebuild its row after a restore.
import * as z from "zod";
import { ColoSpec } from "./fleet.ts";
import { Base64, ColoId, Generation, Id, KeyId, KeyType, Time, TokenHash } from "./names.ts";
import { Token } from "./tokens.ts";

export const RECORD_VERSION = 1;

export const recordBodies = {
  /** `fleet`. Published after the colo keys of the generations that it names. */
  fleet: z.object({ active: Generation, latest: Generation }),

  /** `zone/ZONE` */
  zone: z.object({ id: Id, name: z.string(), created_at: Time }),

  /** `colo/ID`: an enrolled colo, first published after its colo keys. Deleted when it is revoked or removed; an id is never used again. */
  colo: z.object({
    ...ColoSpec.shape,
    draining: z.boolean(),
    /** Two X25519 keys: one to seal to, and one for forwards. */
    identity: Base64,
    credential_hash: TokenHash,
    /** What its colo keys are issued for. Policies are evaluated against these. */
    attributes: z.record(z.string(), z.string()),
  }),

  /** `colo-key/ID/GENERATION`, sent to that colo alone, and sealed to it with the record's name as context. */
  "colo-key": z.object({ colo: ColoId, generation: Generation, sealed: Base64 }),

  /** `policy-key/ID`. The key and policy of an id never change; its wraps do. */
  "policy-key": z.object({
    id: Id,
    /** Canonical text; empty for everywhere. */
    policy: z.string(),
    abe_policy: z.string(),
    public_key: Base64,
    /** Newest first. */
    wraps: z.array(z.object({ generation: Generation, ciphertext: Base64 })),
    /** The copy under the root secret. */
    escrow: Base64,
  }),

  /** `key/ZONE/KEY_ID` */
  key: z.object({
    zone: Id,
    key_id: KeyId,
    key_type: KeyType,
    /** SubjectPublicKeyInfo. */
    public_key: Base64,
    policy_key: Id,
    wrapped_data_key: Base64,
    sealed_key: Base64,
    arrived_sealed: z.boolean(),
    /** For a key in its grace period: the certificate whose renewal replaced it, and when it stops signing. */
    replaced: z.object({ certificate: Id, until: Time }).optional(),
    /** The colos outside its policy that could once open it, so that a restore still knows to whom it is exposed. */
    former_holders: z.array(ColoId).optional(),
  }),

  /** `certificate/ZONE/ID`. Published once a holder has proved its key. The highest priority wins. */
  certificate: z.object({
    zone: Id,
    id: Id,
    key_id: KeyId,
    key_type: KeyType,
    hosts: z.array(z.string()),
    chain: z.string(),
    issuer: z.string(),
    signature: z.string(),
    priority: z.int(),
    expires_on: Time,
  }),

  /** `token/HASH`. Every token but the console's sign-in codes and sessions. */
  token: Token,
};

export type RecordKind = keyof typeof recordBodies;
export type RecordBody<Kind extends RecordKind> = z.infer<(typeof recordBodies)[Kind]>;

export const RecordEnvelope = z.strictObject({
  version: z.literal(RECORD_VERSION),
  epoch: z.int(),
  number: z.int(),
  name: z.string(),
  /** Null marks a deletion. */
  body: z.unknown(),
});

export const recordName = {
  fleet: (): "fleet" => "fleet",
  zone: (zone: string): `zone/${string}` => `zone/${zone}`,
  colo: (colo: string): `colo/${string}` => `colo/${colo}`,
  coloKey: (colo: string, generation: number): `colo-key/${string}` => `colo-key/${colo}/${generation}`,
  policyKey: (id: string): `policy-key/${string}` => `policy-key/${id}`,
  key: (zone: string, keyId: string): `key/${string}` => `key/${zone}/${keyId}`,
  certificate: (zone: string, id: string): `certificate/${string}` => `certificate/${zone}/${id}`,
  token: (hash: string): `token/${string}` => `token/${hash}`,
};

export type RecordName<Kind extends RecordKind = RecordKind> = Kind | `${Kind}/${string}`;
