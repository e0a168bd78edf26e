// A TCP proxy on loopback in front of a colo, for faults that the colo's own code knows nothing of.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout } from "node:timers/promises";

const SLOW_MS = 1000;

export class FaultyLink {
  /** Every so many forwards, the connection is reset instead. Zero is never. */
  dropEvery = 0;
  dropped = 0;
  /** Every so many forwards, one is held back for a second. */
  slowEvery = 0;
  slowed = 0;
  readonly #roundTripMs: number;
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer({ noDelay: true }, (near) => this.#relay(near));
  #target = 0;
  #forwards = 0;

  constructor(roundTripMs = 0) {
    this.#roundTripMs = roundTripMs;
  }

  /** Returns the URL to call in place of `coloUrl`. */
  async open(coloUrl: string): Promise<string> {
    this.#target = Number(new URL(coloUrl).port);
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #relay(near: Socket): void {
    const far = connect({ host: "127.0.0.1", port: this.#target, noDelay: true });
    for (const socket of [near, far]) {
      this.#sockets.add(socket);
      socket.on("error", () => {});
      socket.on("close", () => {
        this.#sockets.delete(socket);
        near.destroy();
        far.destroy();
      });
    }
    far.pipe(near);
    // Chained, so that a late chunk is not overtaken by the next.
    let delivered: Promise<unknown> = Promise.resolve();
    near.on("data", (chunk) => {
      const forward = chunk.subarray(0, 4).toString() === "POST" ? ++this.#forwards : Number.NaN;
      if (forward % this.dropEvery === 0) {
        this.dropped++;
        near.resetAndDestroy();
        return;
      }
      const slow = forward % this.slowEvery === 0;
      if (slow) this.slowed++;
      const delayMs = this.#roundTripMs + (slow ? SLOW_MS : 0);
      delivered = Promise.all([delivered, delayMs && setTimeout(delayMs)]).then(() => far.write(chunk));
    });
  }
}
