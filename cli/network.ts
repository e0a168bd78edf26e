import { isLoopback } from "../core/loopback.ts";
import { codeOf, UsageError } from "./errors.ts";
import { readText } from "./input.ts";

const REQUEST_TIMEOUT_MS = 120_000;
const MAX_CA_FILE_BYTES = 1024 * 1024;

export type Fetch = (url: URL, init?: RequestInit) => Promise<Response>;

export class NetworkError extends Error {
  override name = "NetworkError";
}

/** Checks an address to which a token will be sent, and returns it without a closing slash. */
export function secureUrl(text: string, what: string): string {
  const url = URL.parse(text);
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

/** A `fetch` that follows no redirect, gives up in time, and says why it failed. */
export async function createFetch(caFile?: string): Promise<Fetch> {
  const send = caFile ? await fetchTrusting(await readCaFile(caFile)) : fetch;
  return async (url, init) => {
    try {
      return await send(url, { redirect: "manual", signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS), ...init });
    } catch (error) {
      const cause = ((error as Error).cause ?? error) as Error;
      const untrusted = /SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(codeOf(cause) ?? "");
      const advice = untrusted ? "; for a private CA, give --ca-file" : "";
      throw new NetworkError(`cannot reach ${url.origin}: ${cause.message || codeOf(cause)}${advice}`);
    }
  };
}

async function fetchTrusting(authorities: string): Promise<Fetch> {
  const [{ default: undici }, { rootCertificates }] = await Promise.all([import("undici"), import("node:tls")]);
  const dispatcher = new undici.Agent({ connect: { ca: [...rootCertificates, authorities] } });
  return (url, init) => undici.fetch(url, { ...(init as object), dispatcher }) as unknown as Promise<Response>;
}
