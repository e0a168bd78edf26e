import type { Output } from "../../schemas/api.ts";
import type { Colo } from "../../schemas/fleet.ts";
import { type Condition, conditionOf, isEnrolled } from "../fleet/state.ts";

/** An idle colo sends no reports, so an old one says nothing about the present. */
const CURRENT_FOR_MS = 30_000;

export type Rate = "local" | "forwarded" | "served" | "failed" | "shed";

export interface Link {
  from: Colo;
  to: Colo;
  rate: number;
  rtt_ms: number | null;
  healthy: boolean;
}

export interface Activity extends Colo, Condition {
  /** Requests a second. */
  rates: Record<Rate, number>;
  alarms: string[];
  links: Link[];
  reported: string | null;
}

export function activityOf(colos: Colo[], reports: Output<"getHealth">["reports"], now: number): Activity[] {
  const enrolled = new Map(colos.filter(isEnrolled).map((colo) => [colo.id, colo]));
  const latest = new Map(reports.map((report) => [report.colo, report]));
  return [...enrolled.values()].map((colo) => {
    const report = latest.get(colo.id);
    const health = report && now - Date.parse(report.time) < CURRENT_FOR_MS ? report.health : undefined;
    const rate = (count = 0): number => (health?.window_ms ? (count * 1000) / health.window_ms : 0);
    const alarms = health?.alarms ?? [];
    const trouble = alarms.length ? "alarm" : health?.failed ? "failing" : health?.shed ? "shedding" : undefined;
    const condition: Condition =
      trouble && colo.live ? { status: trouble, tone: "warning", mark: "troubled" } : conditionOf(colo);
    return {
      ...colo,
      ...condition,
      alarms,
      reported: report?.time ?? null,
      rates: {
        local: rate(health?.local),
        forwarded: rate(health?.forwarded),
        served: rate(health?.served),
        failed: rate(health?.failed),
        shed: rate(health?.shed),
      },
      links: (health?.peers ?? []).flatMap(({ id, forwarded, rtt_ms, healthy }) => {
        const to = enrolled.get(id);
        return to && (forwarded > 0 || !healthy) ? [{ from: colo, to, rate: rate(forwarded), rtt_ms, healthy }] : [];
      }),
    };
  });
}
