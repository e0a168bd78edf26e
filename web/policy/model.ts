import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { PolicyError } from "../../core/policy.ts";
import type { Estimate, Traffic } from "../../schemas/estimate.ts";
import type { RoundTrip } from "../../schemas/fleet.ts";
import { Estimator, type FleetColo } from "../../sdk/estimate/index.ts";
import type { Query } from "../controls/Loaded.tsx";
import { type Fleet, fleetQuery, useSettings } from "../session/queries.ts";
import type { Policy } from "./address.ts";

/** A fleet, ready for one estimate after another. */
export interface Model {
  estimator: Estimator;
  colos: Map<string, FleetColo>;
  controlCountry: string | null;
}

/** Of the real fleet, unless `planned` colos are given. */
export function useModel({ traffic, planned }: { traffic?: Traffic; planned?: FleetColo[] } = {}): Query<Model> {
  const fleet = useQuery({ ...fleetQuery, select: withoutLiveness });
  const settings = useSettings();
  const model = useMemo(() => {
    if (!fleet.data || !settings.data) return undefined;
    const { colos, roundTrips } = planned ? { colos: planned, roundTrips: [] } : fleet.data;
    return {
      estimator: new Estimator({ colos, roundTrips, traffic, minHolders: settings.data["min-holders"] }),
      colos: new Map(colos.map((colo) => [colo.id, colo])),
      controlCountry: settings.data["control-country"],
    };
  }, [fleet.data, settings.data, planned, traffic]);
  return { data: model, error: fleet.error ?? settings.error, refetch: () => [fleet.refetch(), settings.refetch()] };
}

export function useEstimate(model: Model, policy: Policy | undefined): [Estimate?, PolicyError?] {
  const { estimator } = model;
  return useMemo(() => (policy === undefined ? [] : attempt(() => estimator.estimate(policy))), [estimator, policy]);
}

/** A draining colo is not counted as a holder, but it can open the key all the same, so it has to be shown. */
export function drainingOpeners({ colos, estimator }: Model, { policy }: Estimate): string[] {
  const opens = (colo: FleetColo): boolean =>
    policy === null || (!colo.relay && estimator.vocabulary.explain(policy, colo).satisfied);
  return [...colos.values()].filter((colo) => colo.state === "draining" && opens(colo)).map(({ id }) => id);
}

/** The result, or else why the policy language refused. */
export function attempt<Result>(work: () => Result): [Result?, PolicyError?] {
  try {
    return [work()];
  } catch (error) {
    if (error instanceof PolicyError) return [undefined, error];
    throw error;
  }
}

/** Leaves out what changes on every poll, so that the estimator is prepared again only for a real change. */
function withoutLiveness({ colos, round_trips }: Fleet): { colos: FleetColo[]; roundTrips: RoundTrip[] } {
  return { colos: colos.map(({ live, last_seen, lag, generations, ...colo }) => colo), roundTrips: round_trips };
}
