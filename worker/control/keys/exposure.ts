// A key is exposed to a retired colo if, at some time, it was under a policy that the colo's grant then satisfied.
import type { KeyName } from "../../../schemas/feed.ts";
import type { ControlPlane } from "../control.ts";
import { readGrants } from "../fleet/grants.ts";
import { filterSatisfying } from "../fleet/inventory.ts";
import type { Policy } from "./policies.ts";

const OVERLAPS = `key_periods period JOIN exposures exposure ON exposure.policy = period.policy
  AND period.from_entry <= exposure.until_entry AND (period.until_entry IS NULL OR period.until_entry >= exposure.from_entry)`;

/** The exposures of the row of `keys` in an enclosing query. */
export const EXPOSURES = `${OVERLAPS} WHERE period.zone = keys.zone AND period.key_id = keys.key_id`;

/** Call once the colos' grants have ended. */
export function markExposed(control: ControlPlane, colos: string[]): void {
  const grants = readGrants(control).filter(({ colo }) => colos.includes(colo));
  if (grants.length === 0) return;
  for (const { policy, abe_policy } of control.db.all<Policy>("SELECT * FROM policies")) {
    for (const { colo, from_entry, until_entry } of filterSatisfying(abe_policy, grants)) {
      control.db.put("exposures", { policy, colo, from_entry, until_entry });
    }
  }
  control.db.run(`UPDATE keys SET exposed = 1 WHERE NOT exposed AND EXISTS (SELECT 1 FROM ${EXPOSURES})`);
}

export function exposedTo(control: ControlPlane, { zone, key_id }: KeyName): string[] {
  return control.db.column(
    `SELECT DISTINCT colo FROM ${OVERLAPS} WHERE zone = ? AND key_id = ? ORDER BY colo`,
    zone,
    key_id,
  );
}
