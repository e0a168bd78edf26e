import { nearestFirst, type Peer, type TimedPeer, timePeers } from "../../core/ranking.ts";
import type { RttSource } from "../../schemas/estimate.ts";
import type { RoundTrip } from "../../schemas/fleet.ts";

/** Its `index` is its place in the fleet. */
type Indexed = Peer & { index: number };

export type Route<Colo extends Peer> = TimedPeer<Colo> & { source: RttSource };

/** One colo's peers, nearest first. Typed arrays keep the million pairs of the largest fleet within a Worker's memory. */
interface Row {
  peers: Uint16Array;
  rttMs: Float64Array;
}

/** Modelling every pair is the dear part, and new traffic or measurements do not change it. */
let lastModelled: { fleet: string; rows: Row[] } | undefined;

/** Round trips between colos: measured where there are any, otherwise modelled. */
export class Routes<Colo extends Indexed> {
  readonly #colos: Colo[];
  readonly #modelled: Row[];
  /** By the indexes of both ends, nearest first. */
  readonly #measured: Map<number, Route<Colo>>[];

  constructor(colos: Colo[], roundTrips: RoundTrip[]) {
    const fleet = JSON.stringify(colos, ["id", "country", "lat", "lon"]);
    if (lastModelled?.fleet !== fleet) lastModelled = { fleet, rows: colos.map((colo) => modelledRow(colo, colos)) };
    this.#colos = colos;
    this.#modelled = lastModelled.rows;
    this.#measured = measuredRoutes(colos, roundTrips);
  }

  nearest(from: number, wanted: boolean[], most: number): Route<Colo>[] {
    const { peers, rttMs } = this.#modelled[from] as Row;
    const measured = this.#measured[from] as Map<number, Route<Colo>>;
    const found: Route<Colo>[] = [];
    for (let rank = 0; rank < peers.length && found.length < most; rank++) {
      const index = peers[rank] as number;
      if (!wanted[index] || measured.has(index)) continue;
      found.push({ peer: this.#colos[index] as Colo, rttMs: rttMs[rank] as number, source: "modelled" });
    }
    if (measured.size === 0) return found;
    const enough = found.length + most;
    for (const route of measured.values()) {
      if (wanted[route.peer.index] && found.push(route) === enough) break;
    }
    return found.sort(nearestFirst).slice(0, most);
  }
}

function modelledRow(from: Indexed, colos: Indexed[]): Row {
  const ranked = timePeers(from, colos);
  const row = { peers: new Uint16Array(ranked.length), rttMs: new Float64Array(ranked.length) };
  ranked.forEach(({ peer, rttMs }, rank) => {
    row.peers[rank] = peer.index;
    row.rttMs[rank] = rttMs;
  });
  return row;
}

/** A round trip measured from one end serves for both, unless the other end has measured its own. */
function measuredRoutes<Colo extends Indexed>(colos: Colo[], roundTrips: RoundTrip[]): Map<number, Route<Colo>>[] {
  const byId = new Map(colos.map((colo) => [colo.id, colo]));
  const routes = colos.map(() => new Map<number, Route<Colo>>());
  const note = (fromId: string, toId: string, rttMs: number): void => {
    const [from, peer] = [byId.get(fromId), byId.get(toId)];
    if (from && peer && from !== peer) routes[from.index]?.set(peer.index, { peer, rttMs, source: "measured" });
  };
  for (const { from, to, rtt_ms } of roundTrips) note(to, from, rtt_ms);
  for (const { from, to, rtt_ms } of roundTrips) note(from, to, rtt_ms);
  return routes.map((row) => new Map([...row].sort(([, a], [, b]) => nearestFirst(a, b))));
}
