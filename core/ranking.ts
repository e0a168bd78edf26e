import type { RttSource } from "../schemas/estimate.ts";
import { modelledRtt, type Place } from "./latency/index.ts";

export interface Peer extends Place {
  id: string;
}

export interface RankedPeer<T extends Peer> {
  peer: T;
  rttMs: number;
  source: RttSource;
}

/** Round trips in milliseconds from one colo, by the peer's id. */
export type Measured = ReadonlyMap<string, number>;

/** The candidates other than `from`, nearest first: by measured round trip where there is one, else by the model. */
export function rankPeers<T extends Peer>(from: Peer, candidates: readonly T[], measured?: Measured): T[] {
  return timePeers(from, candidates, measured).map(({ peer }) => peer);
}

/** As `rankPeers`, with the times. Ties go by id, so that a colo and the estimator agree on the order. */
export function timePeers<T extends Peer>(from: Peer, candidates: readonly T[], measured?: Measured): RankedPeer<T>[] {
  return candidates
    .filter((peer) => peer.id !== from.id)
    .map((peer): RankedPeer<T> => {
      const rttMs = measured?.get(peer.id);
      if (rttMs === undefined) return { peer, rttMs: modelledRtt(from, peer), source: "modelled" };
      return { peer, rttMs, source: "measured" };
    })
    .sort((a, b) => a.rttMs - b.rttMs || (a.peer.id < b.peer.id ? -1 : 1));
}
