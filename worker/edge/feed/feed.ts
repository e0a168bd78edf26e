// One exchange with control: fetch a page, store it, and answer what it asks.
import { proofMessage } from "../../../core/enrolment.ts";
import { isAfter, RecordError, verifyRecord } from "../../../core/records.ts";
import { defaultScheme } from "../../../core/signing/schemes.ts";
import type { FeedPage, KeyName } from "../../../schemas/feed.ts";
import type { Position } from "../../../schemas/names.ts";
import { recordName } from "../../../schemas/records.ts";
import type { Colo } from "../colo.ts";
import { messageOf } from "../errors.ts";
import { type ControlClient, ControlRefusal } from "./control.ts";
import type { RecordStore, Standing } from "./store.ts";

export class Feed {
  readonly #colo: Colo;
  readonly #store: RecordStore;
  readonly #control: ControlClient;
  readonly #onChange: () => void;
  #enrolled: boolean;
  /** Why the last exchange failed, if it did. */
  problem = "";
  lastContact = 0;
  lag = 0;

  constructor(colo: Colo, store: RecordStore, control: ControlClient, onChange: () => void) {
    this.#colo = colo;
    this.#store = store;
    this.#control = control;
    this.#onChange = onChange;
    this.#enrolled = store.state.position.epoch > 0;
  }

  /** Stores the next page. Returns nothing if that failed, and `problem` then says why. */
  async pull(waitMs: number): Promise<FeedPage | undefined> {
    try {
      if (!this.#enrolled) await this.#enrol();
      const page = await this.#follow(waitMs);
      this.#keep(page);
      if (this.problem) this.#colo.activity.log("info", "feed_resumed");
      this.problem = "";
      return page;
    } catch (error) {
      const problem = messageOf(error);
      const outOfStep = error instanceof RecordError || (error instanceof ControlRefusal && error.code === "conflict");
      if (outOfStep) this.#colo.activity.raise(`the feed has stopped: ${problem}`);
      else if (!this.problem) this.#colo.activity.log("warn", "feed_failed", { problem });
      this.problem = problem;
      return undefined;
    }
  }

  async answer(page: FeedPage): Promise<void> {
    const warn = (error: unknown): void =>
      this.#colo.activity.log("warn", "answer_failed", { problem: messageOf(error) });
    for (const challenge of page.challenges) await this.#prove(challenge).catch(warn);
    if (page.send_records_after) await this.#sendHeldRecords(page.send_records_after).catch(warn);
  }

  async #enrol(): Promise<void> {
    try {
      await this.#control.enrol();
      this.#enrolled = true;
      if (this.#store.state.standing === "refused") this.#stand("joining");
    } catch (error) {
      if (!(error instanceof ControlRefusal)) throw error;
      if (this.#store.state.standing === "joining") this.#stand("refused");
      // The credential may be known even though the token no longer is.
      this.#enrolled = this.#store.state.position.epoch > 0;
      throw error;
    }
  }

  async #follow(waitMs: number): Promise<FeedPage> {
    try {
      return await this.#control.follow(this.#store.state.position, waitMs);
    } catch (error) {
      // A control that has merely forgotten this colo, as on an empty folder, must not stop it from signing.
      if (error instanceof ControlRefusal && error.code === "unauthenticated") this.#enrolled = false;
      if (error instanceof ControlRefusal && error.code === "forbidden") this.#stand("revoked");
      throw error;
    }
  }

  /** One bad record refuses its whole page. Skipping it could skip a deletion, and control would never see the lag. */
  #keep({ records, through, head }: FeedPage): void {
    const verified = records.map((signed) => ({ record: verifyRecord(this.#colo.verifier, signed), signed }));
    this.#store.add(verified, through);
    this.lastContact = Date.now();
    this.lag = Math.max(0, head.number - (head.epoch === through.epoch ? through.number : 0));
    if (!isAfter(head, through)) {
      this.#store.sweep();
      if (this.#store.locate(recordName.colo(this.#colo.id))) this.#stand("following");
    }
    this.#onChange();
  }

  #stand(standing: Standing): void {
    if (standing === this.#store.state.standing) return;
    this.#store.update({ standing });
    this.#colo.activity.log("info", "standing_changed", { standing });
    this.#onChange();
  }

  async #prove({ zone, key_id }: KeyName): Promise<void> {
    const record = await this.#colo.records.read(recordName.key(zone, key_id));
    if (!record) return;
    const key = (await this.#colo.keyring.open(record))?.key;
    if (!key) return;
    const signature = key.sign({ scheme: defaultScheme(key.type), form: "message", bytes: proofMessage(record) });
    await this.#control.prove({ zone, key_id, signature: signature.toBase64() });
  }

  async #sendHeldRecords(start: Position): Promise<void> {
    for (let after: Position | undefined = start; after; ) {
      const rows = this.#store.heldAfter(after);
      after = rows.at(-1);
      await this.#control.sendRecords(
        rows.flatMap((row) => row.signed ?? []),
        !after,
      );
    }
  }
}
