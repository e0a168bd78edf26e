// A terminator at Paris, a holder 200 ms away, and clients.
import { setTimeout as sleep } from "node:timers/promises";
import type { Issued } from "../../tests/support/openssl.ts";
import { Site } from "../../tests/tls/site.ts";
import { buildExecutables, run, startTerminator, type Terminator } from "../../tests/tls/terminator.ts";

export interface Load {
  connections: number;
  millis: number;
  "pause-millis"?: number;
  "ramp-millis"?: number;
}

export interface Measured {
  perSecond: number;
  handshakes: { began: number; milliseconds: number }[];
}

export const ROUNDS = 5;
export const LINK_MS = 200;
export const SATURATING: Load = { connections: 64, millis: 1500 };
export const HELD_IN_PARIS = "country: FR";
const SCRAPER = "scraper";

const executables = await buildExecutables("--bins", "--examples");
const { "geokey-tls": proxyPath = "", file_signer: baselinePath = "", handshake_load: loadPath = "" } = executables;
export const site = await Site.start(proxyPath, { separate: true, delay: () => LINK_MS });

/** Every handshake is verified, and one failure rejects. */
export async function measure({ port }: Terminator, host: string, load: Load, niceness = 0): Promise<Measured> {
  const options = { port, host, "ca-file": site.ca.intermediate.certificateFile, ...load };
  const args = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  return JSON.parse((await run("nice", ["-n", `${niceness}`, loadPath, ...args], { maxBuffer: 1 << 26 })).stdout);
}

/** A terminator started once Paris has the certificates, and warmed on each. */
export async function warmTerminator(...hosts: string[]): Promise<Terminator> {
  await sleep(1000);
  const proxy = await site.terminator(["--metrics", "127.0.0.1:0", "--metrics-token-file", site.ca.write(SCRAPER)]);
  for (const host of hosts) await measure(proxy, host, SATURATING);
  return proxy;
}

export function startBaseline({ chainFile, keyFile }: Issued): Promise<Terminator> {
  return startTerminator(baselinePath, ["--chain", chainFile, "--key", keyFile, "--upstream", site.upstream]);
}

export async function awaitedSignatures({ metricsUrl }: Terminator): Promise<number> {
  const response = await fetch(`${metricsUrl}/metrics`, { headers: { authorization: `Bearer ${SCRAPER}` } });
  return Number(/^geokey_tls_awaited_signatures (\d+)/m.exec(await response.text())?.[1]);
}
