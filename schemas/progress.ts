// What control says of a change to the fleet, and of the work that is left.
import * as z from "zod";
import { ColoId, Generation, Id, KeyId, Position, Time } from "./names.ts";
import { Token } from "./tokens.ts";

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
