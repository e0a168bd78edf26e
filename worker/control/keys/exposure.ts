// A key is exposed to a retired colo if, at some time, it was under a policy that the colo's grant then satisfied.
import type { KeyName } from "../../../schemas/feed.ts";
import type { ControlPlane } from "../control.ts";
import { readGrants } from "../fleet/grants.ts";
import { filterSatisfying } from "../fleet/inventory.ts";
import { LOST_PERIOD } from "./history.ts";
import type { Policy } from "./policies.ts";

/** A query for the colos to which the row of `keys` in an enclosing query is exposed. */
export const EXPOSURES = `
  SELECT colo FROM key_periods period JOIN exposures exposure ON exposure.policy = period.policy
    AND period.from_entry <= exposure.until_entry AND (period.until_entry IS NULL OR period.until_entry >= exposure.from_entry)
    WHERE period.zone = keys.zone AND period.key_id = keys.key_id
  UNION ALL SELECT colo FROM openings WHERE zone = keys.zone AND key_id = keys.key_id AND from_entry = ${LOST_PERIOD}
    AND colo NOT IN (SELECT id FROM colos WHERE state IN ('serving', 'draining'))`;

/** Call once the colos' grants have ended. */
export function markExposed(control: ControlPlane, colos: string[]): void {
  const grants = readGrants(control).filter(({ colo }) => colos.includes(colo));
  if (grants.length === 0) return;
  for (const { policy, abe_policy } of control.db.all<Policy>("SELECT * FROM policies")) {
    for (const { colo, from_entry, until_entry } of filterSatisfying(abe_policy, grants)) {
      control.db.put("exposures", { policy, colo, from_entry, until_entry });
    }
  }
  flagExposedKeys(control);
}

export function flagExposedKeys(control: ControlPlane): void {
  control.db.run(`UPDATE keys SET exposed = 1 WHERE NOT exposed AND EXISTS (${EXPOSURES})`);
}

/** The key need not be stored. */
export function exposedTo(control: ControlPlane, { zone, key_id }: KeyName): string[] {
  const query = `SELECT (SELECT json_group_array(DISTINCT colo) FROM (${EXPOSURES})) FROM (SELECT ? AS zone, ? AS key_id) keys`;
  return JSON.parse(control.db.value<string>(query, zone, key_id) ?? "[]").sort();
}
