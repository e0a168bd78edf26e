import * as z from "zod";
import { ColoId } from "./names.ts";

/** Weights by country code. Only their ratios matter. */
export const Traffic = z.record(z.string().max(8), z.number().nonnegative());
export type Traffic = z.infer<typeof Traffic>;

export const Verdict = z.object({
  /** The canonical text, or null for everywhere. */
  policy: z.string().nullable(),
  accepted: z.boolean(),
  /** The colos in service that satisfy the policy. A relay is never one. */
  holders: z.array(ColoId),
  min_holders: z.int(),
  refusal: z
    .object({
      /** The whole explanation: `reason`, then the suggestion. */
      message: z.string(),
      reason: z.string(),
      /** The smallest change that would pass, if one edit is enough. */
      suggestion: z.object({ policy: z.string(), summary: z.string(), holders: z.int() }).nullable(),
    })
    .nullable(),
});
export type Verdict = z.infer<typeof Verdict>;

/** Time added to a first handshake, weighted by traffic. */
export const Latency = z.object({ mean_ms: z.number(), median_ms: z.number(), p95_ms: z.number() });
export type Latency = z.infer<typeof Latency>;

export const RttSource = z.enum(["measured", "modelled"]);
export type RttSource = z.infer<typeof RttSource>;

export const ColoEstimate = z.object({
  id: ColoId,
  holder: z.boolean(),
  /** The colo that signs for this one: itself if it can open the key, and null if none can. */
  nearest: ColoId.nullable(),
  /** The round trip to `nearest`; 0 when that is the colo itself. */
  rtt_ms: z.number().nullable(),
  /** Null when nothing is forwarded. */
  source: RttSource.nullable(),
  /** The nearest three other holders, in the order that a forward tries them. */
  targets: z.array(z.object({ id: ColoId, rtt_ms: z.number(), source: RttSource })),
  /** The part of all traffic that enters here, from 0 to 1. */
  share: z.number(),
});
export type ColoEstimate = z.infer<typeof ColoEstimate>;

/** A country or a region. One that sends no traffic has a `share` of 0, and is weighted by population. */
export const PlaceEstimate = z.object({ code: z.string(), share: z.number(), latency: Latency.nullable() });
export type PlaceEstimate = z.infer<typeof PlaceEstimate>;

export const Redundancy = z.object({
  holders: z.int(),
  cities: z.int(),
  countries: z.int(),
  /** The part of all traffic that is forwarded, from 0 to 1. */
  forwarded_share: z.number(),
  /** The holder that takes the most forwards or, when there are none, the most traffic. */
  busiest: z
    .object({
      id: ColoId,
      country: z.string(),
      /** Its part of the forwarded traffic, from 0 to 1. */
      share: z.number(),
      /** Null when no holder would be left. */
      without_colo: Latency.nullable(),
      without_country: Latency.nullable(),
    })
    .nullable(),
});
export type Redundancy = z.infer<typeof Redundancy>;

export const Estimate = z.object({
  ...Verdict.shape,
  /** Every colo in service, relays included. */
  colos: z.array(ColoEstimate),
  weights: z.enum(["population", "traffic"]),
  /** Where the round trips of the forwards came from; null when there are none. */
  source: z.enum([...RttSource.options, "mixed"]).nullable(),
  /** Null when no colo can sign. */
  latency: Latency.nullable(),
  regions: z.array(PlaceEstimate),
  countries: z.array(PlaceEstimate),
  redundancy: Redundancy,
});
export type Estimate = z.infer<typeof Estimate>;

const PlaceChange = z.object({
  code: z.string(),
  share: z.number(),
  before_ms: z.number().nullable(),
  after_ms: z.number().nullable(),
  change_ms: z.number().nullable(),
});

export const Comparison = z.object({
  /** Colos that would become holders, and colos that would stop. */
  gained: z.array(ColoId),
  lost: z.array(ColoId),
  /** After minus before, so positive is slower. Null when either policy has no holder. */
  change: Latency.nullable(),
  /** Mean added time, the greatest slowdown first. */
  regions: z.array(PlaceChange),
  countries: z.array(PlaceChange),
});
export type Comparison = z.infer<typeof Comparison>;
