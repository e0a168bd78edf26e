import type { KeyHistory } from "../../schemas/audit.ts";
import { everyItem } from "../../sdk/client.ts";
import { listing, policyName, table } from "../output.ts";
import type { ZoneTarget } from "../target.ts";

type Period = KeyHistory["periods"][number];

export const UNDATED = "Could also open it, in a time that a restore lost";

export interface AuditReport {
  api: string;
  zone: string;
  generated_at: string;
  simulated: boolean;
  signing_key: string;
  control_country: string | null;
  keys: KeyHistory[];
}

export async function fetchReport({ api, client, zone }: ZoneTarget, key_id?: string): Promise<AuditReport> {
  const { simulated, signing_key, control_country } = await client.status();
  const keys = await everyItem((page) => client.auditReport({ zone, key_id, ...page }));
  return { api, zone, generated_at: new Date().toISOString(), simulated, signing_key, control_country, keys };
}

export function describeReport({ keys }: AuditReport): string[] {
  if (keys.length === 0) return ["There is no key to report on."];
  return keys.flatMap((key) => [
    ...table([[key.key_id, key.arrived_sealed ? "arrived sealed" : "sealed by control", key.hosts.join(", ")]]),
    ...listing(`  ${UNDATED}`, key.could_open_undated),
    ...key.periods.flatMap((period) => [
      `  ${period.from} to ${period.until ?? "now"}`,
      ...table([
        ["    Policy", policyName(period.policy)],
        ["    Could open it", couldOpen(period)],
        ["    Reported opening it", period.reported_opening.join(", ") || "none"],
        ["    Control was in", controlCountries(period)],
      ]),
    ]),
  ]);
}

export function couldOpen({ could_open }: Period): string {
  return could_open.map(({ id, country }) => `${id} (${country})`).join(", ") || "none";
}

export function controlCountries({ control_countries }: Period): string {
  return control_countries.map((country) => country ?? "no declared country").join(", ");
}
