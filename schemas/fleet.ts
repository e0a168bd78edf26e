import * as z from "zod";
import { ColoId, Generation, Name, Time } from "./names.ts";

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
