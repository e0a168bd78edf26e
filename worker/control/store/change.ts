import { sha256Hex } from "../../../core/encoding.ts";
import { signRecord } from "../../../core/records.ts";
import type { Signer } from "../../../core/signed.ts";
import type { AuditEntry } from "../../../schemas/audit.ts";
import type { Position } from "../../../schemas/names.ts";
import { type RecordBody, type RecordKind, type RecordName, recordBodies } from "../../../schemas/records.ts";
import { Refusal } from "../refusal.ts";
import type { Database } from "./database.ts";

export type Actor = Pick<AuditEntry, "actor" | "owner">;

export const CONTROL_ITSELF: Actor = { actor: "control", owner: null };

export const FIRST_POSITION: Position = { epoch: 1, number: 0 };

/** An entry is one row, and Cloudflare allows a row 2 MB. */
const MAX_NOTED_BYTES = 500_000;

/** One transaction: the records that it publishes, and the audit entry that it becomes. */
export class Change {
  readonly entry: number;
  readonly time: number;
  readonly details: Record<string, unknown> = {};
  /** The colos that have something new to fetch; null stands for all of them. */
  readonly audiences = new Set<string | null>();
  /** The colos that the caller is waiting for, such as the holders of a new key. */
  readonly urgent = new Set<string>();
  head: Position;
  readonly #db: Database;
  readonly #signer: Signer;
  readonly #previous: string;
  readonly #unlisted: Record<string, number> = {};
  #notedBytes = 0;

  constructor(db: Database, signer: Signer, head: Position, time: number) {
    const last = db.first<{ number: number; signed: string }>("SELECT * FROM audit ORDER BY number DESC LIMIT 1");
    this.entry = (last?.number ?? 0) + 1;
    this.#previous = last ? sha256Hex(last.signed) : "";
    this.#db = db;
    this.#signer = signer;
    this.head = head;
    this.time = time;
  }

  /** A null body publishes a deletion. Returns the record's number. */
  publish<Kind extends RecordKind>(
    name: RecordName<Kind>,
    body: RecordBody<Kind> | null,
    audience: string | null = null,
  ): number {
    // A colo stops following the feed at a record that it cannot read, so none may ever be signed.
    const fault = recordBodies[name.split("/")[0] as RecordKind].nullable().safeParse(body).error?.issues[0];
    if (fault) throw new Refusal("bad_request", `${fault.path.join(".")} is out of range: ${fault.message}`);
    this.head = { epoch: this.head.epoch, number: this.head.number + 1 };
    this.#db.put("records", { name, ...this.head, audience, signed: signRecord(this.#signer, this.head, name, body) });
    this.audiences.add(audience);
    return this.head.number;
  }

  /** Adds to a list in the audit entry's details. Once the entry is full, `unlisted` counts what is left out. */
  note(list: string, item: unknown): void {
    this.#notedBytes += JSON.stringify(item).length;
    if (this.#notedBytes > MAX_NOTED_BYTES) {
      this.#unlisted[list] = (this.#unlisted[list] ?? 0) + 1;
      this.details.unlisted = this.#unlisted;
      return;
    }
    this.details[list] ??= [];
    (this.details[list] as unknown[]).push(item);
  }

  countNoted(list: string): number {
    return ((this.details[list] as unknown[] | undefined)?.length ?? 0) + (this.#unlisted[list] ?? 0);
  }

  record({ actor, owner }: Actor, action: string): void {
    const time = new Date(this.time).toISOString();
    const entry: AuditEntry = {
      version: 1,
      number: this.entry,
      time,
      actor,
      owner,
      action,
      details: this.details,
      previous: this.#previous,
    };
    this.#db.put("audit", { number: this.entry, signed: this.#signer.sign("audit", entry) });
    this.#db.setMeta("head", this.head);
  }
}
