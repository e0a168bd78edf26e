import { type Peer, type RankedPeer, timePeers } from "../../core/ranking.ts";
import type { RoundTrip } from "../../schemas/fleet.ts";

/** Each colo's peers, nearest first. Typed arrays keep the million pairs of the largest fleet within a Worker's memory. */
export class Routes<Colo extends Peer & { index: number }> {
  readonly #colos: Colo[];
  readonly #rows: { peers: Uint16Array; rttMs: Float64Array; measured?: Map<string, number> }[];

  /** Each colo's `index` is its place in `colos`. */
  constructor(colos: Colo[], roundTrips: RoundTrip[]) {
    const byColo = measuredByColo(roundTrips);
    this.#colos = colos;
    this.#rows = colos.map((colo) => {
      const measured = byColo.get(colo.id);
      const ranked = timePeers(colo, colos, measured);
      const peers = new Uint16Array(ranked.map(({ peer }) => peer.index));
      return { peers, rttMs: new Float64Array(ranked.map(({ rttMs }) => rttMs)), measured };
    });
  }

  nearest(from: number, wanted: (index: number) => boolean, most: number): RankedPeer<Colo>[] {
    const found: RankedPeer<Colo>[] = [];
    const row = this.#rows[from];
    for (let rank = 0; row && rank < row.peers.length && found.length < most; rank++) {
      const index = row.peers[rank] as number;
      if (!wanted(index)) continue;
      const peer = this.#colos[index] as Colo;
      const source = row.measured?.has(peer.id) ? "measured" : "modelled";
      found.push({ peer, rttMs: row.rttMs[rank] as number, source });
    }
    return found;
  }
}

/** A round trip measured from one end serves for both, unless the other end has measured its own. */
function measuredByColo(roundTrips: RoundTrip[]): Map<string, Map<string, number>> {
  const measured = new Map<string, Map<string, number>>();
  const reversed = roundTrips.map((trip) => ({ ...trip, from: trip.to, to: trip.from }));
  for (const { from, to, rtt_ms } of [...reversed, ...roundTrips]) {
    measured.set(from, (measured.get(from) ?? new Map()).set(to, rtt_ms));
  }
  return measured;
}
