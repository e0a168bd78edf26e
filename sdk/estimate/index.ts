import type { Estimate } from "../../schemas/estimate.ts";
import { Estimator, type FleetInput } from "./estimator.ts";

export { compare } from "./compare.ts";
export { TrafficError } from "./demand.ts";
export { Estimator, type FleetInput } from "./estimator.ts";
export { DEFAULT_MIN_HOLDERS, type FleetColo } from "./verdict.ts";

/** One estimate. To estimate many policies for one fleet, keep an `Estimator`. */
export function estimate(input: FleetInput & { policy: string | null }): Estimate {
  return new Estimator(input).estimate(input.policy);
}
