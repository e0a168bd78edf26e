// The other colos: who holds a policy, how the link to each is doing, and how much is in flight.
import { satisfying } from "../../../core/policy.ts";
import { timePeers } from "../../../core/ranking.ts";
import type { Colo } from "../colo.ts";
import { followerOf } from "../env.ts";
import { urlOf } from "../http.ts";
import { Cache, type Eventually, inBackground } from "../sharing.ts";
import { Budget, type Candidate, dueForProbe, hasRoom, Link } from "./routing.ts";

const DEFAULT_LIMITS = { peer: 1024, zone: 2048 };
const HEDGES = { share: 0.05, burst: 20 };
const PROBES = { perSecond: 2, burst: 8, roundTrips: 3, timeoutMs: 2000 };
const MAX_CACHED_HOLDERS = 200_000;

export interface Peer extends Candidate {
  url: string;
  attributes: Record<string, string>;
}

export class Peers {
  readonly links = new Map<string, Link>();
  readonly hedges = new Budget(HEDGES.burst);
  readonly #colo: Colo;
  readonly #limits: typeof DEFAULT_LIMITS;
  readonly #directory = new Cache<Peer[]>(1);
  readonly #holders = new Cache<Peer[]>(MAX_CACHED_HOLDERS, { sizeOf: (holders) => holders.length + 50 });
  readonly #inFlightByZone = new Map<string, number>();
  readonly #probes = new Budget(PROBES.burst);
  #probesEarnedAt = 0;
  #chosen = 0;

  constructor(colo: Colo) {
    this.#colo = colo;
    this.#limits = {
      peer: limitOf("PEER_LIMIT", colo.env.PEER_LIMIT) ?? DEFAULT_LIMITS.peer,
      zone: limitOf("ZONE_LIMIT", colo.env.ZONE_LIMIT) ?? DEFAULT_LIMITS.zone,
    };
    colo.records.onChange((change) => {
      if (change && !change.name.startsWith("colo/")) return;
      if (change?.deleted) this.links.delete(change.name.slice("colo/".length));
      this.#directory.clear();
      this.#holders.clear();
    });
  }

  /** Nearest first by the model. */
  holdersOf(abePolicy: string): Eventually<Peer[]> {
    return (
      this.#holders.peek(abePolicy) ??
      this.#holders.get(abePolicy, async () => {
        const peers = await this.#directory.get("all", () => this.#loadDirectory());
        const holds = satisfying(
          abePolicy,
          peers.map((peer) => peer.attributes),
        );
        return peers.filter((_, index) => holds[index]);
      })
    );
  }

  /** Counts a request that has to be forwarded. Returns false if its zone has too many; otherwise `leave` must follow. */
  enter(zone: string): boolean {
    if ((this.#inFlightByZone.get(zone) ?? 0) >= this.#limits.zone) return false;
    add(this.#inFlightByZone, zone, 1);
    this.hedges.earn(HEDGES.share);
    return true;
  }

  leave(zone: string): void {
    add(this.#inFlightByZone, zone, -1);
  }

  hasRoom({ link }: Peer, zone: string): boolean {
    return hasRoom(link, zone, this.#limits.peer);
  }

  occupy({ link }: Peer, zone: string): void {
    link.lastChosen = ++this.#chosen;
    link.inFlight++;
    add(link.inFlightByZone, zone, 1);
  }

  vacate({ link }: Peer, zone: string): void {
    link.inFlight--;
    add(link.inFlightByZone, zone, -1);
  }

  /** Probes ride on traffic, so an idle colo sends none and a busy one at most `PROBES.perSecond`. */
  probeSome(holders: Peer[], now: number): void {
    this.#probes.earn((Math.max(0, now - this.#probesEarnedAt) / 1000) * PROBES.perSecond);
    this.#probesEarnedAt = now;
    for (let due = dueForProbe(holders, now); due && this.#probes.spend(); due = dueForProbe(holders, now)) {
      due.link.probeStarted(now);
      inBackground(this.#probe(due));
    }
  }

  /** Applies `observe` to the peer's link, and tells the operator and control what changed. */
  note({ id, link }: Peer, now: number, observe: (link: Link) => void, forwarded = 0): void {
    const wasDown = link.down;
    observe(link);
    const { activity } = this.#colo;
    if (link.down !== wasDown)
      activity.log(link.down ? "warn" : "info", link.down ? "peer_down" : "peer_up", { peer: id });
    activity.notePeer({ id, rtt_ms: link.rttMs(now) ?? null, healthy: !link.down, forwarded });
  }

  noteFailure(peer: Peer): void {
    const now = Date.now();
    this.note(peer, now, (link) => link.failed(now));
  }

  async #probe(peer: Peer): Promise<void> {
    let reachable = true;
    for (let count = 0; reachable && count < PROBES.roundTrips; count++) {
      const started = Date.now();
      try {
        const signal = AbortSignal.timeout(PROBES.timeoutMs);
        const response = await fetch(urlOf(peer.url, "/readyz"), { signal, redirect: "manual" });
        await response.body?.pipeTo(new WritableStream());
        reachable = response.ok;
      } catch {
        reachable = false;
      }
      if (reachable) peer.link.measured(Date.now() - started, Date.now());
    }
    const now = Date.now();
    this.note(peer, now, (link) => link.probed(reachable, now));
  }

  /** A relay never counts as a holder. */
  async #loadDirectory(): Promise<Peer[]> {
    const { env, records } = this.#colo;
    const [self, colos] = await Promise.all([records.self(), followerOf(env).directory()]);
    return timePeers(self, colos).flatMap(({ peer: { id, url, relay, draining, attributes }, rttMs }) => {
      if (relay || !url) return [];
      const link = this.links.get(id) ?? new Link();
      this.links.set(id, link);
      return { id, url, draining, attributes, modelledMs: rttMs, link };
    });
  }
}

function add(counts: Map<string, number>, key: string, change: number): void {
  const count = (counts.get(key) ?? 0) + change;
  if (count > 0) counts.set(key, count);
  else counts.delete(key);
}

function limitOf(name: string, text: string | undefined): number | undefined {
  if (text && !/^[1-9]\d*$/.test(text)) throw new Error(`${name} must be a positive whole number`);
  return text ? Number(text) : undefined;
}
