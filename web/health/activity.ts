import type { Output } from "../../schemas/api.ts";
import type { Colo } from "../../schemas/fleet.ts";
import { type Condition, conditionOf, isEnrolled } from "../fleet/state.ts";
import type { Arc } from "../map/arcs.ts";

/** An idle colo sends no reports, so an old one says nothing about the present. */
const CURRENT_FOR_MS = 30_000;
/** More arcs than these would hide the map. */
const MOST_ARCS = 150;
const MOST_STRONG_ARCS = 10;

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

/** The avoided links and the busiest, given all of them with the busiest first. */
export function arcsOf(links: Link[]): Arc[] {
  const inUse = links.filter(({ healthy }) => healthy).slice(0, MOST_ARCS);
  const avoided = links.filter(({ healthy }) => !healthy).slice(0, MOST_ARCS);
  const isStrong = ({ rate }: Link, rank: number): boolean =>
    rank < MOST_STRONG_ARCS && rate > (inUse[0]?.rate ?? 0) / 2;
  return [
    ...inUse.map((link, rank): Arc => ({ ...link, kind: isStrong(link, rank) ? "strong" : "plain" })),
    ...avoided.map((link): Arc => ({ ...link, kind: "failing" })),
  ];
}
