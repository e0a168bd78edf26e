import type { Signed } from "./client.ts";

/** No load outlasts this, whatever becomes of its test. */
export const MAX_LOAD_MS = 600_000;

/** Callers that each send one request after another, until stopped. */
export class Load {
  sent = 0;
  readonly failures: string[] = [];
  readonly signers = new Map<string, number>();
  readonly #callers: Promise<void>[] = [];
  readonly #end = Date.now() + MAX_LOAD_MS;
  readonly #limit: number;
  #stopped = false;

  constructor(limit = 1_000_000) {
    this.#limit = limit;
  }

  /** Returns a function that stops this caller alone. */
  add(name: string, send: () => Promise<Signed>, pauseMs = 0): () => Promise<void> {
    let stopped = false;
    const call = async () => {
      while (!stopped && !this.#stopped && this.sent < this.#limit && Date.now() < this.#end) {
        this.sent++;
        const { signedBy, text } = await send().catch((error) => ({ signedBy: undefined, text: String(error) }));
        if (signedBy) this.signers.set(signedBy, (this.signers.get(signedBy) ?? 0) + 1);
        else this.failures.push(`${name}: ${text}`);
        if (pauseMs) await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    };
    const caller = call();
    this.#callers.push(caller);
    return () => {
      stopped = true;
      return caller;
    };
  }

  async finished(): Promise<void> {
    await Promise.all(this.#callers);
  }

  stop(): Promise<void> {
    this.#stopped = true;
    return this.finished();
  }
}
