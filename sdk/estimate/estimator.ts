import type { Vocabulary } from "../../core/policy.ts";
import type { ColoEstimate, Estimate, Latency, PlaceEstimate, Redundancy, Traffic } from "../../schemas/estimate.ts";
import type { RoundTrip } from "../../schemas/fleet.ts";
import { type Origin, origins } from "./demand.ts";
import { type Route, Routes } from "./routes.ts";
import { roundMs, sum, summarise } from "./statistics.ts";
import { type FleetColo, Judge } from "./verdict.ts";

export interface FleetInput {
  colos: FleetColo[];
  roundTrips?: RoundTrip[];
  /** In place of population. */
  traffic?: Traffic;
  minHolders?: number;
}

/** A colo that takes traffic. */
interface Node extends FleetColo {
  index: number;
}

/** What one policy means for each colo, by index. */
interface Outcome {
  holds: boolean[];
  /** The holders, and under "everywhere" the relays too. */
  opens: boolean[];
  /** The nearest other holders. */
  targets: Route<Node>[][];
}

const TARGETS = 3;

/** Does once all that depends on the fleet alone, so that each estimate is quick enough for a keystroke. */
export class Estimator {
  readonly vocabulary: Vocabulary;
  readonly #judge: Judge;
  readonly #input: FleetInput;
  readonly #nodes: Node[];
  readonly #routes: Routes<Node>;
  readonly #origins: Origin[];
  readonly #shares: number[];
  readonly #regions: [string, number[]][];
  readonly #countries: [string, number[]][];

  constructor(input: FleetInput) {
    this.#input = input;
    this.#judge = new Judge(input.colos);
    this.vocabulary = this.#judge.vocabulary;
    this.#nodes = this.#judge.serving.map((colo, index) => ({ ...colo, index }));
    this.#routes = new Routes(this.#nodes, input.roundTrips ?? []);
    this.#origins = origins(this.#nodes, input.traffic);
    this.#shares = this.#nodes.map(() => 0);
    for (const { entry, share } of this.#origins) this.#shares[entry()] = (this.#shares[entry()] ?? 0) + share;
    this.#regions = groupIndexes(this.#origins.map((origin) => origin.regions));
    this.#countries = groupIndexes(this.#origins.map((origin) => [origin.country]));
  }

  /** A `null` policy means everywhere. Throws PolicyError if the text is not a valid policy. */
  estimate(policy: string | null): Estimate {
    const verdict = this.#judge.verdict(policy, this.#input.minHolders);
    const holders = new Set(verdict.holders);
    const holds = this.#nodes.map((node) => holders.has(node.id));
    const outcome = {
      holds,
      opens: holds.map((held) => held || policy === null),
      targets: this.#nodes.map(({ index }) => this.#routes.nearest(index, holds, TARGETS)),
    };
    const colos = this.#nodes.map((node) => this.#route(node, outcome));
    const added = this.#addedMs(
      outcome,
      holds.map(() => true),
    );
    const sources = new Set(colos.flatMap((colo) => colo.source ?? []));
    return {
      ...verdict,
      colos,
      weights: this.#input.traffic ? "traffic" : "population",
      source: sources.size > 1 ? "mixed" : ([...sources][0] ?? null),
      latency: this.#overall(added),
      regions: this.#regions.map(([code, members]) => this.#place(code, members, added)),
      countries: this.#countries.map(([code, members]) => this.#place(code, members, added)),
      redundancy: this.#redundancy(colos, outcome),
    };
  }

  #route({ id, index }: Node, outcome: Outcome): ColoEstimate {
    const targets = (outcome.targets[index] ?? []).map(({ peer, rttMs, source }) => ({
      id: peer.id,
      rtt_ms: roundMs(rttMs),
      source,
    }));
    const first = outcome.opens[index] ? { id, rtt_ms: 0, source: null } : targets[0];
    return {
      id,
      holder: outcome.holds[index] === true,
      nearest: first?.id ?? null,
      rtt_ms: first?.rtt_ms ?? null,
      source: first?.source ?? null,
      targets,
      share: this.#shares[index] ?? 0,
    };
  }

  /** For each origin, the round trip from the colo where it enters to the one that signs, while only some are `up`. */
  #addedMs({ holds, opens, targets }: Outcome, up: boolean[]): number[] {
    const signers = holds.map((held, index) => held && up[index] === true);
    const anySigner = signers.includes(true);
    const byColo = targets.map((known, index) => {
      if (opens[index]) return 0;
      if (!anySigner) return Infinity;
      return (known.find(({ peer }) => up[peer.index]) ?? this.#routes.nearest(index, signers, 1)[0])?.rttMs;
    });
    return this.#origins.map(({ entry }) => byColo[entry(up)] ?? Infinity);
  }

  #overall(added: number[]): Latency | null {
    return summarise(this.#origins.map((origin, index) => ({ ms: added[index] as number, weight: origin.share })));
  }

  #place(code: string, members: number[], added: number[]): PlaceEstimate {
    const inside = members.map((index) => ({ origin: this.#origins[index] as Origin, ms: added[index] as number }));
    const share = sum(inside.map(({ origin }) => origin.share));
    const samples = inside.map(({ origin, ms }) => ({ ms, weight: share > 0 ? origin.share : origin.population }));
    return { code, share, latency: summarise(samples) };
  }

  #redundancy(colos: ColoEstimate[], outcome: Outcome): Redundancy {
    const holders = this.#nodes.filter((node) => outcome.holds[node.index]);
    const forwarding = colos.filter((colo) => colo.source !== null);
    const forwarded = sum(forwarding.map((colo) => colo.share));
    const loads = new Map<string | null, number>();
    for (const { nearest, share } of forwarded > 0 ? forwarding : colos) {
      loads.set(nearest, (loads.get(nearest) ?? 0) + share);
    }
    const load = (node: Node): number => loads.get(node.id) ?? 0;
    const [busiest] = holders.toSorted((a, b) => load(b) - load(a));
    const without = (lost: (node: Node) => boolean): Latency | null =>
      this.#overall(
        this.#addedMs(
          outcome,
          this.#nodes.map((node) => !lost(node)),
        ),
      );
    return {
      holders: holders.length,
      cities: new Set(holders.map((node) => `${node.country} ${node.city.toLowerCase()}`)).size,
      countries: new Set(holders.map((node) => node.country)).size,
      forwarded_share: forwarded,
      busiest: busiest
        ? {
            id: busiest.id,
            country: busiest.country,
            share: forwarded > 0 ? load(busiest) / forwarded : 0,
            without_colo: without((node) => node === busiest),
            without_country: without((node) => node.country === busiest.country),
          }
        : null,
    };
  }
}

/** For each key in alphabetical order, the indexes of the lists that contain it. */
function groupIndexes(keysByIndex: string[][]): [string, number[]][] {
  const groups = new Map<string, number[]>();
  for (const [index, keys] of keysByIndex.entries()) {
    for (const key of keys) groups.set(key, [...(groups.get(key) ?? []), index]);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1));
}
