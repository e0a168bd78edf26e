import { modelledRtt } from "../../core/latency/index.ts";
import { type CompiledAttributes, normaliseSite, satisfying, Vocabulary } from "../../core/policy.ts";
import type { Verdict } from "../../schemas/estimate.ts";
import type { ColoSpec, ColoState } from "../../schemas/fleet.ts";

export const DEFAULT_MIN_HOLDERS = 3;
const MAX_LISTED = 5;

/** A colo of the inventory, or a row of a fleet file, which has no state and is taken to be serving. */
export type FleetColo = Omit<ColoSpec, "url"> & { state?: ColoState };

/** Decides whether policies have enough holders in one fleet. */
export class Judge {
  readonly vocabulary: Vocabulary;
  /** The colos that take traffic, relays included, with their names normalised. */
  readonly serving: FleetColo[];
  readonly #colos: FleetColo[];
  readonly #attributes: CompiledAttributes[];

  /** `vocabulary` is that of `colos` unless given. */
  constructor(colos: FleetColo[], vocabulary?: Vocabulary) {
    const sites = colos.map(normaliseSite);
    this.vocabulary = vocabulary ?? new Vocabulary(sites);
    this.serving = sites.filter(isServing);
    this.#colos = sites.filter((colo) => !colo.relay && colo.state !== "removed");
    this.#attributes = this.#colos.map((colo) => this.vocabulary.attributesOf(colo));
  }

  /** A `null` policy means everywhere. Throws PolicyError if the text is not a valid policy. */
  verdict(policy: string | null, minHolders: number = DEFAULT_MIN_HOLDERS): Verdict {
    const { canonical, abe } = this.vocabulary.compile(policy);
    const matching = this.#matching(abe);
    const holders = matching.filter(isServing);
    const accepted = holders.length >= minHolders;
    return {
      policy: canonical || null,
      accepted,
      holders: holders.map((colo) => colo.id),
      min_holders: minHolders,
      refusal: accepted ? null : this.#refusal(canonical, matching, minHolders),
    };
  }

  #matching(abe: string): FleetColo[] {
    const satisfied = satisfying(abe, this.#attributes);
    return this.#colos.filter((_, index) => satisfied[index]);
  }

  /** Shows which side of an `and` is the narrow one. */
  #countParts(canonical: string): string[] {
    const { kind, members } = this.vocabulary.read(canonical);
    if (kind !== "and" || members.length > MAX_LISTED) return [];
    const count = (text: string): number => this.#matching(this.vocabulary.compile(text).abe).filter(isServing).length;
    return [`Taken alone, ${members.map(({ text }) => `\`${text}\` has ${count(text)}`).join(", ")}.`];
  }

  #refusal(canonical: string, matching: FleetColo[], minHolders: number): Verdict["refusal"] {
    const holders = matching.filter(isServing);
    const idle = matching.filter((colo) => !isServing(colo)).map((colo) => `${colo.id} (${colo.state})`);
    const candidates = this.serving.filter((colo) => !colo.relay);
    const count = holders.length === 1 ? "1 holder" : `${holders.length || "no"} holders`;
    const named = holders.length > 0 ? ` (${listSome(holders.map((colo) => colo.id))})` : "";
    const sentences = [`The policy has ${count} in service${named}, and the setting min-holders is ${minHolders}.`];
    if (idle.length > 0) sentences.push(`Satisfying it but not in service: ${listSome(idle)}.`);
    if (candidates.length < minHolders) {
      const relays = candidates.length < this.serving.length ? ", not counting relays" : "";
      sentences.push(`The whole fleet has ${candidates.length} in service${relays}: add colos or lower min-holders.`);
      return { message: sentences.join(" "), reason: sentences.join(" "), suggestion: null };
    }
    sentences.push(...this.#countParts(canonical));
    const suggestion = this.vocabulary.smallestChange(canonical, minHolders, byDistance(candidates, matching[0]));
    const advice = suggestion
      ? `${suggestion.summary}: \`${suggestion.policy}\` has ${suggestion.holders}.`
      : "Widen the policy, add colos or lower min-holders.";
    return { message: [...sentences, advice].join(" "), reason: sentences.join(" "), suggestion: suggestion ?? null };
  }
}

/** One verdict. To judge many policies against one fleet, keep a `Judge`. */
export function verdict(input: { policy: string | null; colos: FleetColo[]; minHolders?: number }): Verdict {
  return new Judge(input.colos).verdict(input.policy, input.minHolders);
}

function isServing(colo: FleetColo): boolean {
  return (colo.state ?? "serving") === "serving";
}

function byDistance(colos: FleetColo[], anchor: FleetColo | undefined): FleetColo[] {
  return anchor ? colos.toSorted((a, b) => modelledRtt(anchor, a) - modelledRtt(anchor, b)) : colos;
}

function listSome(names: string[]): string {
  return (
    names.slice(0, MAX_LISTED).join(", ") + (names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "")
  );
}
