import { modelledRtt, type Place } from "./latency/index.ts";

export interface Peer extends Place {
  id: string;
}

export interface TimedPeer<T extends Peer> {
  peer: T;
  rttMs: number;
}

/** The candidates other than `from`, nearest first by the model. */
export function timePeers<T extends Peer>(from: Peer, candidates: readonly T[]): TimedPeer<T>[] {
  return candidates
    .filter((peer) => peer.id !== from.id)
    .map((peer) => ({ peer, rttMs: modelledRtt(from, peer) }))
    .sort(nearestFirst);
}

/** Ties go by id, so that a colo and the estimator agree on the order. */
export function nearestFirst(a: TimedPeer<Peer>, b: TimedPeer<Peer>): number {
  return a.rttMs - b.rttMs || (a.peer.id < b.peer.id ? -1 : 1);
}
