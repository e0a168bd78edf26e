// A TCP proxy on loopback in front of a colo, for faults that the colo's own code knows nothing of.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export class FaultyLink {
  /** Every so many requests, the connection is reset instead. Zero is never. */
  dropEvery = 0;
  dropped = 0;
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer({ noDelay: true }, (near) => this.#relay(near));
  #target = 0;
  #writes = 0;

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
    near.on("data", (chunk) => {
      const startsForward = chunk.subarray(0, 4).toString() === "POST";
      if (startsForward && this.dropEvery > 0 && ++this.#writes % this.dropEvery === 0) {
        this.dropped++;
        near.resetAndDestroy();
      } else far.write(chunk);
    });
  }
}
