// Gets jobs signed elsewhere: the nearest holder first, and the next when that one refuses, fails or is late.
import { isAfter } from "../../../core/records.ts";
import type { SignFailure } from "../../../schemas/edge.ts";
import type { Colo } from "../colo.ts";
import { failure } from "../errors.ts";
import { inBackground } from "../sharing.ts";
import { type Call, failAll, isOpen, type ValidJob } from "../signing/jobs.ts";
import { type AttemptResult, attempt } from "./attempt.ts";
import type { Peer } from "./peers.ts";
import { chooseHolder } from "./routing.ts";
import type { Answer } from "./wire.ts";

const MAX_COLOS_ASKED = 3;
/** Leaves time for the error to reach the caller before its own deadline. */
const DEADLINE_MARGIN = 0.95;

/** Jobs whose keys share a policy. They travel as one batch. */
export interface Shipment {
  abePolicy: string;
  jobs: ValidJob[];
  /** The colos that have been asked. */
  visited: Set<string>;
  /** If set, jobs are left open when this colo's records seem out of date, to be routed again after catching up. */
  mayStartOver: boolean;
}

export async function forward(colo: Colo, call: Call, shipment: Shipment): Promise<void> {
  const { id, peers } = colo;
  if (!peers.enter(call.zone)) {
    return failAll(shipment.jobs, failure("overloaded", `the zone has too many requests in flight from ${id}`));
  }
  try {
    const holders = await peers.holdersOf(shipment.abePolicy);
    if (holders.length === 0 && shipment.mayStartOver) return;
    const deadline = call.span.start + DEADLINE_MARGIN * (call.deadline - call.span.start);
    const finished = new Race(colo, { ...call, deadline }, shipment, holders).run();
    peers.probeSome(holders, Date.now());
    await finished;
  } finally {
    peers.leave(call.zone);
  }
}

/** The attempts for one shipment. The first signature for each job wins. */
class Race {
  readonly #colo: Colo;
  readonly #call: Call;
  readonly #shipment: Shipment;
  readonly #holders: Peer[];
  readonly #done = Promise.withResolvers<void>();
  /** What went wrong with each holder that was asked; empty while it is still awaited. */
  readonly #asked = new Map<Peer, string>();
  /** Holders whose connection dropped. Each gets a second try once nobody else may be asked. */
  readonly #retries: Peer[] = [];
  readonly #refusals = new Map<ValidJob, SignFailure>();
  readonly #attempts: Promise<void>[] = [];
  #running = 0;
  #crowded = false;
  #over = false;

  constructor(colo: Colo, call: Call, shipment: Shipment, holders: Peer[]) {
    this.#colo = colo;
    this.#call = call;
    this.#shipment = shipment;
    this.#holders = holders;
  }

  run(): Promise<void> {
    this.#moveOn();
    return this.#done.promise;
  }

  #moveOn(): void {
    const next = this.#next() ?? (Date.now() < this.#call.deadline ? this.#retries.shift() : undefined);
    if (next) this.#ask(next);
    else if (this.#running === 0) this.#giveUp();
  }

  #next(): Peer | undefined {
    const now = Date.now();
    if (now >= this.#call.deadline) return undefined;
    const { visited } = this.#shipment;
    const allowed = this.#holders.filter(
      (peer) => !this.#asked.has(peer) && (visited.size < MAX_COLOS_ASKED || visited.has(peer.id)),
    );
    const withRoom = allowed.filter((peer) => this.#colo.peers.hasRoom(peer, this.#call.zone));
    this.#crowded = allowed.length > 0 && withRoom.length === 0;
    return chooseHolder(withRoom, now);
  }

  #ask(peer: Peer): void {
    const isRetry = this.#asked.has(peer);
    this.#colo.activity.attempts[this.#asked.size === 0 ? "first" : this.#running > 0 ? "hedge" : "failover"]++;
    this.#asked.set(peer, "");
    this.#shipment.visited.add(peer.id);
    this.#running++;

    const jobs = this.#shipment.jobs.filter(isOpen);
    let replaced = false;
    const onLate = (stalled: boolean): void => {
      if (this.#over || replaced) return;
      const next = this.#next() ?? (stalled ? this.#retries.shift() : undefined);
      if (!next || !(stalled || (!next.link.down && !next.draining && this.#colo.peers.hedges.spend()))) return;
      replaced = true;
      this.#ask(next);
    };
    const onResult = (result: AttemptResult): void => {
      this.#running--;
      if (this.#over) return;
      this.#asked.set(peer, "answer" in result ? "could not sign" : result.problem);
      if ("dropped" in result && !isRetry) this.#retries.push(peer);
      if ("answer" in result) this.#accept(peer, jobs, result.answer);
      if (!this.#over) this.#moveOn();
    };
    this.#attempts.push(attempt(this.#colo, this.#call, peer, jobs, onLate).then(onResult).catch(this.#done.reject));
  }

  #accept(peer: Peer, jobs: ValidJob[], { position, outcomes }: Answer): void {
    const own = this.#colo.records.position;
    let disagrees = false;
    for (const [index, job] of jobs.entries()) {
      const outcome = outcomes[index];
      if (typeof outcome === "string") job.outcome ??= { signature: outcome, signed_by: peer.id };
      else if (outcome?.error.code === "overloaded") this.#refusals.set(job, outcome);
      else {
        disagrees = true;
        // A holder that is merely behind has no say in what the caller is told.
        if (outcome && !isAfter(own, position)) this.#refusals.set(job, outcome);
      }
    }
    const outOfDate = disagrees && this.#shipment.mayStartOver && isAfter(position, this.#call.position);
    if (outOfDate || !this.#shipment.jobs.some(isOpen)) this.#finish();
  }

  #giveUp(): void {
    const { id } = this.#colo;
    const problems = [...this.#asked].map(([peer, problem]) => `${peer.id} ${problem}`).join("; ");
    const cause = this.#holders.length === 0 ? "no other colo satisfies its policy" : problems || "time ran out";
    const last = this.#crowded
      ? failure("overloaded", `${id} has too many requests in flight to the key's holders`)
      : failure("no_holder_reachable", `no holder of the key is reachable from ${id}: ${cause}`);
    for (const job of this.#shipment.jobs) job.outcome ??= this.#refusals.get(job) ?? last;
    this.#finish();
  }

  #finish(): void {
    this.#over = true;
    // Attempts that lost still have places to give back.
    if (this.#running > 0) inBackground(Promise.all(this.#attempts));
    this.#done.resolve();
  }
}
