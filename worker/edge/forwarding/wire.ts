// What two colos say to each other, and its sealing.
import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { Channel } from "#wasm";
import { base64 } from "../../../core/encoding.ts";
import { DEADLINE_MS, MAX_BATCH, MAX_SIGN_BODY_BYTES, SignFailure } from "../../../schemas/edge.ts";
import { MAX_COLOS } from "../../../schemas/fleet.ts";
import { Id, Position, TokenHash } from "../../../schemas/names.ts";
import { recordName } from "../../../schemas/records.ts";
import type { Colo } from "../colo.ts";
import { Cache } from "../sharing.ts";

export const FORWARD_PATH = "/v1/forward";
export const SENDER_HEADER = "geokey-from";
export const MAX_FORWARD_BYTES = MAX_SIGN_BODY_BYTES + 1024;

const REPLAY = { window: 1024, sessions: 512 };

export const Forward = z.strictObject({
  /** Random for each isolate and peer. With `number`, it names this forward and no other. */
  session: z.string().max(36),
  number: z.int().positive(),
  zone: Id,
  token_hash: TokenHash,
  /** How far the sender has read the feed. */
  position: Position,
  deadline_ms: z.int().min(0).max(DEADLINE_MS),
  items: z.array(z.unknown()).max(MAX_BATCH),
});
export type Forward = z.infer<typeof Forward>;

export const Answer = z.strictObject({
  position: Position,
  /** A signature in base64, a refusal, or null if the holder cannot open that key. */
  outcomes: z.array(z.union([z.string(), SignFailure, z.null()])),
});
export type Answer = z.infer<typeof Answer>;

const FastForward = z.compile(Forward);
const FastAnswer = z.compile(Answer);

/** This colo's end of the channel to one peer. Opening throws unless that peer sealed the bytes for that purpose. */
export class PeerChannel {
  readonly #channel: Channel;
  readonly #outward: string;
  readonly #inward: string;
  readonly #session = crypto.randomUUID();
  #sent = 0;

  constructor(channel: Channel, self: string, peer: string) {
    this.#channel = channel;
    this.#outward = `${self}>${peer}`;
    this.#inward = `${peer}>${self}`;
  }

  sealForward(content: Omit<Forward, "session" | "number">): {
    sealed: Uint8Array;
    openAnswer(sealed: Uint8Array): Answer;
  } {
    const forward: Forward = { session: this.#session, number: ++this.#sent, ...content };
    return {
      sealed: this.#seal(`forward ${this.#outward}`, forward),
      openAnswer: (sealed) => FastAnswer.parse(this.#open(answerContext(this.#inward, forward), sealed)),
    };
  }

  openForward(sealed: Uint8Array): Forward {
    return FastForward.parse(this.#open(`forward ${this.#inward}`, sealed));
  }

  sealAnswer(forward: Forward, answer: Answer): Uint8Array {
    return this.#seal(answerContext(this.#outward, forward), answer);
  }

  #seal(context: string, value: unknown): Uint8Array {
    return this.#channel.seal(context, JSON.stringify(value));
  }

  #open(context: string, sealed: Uint8Array): unknown {
    return JSON.parse(this.#channel.open(context, sealed));
  }
}

function answerContext(direction: string, { session, number }: Forward): string {
  return `answer ${direction} ${session} ${number}`;
}

export class Channels {
  readonly #colo: Colo;
  readonly #channels = new Cache<PeerChannel>(MAX_COLOS);
  /** For each session, the highest number seen in each residue class. */
  readonly #seen = new LRUCache<string, Float64Array>({ max: REPLAY.sessions });

  constructor(colo: Colo) {
    this.#colo = colo;
    colo.records.onChange((change) => (change ? this.#channels.delete(change.name) : this.#channels.clear()));
  }

  peek(peer: string): PeerChannel | undefined {
    return this.#channels.peek(recordName.colo(peer));
  }

  /** Nothing for a colo that is not in the directory, as a revoked one is not. */
  to(peer: string): Promise<PeerChannel | undefined> {
    const { id, identity, records } = this.#colo;
    const name = recordName.colo(peer);
    return this.#channels.get(name, async () => {
      const record = await records.read(name);
      return record && new PeerChannel(identity.channelTo(base64.decode(record.identity)), id, peer);
    });
  }

  /** True the first time only. Forwards may arrive out of order by up to `REPLAY.window`. */
  isFresh(sender: string, { session, number }: Forward): boolean {
    const key = `${sender} ${session}`;
    const seen = this.#seen.get(key) ?? new Float64Array(REPLAY.window);
    this.#seen.set(key, seen);
    if (number <= (seen[number % REPLAY.window] ?? 0)) return false;
    seen[number % REPLAY.window] = number;
    return true;
  }
}
