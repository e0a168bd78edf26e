import type { ParsedInput } from "../../../schemas/api.ts";
import type { Estimate } from "../../../schemas/estimate.ts";
import { Estimator } from "../../../sdk/estimate/index.ts";
import type { ControlPlane } from "../control.ts";
import { measuredRoundTrips } from "../feed/reports.ts";
import { readSettings } from "../settings.ts";
import type { Inventory } from "./inventory.ts";

/** Preparing a large fleet costs many times what one estimate does. */
const prepared = new WeakMap<Inventory, { inputs: string; estimator: Estimator }>();

export function estimatePolicy(control: ControlPlane, { policy, traffic }: ParsedInput<"estimate">): Estimate {
  const { inventory } = control;
  const options = {
    traffic,
    roundTrips: measuredRoundTrips(control),
    minHolders: readSettings(control)["min-holders"],
  };
  const inputs = JSON.stringify(options);
  let last = prepared.get(inventory);
  if (last?.inputs !== inputs) {
    last = { inputs, estimator: new Estimator({ ...options, colos: inventory.fleet }) };
    prepared.set(inventory, last);
  }
  return last.estimator.estimate(policy);
}
