import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { isLoopback } from "../core/loopback.ts";
import type { Incoming, Outgoing } from "../sdk/client.ts";
import { codeOf, UsageError } from "./errors.ts";
import { readText } from "./input.ts";

const REQUEST_TIMEOUT_MS = 120_000;
const MAX_CA_FILE_BYTES = 1024 * 1024;

export type Fetch = (url: URL, init?: Partial<Outgoing> & { signal?: AbortSignal }) => Promise<Incoming>;

export class NetworkError extends Error {
  override name = "NetworkError";
}

/** Checks an address to which a token will be sent, and returns it without a closing slash. */
export function secureUrl(address: string, what: string): string {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new UsageError(`${what} must be a URL such as https://geokey.example.com`);
  }
  if (url.protocol === "http:" && !isLoopback(url.hostname)) {
    throw new UsageError(`${what} must use https, or tokens would cross the network to ${url.host} in the clear`);
  }
  return url.href.replace(/\/+$/, "");
}

export async function readCaFile(path: string): Promise<string> {
  const pem = await readText(path, MAX_CA_FILE_BYTES);
  if (!pem.includes("-----BEGIN CERTIFICATE-----")) throw new UsageError(`${path} holds no PEM certificate`);
  return pem;
}

/**
 * Like `fetch`, but follows no redirect, gives up in time, and says why it failed.
 * Starting Node's own `fetch` would nearly double the time that most commands take.
 */
export async function createFetch(caFile?: string): Promise<Fetch> {
  const authorities = caFile && (await readCaFile(caFile));
  const ca = authorities && [...(await import("node:tls")).rootCertificates, authorities];
  return async (url, { body, ...options } = {}) => {
    // Importing these would also start `fetch`, by reading every export.
    const { request } = process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http");
    const signal = options.signal ?? AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        request(url, { ...options, signal, ca }, resolve)
          .on("error", reject)
          .end(body);
      });
      const content = await text(response);
      const headers = { get: (name: string) => response.headers[name]?.toString() ?? null };
      return { status: response.statusCode ?? 0, headers, text: async () => content };
    } catch (error) {
      const cause = (signal.aborted ? signal.reason : error) as Error;
      const untrusted = /SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(codeOf(cause) ?? "");
      const advice = untrusted ? "; for a private CA, give --ca-file" : "";
      throw new NetworkError(`cannot reach ${url.origin}: ${cause.message || codeOf(cause)}${advice}`);
    }
  };
}
