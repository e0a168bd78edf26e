import * as z from "zod";
import { ColoId, Generation, Id, KeyId, Name, Position, Time } from "./names.ts";
import { Token } from "./tokens.ts";

export const MAX_COLOS = 1000;

export const Labels = z.record(z.string().max(64), z.array(z.string().max(64)).max(32));

const ColoUrl = z.url({ protocol: /^https?$/ }).max(200);
const place = {
  city: Name,
  country: z.string().max(8),
  lat: z.number().min(-90).max(90),
  lon: z.number().min(-180).max(180),
};

/** One row of the inventory. A colo needs a URL before it can serve, but not to be planned. */
export const ColoSpec = z.strictObject({
  id: ColoId,
  ...place,
  url: ColoUrl.optional(),
  relay: z.boolean().default(false),
  labels: Labels.default({}),
});
export type ColoSpec = z.infer<typeof ColoSpec>;

export const ColoChange = z
  .strictObject({
    ...place,
    url: ColoUrl,
    /** Merged into the colo's labels; an empty list removes one. */
    labels: Labels,
    draining: z.boolean(),
  })
  .partial();
export type ColoChange = z.infer<typeof ColoChange>;

/** Only a `serving` colo is in service. `invited` has not enrolled; `draining` signs but takes no forwards. */
export const ColoState = z.enum(["invited", "serving", "draining", "revoked", "removed"]);
export type ColoState = z.infer<typeof ColoState>;

export const Colo = z.object({
  ...ColoSpec.shape,
  state: ColoState,
  /** Whether it has followed the feed in the last 35 seconds. */
  live: z.boolean(),
  last_seen: Time.nullable(),
  /** How many feed positions it is behind, or null if it never followed. */
  lag: z.int().nullable(),
  /** The generations whose colo keys it has acknowledged. */
  generations: z.array(Generation),
});
export type Colo = z.infer<typeof Colo>;

export const RoundTrip = z.object({ from: ColoId, to: ColoId, rtt_ms: z.number().nonnegative() });
export type RoundTrip = z.infer<typeof RoundTrip>;

export const KeyRef = z.object({ zone: Id, key_id: KeyId, policy: z.string().nullable() });
export type KeyRef = z.infer<typeof KeyRef>;

/** The first keys of a set that may be very large; `listKeys` pages through all of them. */
export const KeySample = z.object({ total: z.int(), keys: z.array(KeyRef) });
export type KeySample = z.infer<typeof KeySample>;

/** What a change to the fleet does, or with `dry_run` would do. */
export const FleetEffect = z.object({
  colos: z.array(ColoId),
  gained: KeySample,
  /** Keys that these colos could have opened and should no longer. */
  exposed: KeySample,
  /** Policies that this change takes, or takes further, below `min-holders`. */
  short_policies: z.array(z.object({ policy: z.string().nullable(), holders: z.int() })),
  new_generation: z.boolean(),
  replaced_policy_keys: z.int(),
  disabled_tokens: z.array(Token),
  /** Colos that had not acknowledged the change when control answered. */
  unacknowledged: z.array(ColoId),
});
export type FleetEffect = z.infer<typeof FleetEffect>;

export const GenerationState = z.enum(["staged", "active", "retiring", "destroyed"]);
export type GenerationState = z.infer<typeof GenerationState>;

export const Status = z.object({
  position: Position,
  /** Ed25519, base64. Colos and auditors pin it. */
  signing_key: z.string(),
  control_country: z.string().nullable(),
  simulated: z.boolean(),
  /** The latest generations, newest first. */
  generations: z.array(z.object({ generation: Generation, state: GenerationState, created_at: Time })),
  /** What a rotation, revocation or join has left to do. All zero and empty when `settled`. */
  work: z.object({
    colo_keys: z.int(),
    policy_keys: z.int(),
    data_keys: z.int(),
    waiting_for: z.array(ColoId),
  }),
  settled: z.boolean(),
  colos: z.object({ serving: z.int(), live: z.int(), offline: z.array(ColoId), wrong_generation: z.array(ColoId) }),
  policy_keys: z.int(),
  pending_keys: z.int(),
  exposed_keys: z.int(),
  /** Set while a restored control publishes nothing: the colos whose records it has yet to merge. */
  restoring: z.object({ waiting_for: z.array(ColoId) }).nullable(),
});
export type Status = z.infer<typeof Status>;
