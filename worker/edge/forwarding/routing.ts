// Which holder to ask and when to stop waiting for it. No I/O: every decision follows from its inputs and `now`.

/** A peer is out of use after this many failures in a row. */
const FAILURES_UNTIL_DOWN = 3;
const PROBE_BACKOFF_MS = { first: 1000, last: 16_000 };
const PROBE_INTERVAL_MS = 10_000;
/** How many of a policy's nearest holders are probed, whatever the size of the fleet. */
const PROBED_HOLDERS = 4;
const MEASUREMENT = { fewest: 3, window: 8, lifetimeMs: 60_000 };
const ANSWERS_KEPT = 64;
const MIN_STALL_MS = 500;

/** What this colo has seen of one peer. */
export class Link {
  inFlight = 0;
  readonly inFlightByZone = new Map<string, number>();
  /** Orders peers by when they were last chosen. */
  lastChosen = 0;
  down = false;
  nextProbeAt = 0;
  #failures = 0;
  #backoffMs = PROBE_BACKOFF_MS.first;
  #roundTrips: number[] = [];
  #measuredAt = 0;
  #answers: number[] = [];
  #answerCount = 0;
  #usualAnswerMs: number | undefined;

  /** The least of the recent round trips, since queues and new connections only ever add to one. */
  rttMs(now: number): number | undefined {
    const usable = this.#roundTrips.length >= MEASUREMENT.fewest && now - this.#measuredAt < MEASUREMENT.lifetimeMs;
    return usable ? Math.min(...this.#roundTrips) : undefined;
  }

  /** Nine in ten recent forwards were answered within this. */
  get usualAnswerMs(): number | undefined {
    return this.#usualAnswerMs;
  }

  measured(ms: number, now: number): void {
    if (this.#roundTrips.push(ms) > MEASUREMENT.window) this.#roundTrips.shift();
    this.#measuredAt = now;
  }

  /** `ms` is left out when signing took a share of it. */
  answered(ms: number | undefined, now: number): void {
    this.#failures = 0;
    this.down = false;
    this.#backoffMs = PROBE_BACKOFF_MS.first;
    if (ms === undefined) return;
    this.measured(ms, now);
    this.#answers[this.#answerCount++ % ANSWERS_KEPT] = ms;
    if (this.#answerCount % 8 === 0) {
      this.#usualAnswerMs = this.#answers.toSorted((a, b) => a - b)[Math.floor(0.9 * (this.#answers.length - 1))];
    }
  }

  failed(now: number): void {
    if (++this.#failures < FAILURES_UNTIL_DOWN || this.down) return;
    this.down = true;
    this.#backOff(now);
  }

  probeStarted(now: number): void {
    this.nextProbeAt = now + PROBE_INTERVAL_MS;
  }

  /** A peer that is probed back in is on probation: one more failure, and it is out for longer. */
  probed(reachable: boolean, now: number): void {
    this.down = !reachable;
    if (!reachable) this.#backOff(now);
  }

  #backOff(now: number): void {
    this.nextProbeAt = now + this.#backoffMs;
    this.#backoffMs = Math.min(2 * this.#backoffMs, PROBE_BACKOFF_MS.last);
  }
}

export interface Candidate {
  id: string;
  modelledMs: number;
  draining: boolean;
  link: Link;
}

/**
 * The nearest holder that is in use, with load spread over those about as near.
 * Draining holders, and then those out of use, are a last resort: better than failing the request.
 */
export function chooseHolder<T extends Candidate>(candidates: readonly T[], now: number): T | undefined {
  const tierOf = ({ link, draining }: T): number => (link.down ? 2 : Number(draining));
  const bestTier = Math.min(...candidates.map(tierOf));
  const timed = candidates
    .filter((each) => tierOf(each) === bestTier)
    .map((each) => [each, distanceMs(each, now)] as const);
  const nearEnough = 1.1 * Math.min(...timed.map(([, ms]) => ms)) + 2;

  let chosen: T | undefined;
  for (const [each, ms] of timed) {
    if (ms > nearEnough) continue;
    const order = chosen
      ? each.link.inFlight - chosen.link.inFlight || each.link.lastChosen - chosen.link.lastChosen
      : -1;
    if (order < 0) chosen = each;
  }
  return chosen;
}

/** No real link is twice as fast as the model. A fleet on one machine is, and then keeps its geography. */
export function distanceMs({ link, modelledMs }: Candidate, now: number): number {
  return Math.max(link.rttMs(now) ?? modelledMs, modelledMs / 2);
}

/** After `hedgeMs` another holder is asked if the budget allows; after `stallMs` it is asked regardless. */
export function patienceFor(
  candidate: Candidate,
  { workMs, remainingMs, now }: { workMs: number; remainingMs: number; now: number },
): { hedgeMs: number; stallMs: number } {
  const usualMs = candidate.link.usualAnswerMs ?? 1.5 * distanceMs(candidate, now) + 50;
  const lateMs = 1.2 * usualMs + 2 + 2 * workMs;
  const stallMs = Math.min(Math.max(MIN_STALL_MS, 3 * lateMs), remainingMs / 3);
  return { hedgeMs: Math.min(lateMs, stallMs), stallMs };
}

/** The next holder worth probing: one of the nearest few in use, or a nearer one that is out of use. */
export function dueForProbe<T extends Candidate>(nearestFirst: readonly T[], now: number): T | undefined {
  let inUse = 0;
  for (const candidate of nearestFirst) {
    if (candidate.draining) continue;
    if (now >= candidate.link.nextProbeAt) return candidate;
    if (!candidate.link.down && ++inUse === PROBED_HOLDERS) break;
  }
  return undefined;
}

/** A zone may fill no more of a peer's bound than is still free, so there is always room for another zone. */
export function hasRoom(link: Link, zone: string, limit: number): boolean {
  return (link.inFlightByZone.get(zone) ?? 0) < limit - link.inFlight;
}

/** A token bucket. Whoever owns it decides what earns a token. */
export class Budget {
  readonly #capacity: number;
  #tokens: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
    this.#tokens = capacity;
  }

  earn(tokens: number): void {
    this.#tokens = Math.min(this.#capacity, this.#tokens + tokens);
  }

  spend(): boolean {
    if (this.#tokens < 1) return false;
    this.#tokens--;
    return true;
  }
}
