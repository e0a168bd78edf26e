import { Mutex } from "async-mutex";
import { base64, hex, randomBytes } from "../../core/encoding.ts";
import { Signer } from "../../core/signed.ts";
import type { Position } from "../../schemas/names.ts";
import type { KeyAuthority } from "../authority/authority.ts";
import { Presence } from "./feed/presence.ts";
import { Inventory } from "./fleet/inventory.ts";
import { Challenges } from "./keys/challenges.ts";
import { type Actor, Change, FIRST_POSITION } from "./store/change.ts";
import { Database, type SqlStorage } from "./store/database.ts";
import { prepareDatabase } from "./store/schema.ts";

export type AuthorityClient = Pick<KeyAuthority, keyof KeyAuthority>;

/** All that control needs from where it runs. */
export interface Runtime {
  storage: SqlStorage;
  authority: AuthorityClient;
  now(): number;
  /** Asks for `reconcile` to run soon. */
  wake(): void;
  defaultMinHolders: number;
  /** How `geokey dev` runs the fleet: on bare loopback, or with each link delayed. */
  simulation?: "loopback" | "latency";
}

/** The state that every part of control shares. Stored state changes only through `commit`. */
export class ControlPlane {
  readonly runtime: Runtime;
  readonly db: Database;
  readonly authority: AuthorityClient;
  readonly signer: Signer;
  readonly recoveryHash: string;
  readonly presence: Presence;
  readonly challenges = new Challenges();
  /** The hashes of colo credentials that called during a restore, and that no record so far accounts for. */
  readonly strangers = new Set<string>();
  startedAt: number;
  head: Position;
  #inventory?: Inventory;
  readonly #lock = new Mutex();

  static async open(runtime: Runtime): Promise<ControlPlane> {
    const { signing_seed, recovery_hash } = await runtime.authority.controlSecrets();
    return new ControlPlane(runtime, new Signer(base64.decode(signing_seed)), recovery_hash);
  }

  private constructor(runtime: Runtime, signer: Signer, recoveryHash: string) {
    this.runtime = runtime;
    this.db = new Database(runtime.storage);
    this.authority = runtime.authority;
    this.signer = signer;
    this.recoveryHash = recoveryHash;
    this.startedAt = runtime.now();
    prepareDatabase(this.db);

    const stored = this.db.getMeta<string>("signing_key");
    if (stored === undefined) this.db.setMeta("signing_key", this.signingKey);
    else if (stored !== this.signingKey)
      throw new Error("the root secret is not the one that control's database was made with");
    this.head = this.db.getMeta("head") ?? FIRST_POSITION;
    this.presence = new Presence(this.db, runtime.now);
  }

  get signingKey(): string {
    return base64.encode(this.signer.publicKey);
  }

  get inventory(): Inventory {
    this.#inventory ??= new Inventory(this.db);
    return this.#inventory;
  }

  inventoryChanged(): void {
    this.#inventory = undefined;
  }

  now(): number {
    return this.runtime.now();
  }

  /**
   * Work that reads state, waits for the authority and then commits runs in here, so that a revocation cannot fall in
   * between. Nothing in here waits for a colo.
   */
  exclusively<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    return this.#lock.runExclusive(work);
  }

  commit<Result>(actor: Actor, action: string, apply: (change: Change) => Result): Result {
    const change = new Change(this.db, this.signer, this.head, this.now());
    const result = this.#transact(() => {
      const applied = apply(change);
      change.record(actor, action);
      return applied;
    });
    this.head = change.head;
    this.presence.announce(change);
    this.runtime.wake();
    return result;
  }

  /** Runs a change and rolls it back, so that a preview cannot differ from the real thing. */
  rehearse<Result>(apply: (change: Change) => Result): Result {
    const rollback = new Error("rehearsal");
    let result: Result | undefined;
    try {
      this.#transact(() => {
        result = apply(new Change(this.db, this.signer, this.head, this.now()));
        throw rollback;
      });
    } catch (error) {
      if (error !== rollback) throw error;
    }
    return result as Result;
  }

  #transact<Result>(body: () => Result): Result {
    const inventory = this.#inventory;
    try {
      return this.db.transaction(body);
    } catch (error) {
      this.#inventory = inventory;
      throw error;
    }
  }
}

export function newId(): string {
  return hex.encode(randomBytes(16));
}

export function isoTime<Time extends number | null>(time: Time): Time extends number ? string : null;
export function isoTime(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}
