// The launcher binds each port and hands the socket to workerd, so a port cannot be lost between choosing and using it.
import { once } from "node:events";
import { type AddressInfo, createServer, isIPv6, type Server } from "node:net";
import { codeOf } from "../errors.ts";

export const LOOPBACK = "127.0.0.1";
const BACKLOG = 4096;

export interface Address {
  host: string;
  port: number;
}

export class Listener implements Address {
  readonly host: string;
  readonly port: number;
  #server?: Promise<Server>;
  /** Processes that are being started with this socket. */
  #borrowers = 0;

  static async open(address: Address): Promise<Listener> {
    return new Listener(await bind(address));
  }

  /** On loopback, at `port` if that is free. */
  static preferring(port: number): Promise<Listener> {
    return Listener.open({ host: LOOPBACK, port }).catch(() => Listener.open({ host: LOOPBACK, port: 0 }));
  }

  private constructor(server: Server) {
    const { address, port } = server.address() as AddressInfo;
    this.host = address;
    this.port = port;
    this.#server = Promise.resolve(server);
  }

  url(protocol: "http" | "https" = "http"): string {
    return `${protocol}://${isIPv6(this.host) ? `[${this.host}]` : this.host}:${this.port}`;
  }

  /** The listening socket's file descriptor, bound again if it was released. */
  async descriptor(): Promise<number> {
    this.#borrowers++;
    this.#server ??= bind(this);
    const server = await this.#server.catch((error) => {
      this.release();
      throw error;
    });
    // Node has no public way to pass a server's socket to a program that is not Node.
    return (server as unknown as { _handle: { fd: number } })._handle.fd;
  }

  /** Leaves the socket to the processes that inherited it. */
  release(): void {
    this.#borrowers = Math.max(0, this.#borrowers - 1);
    if (this.#borrowers > 0) return;
    this.#server?.then(
      (server) => server.close(),
      () => {},
    );
    this.#server = undefined;
  }
}

async function bind({ host, port }: Address): Promise<Server> {
  const server = createServer((early) => early.destroy()).unref();
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), "listening");
    return server;
  } catch (error) {
    const cause = codeOf(error) === "EADDRINUSE" ? "the port is in use" : (error as Error).message;
    throw new Error(`cannot listen on ${host}:${port}: ${cause}`);
  }
}
