import type { Output } from "../../../schemas/api.ts";
import type { ColoReport } from "../../../schemas/feed.ts";
import type { RoundTrip } from "../../../schemas/fleet.ts";
import { type ControlPlane, isoTime } from "../control.ts";
import { noteOpening } from "../keys/history.ts";

const ROUND_TRIP_LIFE_MS = 7 * 24 * 60 * 60_000;

export function receiveReport(control: ControlPlane, colo: string, { health, opened }: ColoReport): void {
  control.presence.reports.set(colo, { time: control.now(), health });
  const measured = health.peers.filter(({ rtt_ms }) => rtt_ms !== null).map(({ id, rtt_ms }) => [id, rtt_ms]);
  control.db.transaction(() => {
    if (measured.length > 0)
      control.db.put("round_trips", { colo, reported_at: control.now(), peers: JSON.stringify(measured) });
    for (const key of opened) noteOpening(control, colo, key);
  });
}

export function latestReports(control: ControlPlane): Output<"getHealth">["reports"] {
  return [...control.presence.reports]
    .filter(([colo]) => control.inventory.isEnrolled(colo))
    .map(([colo, { time, health }]) => ({ colo, time: isoTime(time), health }));
}

export function measuredRoundTrips(control: ControlPlane): RoundTrip[] {
  // Round trips over one machine's loopback say nothing of the cities that it stands for.
  if (control.runtime.simulation === "loopback") return [];
  return control.db
    .all<{ colo: string; peers: string }>(
      "SELECT * FROM round_trips WHERE reported_at > ?",
      control.now() - ROUND_TRIP_LIFE_MS,
    )
    .flatMap(({ colo, peers }) =>
      (JSON.parse(peers) as [string, number][]).map(([to, rtt_ms]) => ({ from: colo, to, rtt_ms })),
    )
    .filter(({ from, to }) => control.inventory.isEnrolled(from) && control.inventory.isEnrolled(to));
}
