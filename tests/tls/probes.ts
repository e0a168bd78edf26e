// Node's own TLS client, and a tap on the line between a terminator and its colo.
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, type RequestListener, request } from "node:http";
import { buffer, text } from "node:stream/consumers";
import { type ConnectionOptions, connect } from "node:tls";
import { expect, vi } from "vitest";
import type { Issued } from "../support/openssl.ts";
import type { Site } from "./site.ts";
import { buildExecutables, type Terminator } from "./terminator.ts";

export const EVENTUALLY = { timeout: 30_000, interval: 50 };
export const BUILD_TIMEOUT = 900_000;

export async function proxyExecutable() {
  return (await buildExecutables())["geokey-tls"];
}

/** A connection whose certificate is verified for `host`. */
export async function open(site: Site, { port }: Terminator, host?: string, options: ConnectionOptions = {}) {
  const socket = connect({ host: "127.0.0.1", port, servername: host, ca: site.ca.root.certificate, ...options });
  await once(socket, "secureConnect");
  return socket;
}

/** Makes one full handshake and one request, and returns the fingerprint of the certificate. */
export async function visit(site: Site, proxy: Terminator, host?: string, options?: ConnectionOptions) {
  const socket = await open(site, proxy, host, options);
  const { fingerprint256 } = socket.getPeerCertificate();
  socket.write(`GET / HTTP/1.1\r\nHost: ${host ?? "127.0.0.1"}\r\nConnection: close\r\n\r\n`);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 200/);
  return fingerprint256;
}

export function fingerprint({ certificate }: Issued) {
  return new X509Certificate(certificate).fingerprint256;
}

export function untilServed(site: Site, proxy: Terminator, host: string | undefined, issued: Issued) {
  return vi.waitFor(async () => expect(await visit(site, proxy, host)).toBe(fingerprint(issued)), EVENTUALLY);
}

/** Runs `change` amid full handshakes on both TLS versions, of which none may fail. Returns the fingerprints seen. */
export async function underLoad(site: Site, proxy: Terminator, host: string, change: () => Promise<unknown>) {
  const served: string[] = [];
  const failures: unknown[] = [];
  let deadline = Date.now() + 120_000;
  const clients = Array.from({ length: 6 }, async (_, index) => {
    while (Date.now() < deadline) {
      await visit(site, proxy, host, { maxVersion: index % 2 ? "TLSv1.2" : "TLSv1.3" }).then(
        (seen) => served.push(seen),
        (error) => failures.push(error),
      );
    }
  });
  const moreHandshakes = () => expect.poll(() => served.length, EVENTUALLY).toBeGreaterThan(served.length + 50);
  try {
    await moreHandshakes();
    await change();
    await moreHandshakes();
  } finally {
    deadline = 0;
    await Promise.all(clients);
  }
  expect(failures, proxy.log()).toEqual([]);
  return new Set(served);
}

/** Passes calls on to a colo, and shows each signing batch to `onBatch`, which may hold it back. */
export function tap(colo: string, onBatch: (batch: { key_id: string }[]) => unknown): RequestListener {
  return async (incoming, outgoing) => {
    const body = await buffer(incoming);
    if (incoming.method === "POST") await onBatch(JSON.parse(body.toString()).batch);
    const { method, headers } = incoming;
    const onward = request(colo + incoming.url, { method, headers }, (answer: IncomingMessage) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    outgoing.on("close", () => onward.destroy());
    onward.on("error", () => outgoing.destroy()).end(body);
  };
}
