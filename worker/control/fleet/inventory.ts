import { type CompiledAttributes, satisfying, Vocabulary } from "../../../core/policy.ts";
import type { ColoSpec, ColoState } from "../../../schemas/fleet.ts";
import { type FleetColo, Judge } from "../../../sdk/estimate/verdict.ts";
import { notFound, Refusal } from "../refusal.ts";
import type { Database } from "../store/database.ts";

const COUNTING_STEP = 16;

export interface ColoRow {
  id: string;
  spec: string;
  state: ColoState;
  invitation_hash: string | null;
  invitation_expires_at: number | null;
  identity: string | null;
  credential_hash: string | null;
  attributes: string | null;
}

export interface InventoryColo extends Omit<ColoRow, "spec" | "attributes"> {
  spec: ColoSpec;
  /** What its colo keys are issued for, once it has enrolled. */
  attributes: CompiledAttributes | null;
}

export interface EnrolledColo extends InventoryColo {
  identity: string;
  credential_hash: string;
  attributes: CompiledAttributes;
}

export const isRetired = ({ state }: InventoryColo): boolean => state === "revoked" || state === "removed";
export const isEnrolled = (colo: InventoryColo): colo is EnrolledColo =>
  colo.state === "serving" || colo.state === "draining";
export const isHolderInService = ({ state, spec }: InventoryColo): boolean => state === "serving" && !spec.relay;

/** A snapshot of the `colos` table, and of what follows from it. Replaced whenever the table changes. */
export class Inventory {
  readonly all: InventoryColo[];
  /** Those that have not been revoked or removed. */
  readonly current: InventoryColo[];
  readonly enrolled: EnrolledColo[];
  readonly #byId: Map<string, InventoryColo>;
  readonly #byCredential: Map<string | null, InventoryColo>;
  readonly #setLabelsEverGranted: string[];
  readonly #satisfying = new Map<string, EnrolledColo[]>();
  #judge?: Judge;
  #vocabulary?: Vocabulary;

  constructor(db: Database) {
    this.all = db
      .all<ColoRow>("SELECT * FROM colos ORDER BY id")
      .map((row) => ({ ...row, spec: JSON.parse(row.spec), attributes: JSON.parse(row.attributes ?? "null") }));
    this.current = this.all.filter((colo) => !isRetired(colo));
    this.enrolled = this.all.filter(isEnrolled);
    this.#byId = new Map(this.all.map((colo) => [colo.id, colo]));
    this.#byCredential = new Map(this.all.map((colo) => [colo.credential_hash, colo]));
    // Only the labels compiled from a set, such as `compliance.fips`, have a dot.
    this.#setLabelsEverGranted = db.column(
      "SELECT DISTINCT key FROM grants, json_each(attributes) WHERE instr(key, '.')",
    );
  }

  /** As the estimator takes it. */
  get fleet(): FleetColo[] {
    return this.current.map(({ spec, state }) => ({ ...spec, state }));
  }

  /** Says what a new policy may name, and whether it has enough holders. */
  get judge(): Judge {
    this.#judge ??= new Judge(this.fleet);
    return this.#judge;
  }

  /** Still says no to a value that no colo has any more, or policies that negate it would lose all their holders. */
  attributesFor(spec: ColoSpec): CompiledAttributes {
    this.#vocabulary ??= new Vocabulary(this.current.map((colo) => colo.spec));
    const denied = spec.relay ? [] : this.#setLabelsEverGranted.map((label) => [label, "no"]);
    return { ...Object.fromEntries(denied), ...this.#vocabulary.attributesOf(spec) };
  }

  find(id: string): InventoryColo | undefined {
    return this.#byId.get(id.toUpperCase());
  }

  require(id: string): InventoryColo {
    const colo = this.find(id) ?? notFound(`colo ${id}`);
    if (isRetired(colo)) throw new Refusal("conflict", `colo ${colo.id} was ${colo.state}; an id is never used again`);
    return colo;
  }

  isEnrolled(id: string): boolean {
    const colo = this.find(id);
    return colo !== undefined && isEnrolled(colo);
  }

  byCredential(hash: string): InventoryColo | undefined {
    return this.#byCredential.get(hash);
  }

  byInvitation(hash: string): InventoryColo | undefined {
    return this.current.find((colo) => colo.invitation_hash === hash);
  }

  /** Stops counting at `enough`, which for most policies spares evaluating most of the fleet. */
  countHolders(abePolicy: string, enough: number): number {
    const inService = this.enrolled.filter(isHolderInService);
    let holders = 0;
    for (let start = 0; start < inService.length && holders < enough; start += COUNTING_STEP) {
      holders += filterSatisfying(abePolicy, inService.slice(start, start + COUNTING_STEP)).length;
    }
    return holders;
  }

  /** Every enrolled colo that can open the policy, relays and draining colos too. */
  satisfying(abePolicy: string): EnrolledColo[] {
    let colos = this.#satisfying.get(abePolicy);
    if (!colos) {
      colos = filterSatisfying(abePolicy, this.enrolled);
      this.#satisfying.set(abePolicy, colos);
    }
    return colos;
  }
}

export function filterSatisfying<Bearer extends { attributes: CompiledAttributes }>(
  abePolicy: string,
  bearers: Bearer[],
): Bearer[] {
  const satisfied = satisfying(
    abePolicy,
    bearers.map(({ attributes }) => attributes),
  );
  return bearers.filter((_, index) => satisfied[index]);
}
