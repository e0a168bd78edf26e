// What a colo and control say to each other. A colo's bearer token is its credential (core/enrolment.ts).
import * as z from "zod";
import { Base64, ColoId, Id, KeyId, Position, TokenHash } from "./names.ts";

/** `POST /v1/enrol`, with the enrolment token as bearer. The same identity may repeat it at any time. */
export const Enrolment = z.strictObject({
  identity: Base64.length(88),
  credential_hash: TokenHash,
  /** True on Cloudflare's own network. Control then refuses unless the inventory lists a relay. */
  relay: z.boolean().default(false),
});
export type Enrolment = z.infer<typeof Enrolment>;

export const MAX_FEED_WAIT_MS = 20_000;
export const MAX_FEED_RECORDS = 200;

/** `POST /v1/feed`. `after` also acknowledges that everything up to it is stored; it starts at zero in both parts. */
export const FeedRequest = z.strictObject({ after: Position, wait_ms: z.int().min(0).max(MAX_FEED_WAIT_MS) });

export const KeyName = z.strictObject({ zone: Id, key_id: KeyId });
export type KeyName = z.infer<typeof KeyName>;

export const FeedPage = z.object({
  /**
   * Signed records in order, after any later ones that they depend on. Only the latest of each name is kept.
   * A new epoch starts from its beginning.
   */
  records: z.array(z.string()),
  /** The next `after`. */
  through: Position,
  /** The colo has caught up when `through` is `head`. It then drops what it has from earlier epochs. */
  head: Position,
  /** Keys to open once `records` are stored, and to answer with a `Proof` each. */
  challenges: z.array(KeyName),
  /** A restored control asks for every record that the colo holds from after this position, in `HeldRecords`. */
  send_records_after: Position.nullable(),
});
export type FeedPage = z.infer<typeof FeedPage>;

/** `POST /v1/feed/proofs`: a signature of `proofMessage` in the key type's default scheme. */
export const Proof = z.strictObject({ ...KeyName.shape, signature: Base64.max(1024) });
export type Proof = z.infer<typeof Proof>;

/** `POST /v1/feed/records`, deletions included, in order and in as many requests as it takes. */
export const HeldRecords = z.strictObject({ records: z.array(z.string()).max(MAX_FEED_RECORDS), last: z.boolean() });

const Count = z.int().nonnegative();

export const ColoHealth = z.strictObject({
  /** The time that the counts cover. */
  window_ms: Count,
  local: Count,
  forwarded: Count,
  /** Signed for other colos. */
  served: Count,
  failed: Count,
  shed: Count,
  alarms: z.array(z.string().max(200)).max(20),
  peers: z
    .array(
      z.strictObject({
        id: ColoId,
        rtt_ms: z.number().min(0).max(60_000).nullable(),
        healthy: z.boolean(),
        forwarded: Count,
      }),
    )
    .max(64),
});
export type ColoHealth = z.infer<typeof ColoHealth>;

/** `POST /v1/feed/reports`, about every ten seconds while there is something to say. */
export const ColoReport = z.strictObject({
  health: ColoHealth,
  /** Keys that the colo opened since its last report that control accepted. */
  opened: z.array(KeyName).max(1000),
});
export type ColoReport = z.infer<typeof ColoReport>;
