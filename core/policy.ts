import {
  policyAttributes,
  policyCanonicalise,
  policyCompile,
  policyComplete,
  policyEdit,
  policyGoverningState,
  policyHighlight,
  policyNormaliseCountry,
  policyNormaliseSite,
  policyPlaceName,
  policyRead,
  policyRegionsOf,
  policySatisfying,
  policySmallestChange,
  policyVocabulary,
} from "#wasm";

/** The inventory's own columns. Only `region` and `compliance` take several values. */
export type Labels = Record<string, string[]>;

/** What a colo key is issued for. */
export type CompiledAttributes = Record<string, string>;

export interface Site {
  id: string;
  country: string;
  lon: number;
  relay: boolean;
  labels: Labels;
}

export interface CompiledPolicy {
  /** Empty for "everywhere". */
  canonical: string;
  /** Goes to `publicKey.encrypt`. */
  abe: string;
}

/** Offsets in a policy's text count UTF-16 code units. */
export interface Span {
  start: number;
  end: number;
}

export interface PolicyToken extends Span {
  kind: "keyword" | "label" | "value" | "punctuation" | "invalid";
}

/** Everything that could replace the span, not yet narrowed by what has been typed. */
export interface Completions extends Span {
  options: { kind: "keyword" | "label" | "value"; text: string; detail?: string }[];
}

/** A node of a policy's canonical tree, in which `not` sits only on tests. */
export type Reading = {
  text: string;
  /** Completes "Colos that are ...". */
  phrase: string;
  members: Reading[];
} & ({ kind: "and" | "or" } | { kind: "test"; label: string; value: string; negated: boolean });

export type Explanation = Reading & { satisfied: boolean; reason?: string; members: Explanation[] };

export interface PolicyChange {
  policy: string;
  summary: string;
  holders: number;
}

/** A refused policy or inventory entry. The message is whole: it includes the position and the suggestion. */
export class PolicyError extends Error {
  override readonly name = "PolicyError";
  /** The cause alone, for showing in place. */
  readonly reason: string;
  /** Both are 0 when the fault is not at one place in a policy's text. */
  readonly start: number;
  readonly end: number;
  /** Text that could replace the span. */
  readonly suggestion?: string;

  constructor(fault: Omit<PolicyError, "name">) {
    super(fault.message);
    this.reason = fault.reason;
    this.start = fault.start;
    this.end = fault.end;
    this.suggestion = fault.suggestion;
  }
}

/** The labels and values that an inventory names, plus the built-in ones. A `null` policy means everywhere. */
export class Vocabulary {
  readonly #sites: SiteData[];
  readonly #terms: { sets: string[]; singles: string[] };

  constructor(sites: Site[]) {
    this.#sites = sites.map(siteData);
    this.#terms = call(policyVocabulary, this.#sites);
  }

  compile(text: string | null): CompiledPolicy {
    // A policy that went missing on its way here must not come out as "everywhere".
    return call(policyCompile, this.#terms, text === null ? undefined : (text ?? ""));
  }

  /** A relay gets the reserved label alone. */
  attributesOf(site: Site): CompiledAttributes {
    // Only sets give a colo labels that it does not have itself; copying every colo id for each colo would be quadratic.
    return call(policyAttributes, { sets: this.#terms.sets, singles: [] }, siteData(site));
  }

  complete(text: string, cursor: number): Completions {
    return policyComplete(this.#terms, text, cursor);
  }

  read(text: string): Reading {
    return call(policyRead, this.#terms, text, undefined);
  }

  /** Which parts of the policy the site satisfies, and for each test the fact that decides it. */
  explain(text: string, site: Site): Explanation {
    return call(policyRead, this.#terms, text, siteData(site));
  }

  /** The policy, changed to admit one country or colo. Lifting its only bar gives `null`. */
  allow(text: string | null, label: "country" | "colo", value: string): string | null {
    return call(policyEdit, this.#sites, text, `${label}: ${value}`, true) ?? null;
  }

  /** The policy, changed to exclude one country or colo. */
  bar(text: string | null, label: "country" | "colo", value: string): string {
    return call(policyEdit, this.#sites, text, `${label}: ${value}`, false) as string;
  }

  /** The one edit that gives `minimum` holders among `candidates`, which come nearest first, and admits the fewest. */
  smallestChange(text: string, minimum: number, candidates: Site[]): PolicyChange | undefined {
    return call(policySmallestChange, this.#terms, text, minimum, candidates.map(siteData));
  }
}

/** The one normaliser of ids, countries and labels. A built-in region is derived, so it is never kept as a label. */
export function normaliseSite<T extends Site>(site: T): T {
  const { id, country, terms } = call(policyNormaliseSite, siteData(site));
  const labels = new Map<string, string[]>();
  for (let index = 0; index < terms.length; index += 2) {
    labels.set(terms[index], [...(labels.get(terms[index]) ?? []), terms[index + 1]]);
  }
  return { ...site, id, country, labels: Object.fromEntries(labels) };
}

export function normaliseCountry(code: string): string {
  return call(policyNormaliseCountry, code);
}

/** `FR` for Réunion, and for France itself. */
export function governingState(country: string): string {
  return call(policyGoverningState, country);
}

/** The built-in regions of a place, given a normalised country code. */
export function regionsOf(place: { country: string; lon: number }): string[] {
  return policyRegionsOf(place.country, place.lon);
}

/** The English name of a country or built-in region, as it would stand in a sentence; otherwise the code. */
export function placeName(label: "country" | "region", code: string): string {
  return policyPlaceName(label, code) ?? code;
}

/** The canonical text with no vocabulary check, to recognise a policy that is already in use. */
export function canonicalise(text: string): string {
  return call(policyCanonicalise, text);
}

export function satisfying(abePolicy: string, attributes: CompiledAttributes[]): boolean[] {
  return call(policySatisfying, abePolicy, attributes);
}

/** For highlighting, so it accepts any text. */
export function tokenise(text: string): PolicyToken[] {
  return policyHighlight(text);
}

interface SiteData extends Omit<Site, "labels"> {
  /** Labels and values in turn. */
  terms: string[];
}

function siteData({ id, country, lon, relay, labels }: Site): SiteData {
  const terms = Object.entries(labels).flatMap(([label, values]) => values.flatMap((value) => [label, value]));
  // An accent can be one character or two, and both must give the same label.
  return { id, country, lon, relay, terms: terms.map((text) => text.normalize()) };
}

function call<Args extends unknown[], Result>(binding: (...args: Args) => Result, ...args: Args): Result {
  try {
    return binding(...args);
  } catch (error) {
    throw error instanceof Error && error.name === "PolicyError" ? new PolicyError(error as PolicyError) : error;
  }
}
