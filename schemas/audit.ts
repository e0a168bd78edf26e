import * as z from "zod";
import { ColoId, Id, KeyId, Time } from "./names.ts";

export const AuditEntry = z.strictObject({
  version: z.literal(1),
  /** Counts from 1 without gaps. */
  number: z.int(),
  time: Time,
  /** `token:ID`, `colo:ID`, `recovery` or `control`. */
  actor: z.string(),
  owner: z.string().nullable(),
  action: z.string(),
  details: z.record(z.string(), z.unknown()),
  /** Hex SHA-256 of the signed entry before this one; empty for the first. */
  previous: z.string(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

/** `signed` is what `geokey audit verify` checks; `entry` is the same thing decoded. */
export const SignedAuditEntry = z.object({ entry: AuditEntry, signed: z.string() });

export const KeyHistory = z.object({
  zone: Id,
  key_id: KeyId,
  hosts: z.array(z.string()),
  arrived_sealed: z.boolean(),
  /** Colos that could also open it, between a backup and its restore. */
  could_open_undated: z.array(ColoId),
  periods: z.array(
    z.object({
      policy: z.string().nullable(),
      from: Time,
      until: Time.nullable(),
      could_open: z.array(z.object({ id: ColoId, country: z.string() })),
      reported_opening: z.array(ColoId),
      /** The countries that control, which can open everything, declared in this period; null where it declared none. */
      control_countries: z.array(z.string().nullable()),
    }),
  ),
});
export type KeyHistory = z.infer<typeof KeyHistory>;
