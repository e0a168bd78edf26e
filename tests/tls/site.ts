// A fleet, a CA and an upstream: all that a terminator needs around it.
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import type { Certificate } from "../../schemas/certificates.ts";
import { type KeyFiles, type PrivateKey, readKeyFiles } from "../../sdk/keyfiles/index.ts";
import { uploadCertificate } from "../../sdk/upload.ts";
import { startFleet, type TestFleet, type TestFleetOptions } from "../support/fleet.ts";
import { type Issued, type IssueOptions, TestCa } from "../support/openssl.ts";
import { startTerminator, type Terminator } from "./terminator.ts";

/** Frankfurt holds such a key, and Paris, where the terminators are, cannot open it. */
export const NOT_IN_FRANCE = "region: EU and not country: FR";

interface UploadOptions extends IssueOptions {
  policy?: string;
  zone?: string;
}

export class Site {
  readonly ca = new TestCa();
  readonly fleet: TestFleet;
  /** A sign token with the default scope, which covers only handshakes. */
  token = "";
  upstream = "";
  readonly #executable: string;
  readonly #cleanups: (() => unknown)[] = [];

  private constructor(fleet: TestFleet, executable: string) {
    this.fleet = fleet;
    this.#executable = executable;
  }

  static async start(executable: string, options: TestFleetOptions = {}): Promise<Site> {
    const site = new Site(await startFleet({ colos: ["FRA", "CDG"], minHolders: 1, ...options }), executable);
    site.token = await site.signToken(site.fleet.zoneId);
    site.upstream = await site.serve(echoServer("default"));
    return site;
  }

  async signToken(zone: string): Promise<string> {
    return (await this.fleet.admin.createToken({ role: "sign", zone, colos: "any" })).token;
  }

  async upload(hosts: string[], options: UploadOptions = {}): Promise<Issued & { stored: Certificate }> {
    const { policy = NOT_IN_FRANCE, zone = this.fleet.zoneId } = options;
    const issued = this.ca.issue(hosts, options);
    return {
      ...issued,
      stored: await uploadCertificate(this.fleet.admin, { zone, policy, ...(await filesOf(issued)) }),
    };
  }

  /** At Paris and in front of the echo server, unless `args` name colos or upstreams of their own. */
  async terminator(args: string[] = [], token = this.token): Promise<Terminator> {
    const defaults = { "--colo": this.fleet.urls.CDG ?? "", "--upstream": this.upstream, "--zone": this.fleet.zoneId };
    const missing = Object.entries(defaults).filter(([flag]) => !args.includes(flag));
    const terminator = await startTerminator(this.#executable, [...missing.flat(), ...args], token);
    this.#cleanups.push(terminator.kill);
    return terminator;
  }

  /** Listens on loopback until the site stops, and returns the URL. */
  async serve(server: Server, scheme = "http"): Promise<string> {
    await once(server.listen(0, "127.0.0.1"), "listening");
    this.#cleanups.push(() => server.close().closeAllConnections());
    return `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  async stop(): Promise<void> {
    for (const cleanup of this.#cleanups.reverse()) await cleanup();
    await this.fleet.stop();
    this.ca.remove();
  }
}

export async function filesOf({ key, chain }: Issued): Promise<KeyFiles & { key: PrivateKey }> {
  return (await readKeyFiles([{ name: "site.pem", content: key + chain }])) as KeyFiles & { key: PrivateKey };
}

/** Answers with the request that it received, as JSON, and echoes WebSocket messages. */
export function echoServer(name: string): Server {
  const server = createServer(async (request: IncomingMessage, response: ServerResponse) => {
    const { method, url, headers } = request;
    const body = await text(request).catch(() => "");
    response.setHeader("content-type", "text/plain").end(JSON.stringify({ name, method, url, headers, body }));
  });
  new WebSocketServer({ server }).on("connection", (socket) => {
    socket.on("message", (message) => socket.send(`${name}: ${message}`));
  });
  return server;
}
