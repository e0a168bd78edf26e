// geokey-tls against the same server signing from a file, and beside handshakes that wait on a slow link.
import { setTimeout as sleep } from "node:timers/promises";
import type { Issued } from "../../tests/support/openssl.ts";
import { Site } from "../../tests/tls/site.ts";
import { buildExecutables, run, startTerminator, type Terminator } from "../../tests/tls/terminator.ts";
import { figure, machine, median, printTable, ratio, summary } from "../report.ts";

interface Load {
  connections: number;
  millis: number;
  "pause-millis"?: number;
  "ramp-millis"?: number;
}

interface Measured {
  perSecond: number;
  p50: number;
  p99: number;
}

type Series = "idle" | "busy" | "waiting" | "fileIdle" | "fileBusy";

const ROUNDS = 5;
const LINK_MS = 200;
const WAITING = 200;
const SATURATING: Load = { connections: 64, millis: 1500 };
const PROBING: Load = { connections: 1, millis: 2500, "pause-millis": 1 };
/** For the crowd of clients, whose own work would really be done on other machines. */
const LOWEST_PRIORITY = 19;
const HELD_IN_PARIS = "country: FR";

const executables = await buildExecutables("--bins", "--examples");
const { "geokey-tls": proxyPath = "", file_signer: baselinePath = "", handshake_load: loadPath = "" } = executables;
const site = await Site.start(proxyPath, { separate: true, delay: () => LINK_MS });
try {
  console.log(`${machine()}; the clients, the terminator and both colos share them`);
  await compareThroughput();
  await compareLatency();
} finally {
  await site.stop();
}

/** Every handshake is verified, and one failure rejects. */
async function measure({ port }: Terminator, host: string, load: Load, niceness = 0): Promise<Measured> {
  const options = { port, host, "ca-file": site.ca.intermediate.certificateFile, ...load };
  const args = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  return JSON.parse((await run("nice", ["-n", `${niceness}`, loadPath, ...args])).stdout);
}

/** A terminator started once Paris has the certificates, and warmed on each. */
async function warmTerminator(...hosts: string[]): Promise<Terminator> {
  await sleep(1000);
  const proxy = await site.terminator();
  for (const host of hosts) await measure(proxy, host, SATURATING);
  return proxy;
}

function startBaseline({ chainFile, keyFile }: Issued): Promise<Terminator> {
  return startTerminator(baselinePath, ["--chain", chainFile, "--key", keyFile, "--upstream", site.upstream]);
}

async function compareThroughput(): Promise<void> {
  const rows = [];
  for (const keyType of ["p256", "rsa"] as const) {
    const host = `${keyType}.test`;
    const issued = await site.upload([host], { keyType, policy: HELD_IN_PARIS });
    const proxy = await warmTerminator(host);
    const baseline = await startBaseline(issued);
    const [fromFile, fromColo]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      fromFile.push((await measure(baseline, host, SATURATING)).perSecond);
      fromColo.push((await measure(proxy, host, SATURATING)).perSecond);
    }
    await Promise.all([baseline.kill(), proxy.kill()]);
    const share = ratio(median(fromColo) / median(fromFile), { atLeast: 0.5 });
    rows.push([keyType, summary(fromFile, "/s"), summary(fromColo, "/s"), share]);
  }
  const title = `Full TLS 1.3 handshakes, ${SATURATING.connections} clients`;
  printTable(title, ["key", "key in a file", "key in the local colo", "ratio"], rows);
}

/**
 * Keeping 200 handshakes on a 200 ms link takes a thousand new ones a second, which is real work for a small machine.
 * So the same rate is also put on the server that signs from a file, where nothing waits.
 */
async function compareLatency(): Promise<void> {
  const local = await site.upload(["local.test"], { policy: HELD_IN_PARIS });
  await site.upload(["remote.test"]);
  const proxy = await warmTerminator("local.test", "remote.test");
  const baseline = await startBaseline(local);
  const crowd: Load = { connections: WAITING, millis: PROBING.millis + 4 * LINK_MS, "ramp-millis": LINK_MS };
  const probeBeside = (server: Terminator, host: string, load: Load): Promise<[Measured, Measured]> =>
    Promise.all([
      sleep(2 * LINK_MS).then(() => measure(server, "local.test", PROBING)),
      measure(server, host, load, LOWEST_PRIORITY),
    ]);
  const rounds: Record<Series, Measured>[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const idle = await measure(proxy, "local.test", PROBING);
    const [busy, waiting] = await probeBeside(proxy, "remote.test", crowd);
    if (waiting.p50 < LINK_MS) throw new Error("the remote handshakes did not cross the slow link");
    const fileIdle = await measure(baseline, "local.test", PROBING);
    const [fileBusy] = await probeBeside(baseline, "local.test", { ...crowd, "pause-millis": LINK_MS });
    rounds.push({ idle, busy, waiting, fileIdle, fileBusy });
  }
  await baseline.kill();

  const samples = (series: Series, field: keyof Measured): number[] => rounds.map((round) => round[series][field]);
  const row = (label: string, idle: Series, busy: Series, field: keyof Measured, atMost?: number): string[] => {
    const [alone, beside] = [samples(idle, field), samples(busy, field)];
    return [label, summary(alone, "ms"), summary(beside, "ms"), ratio(median(beside) / median(alone), { atMost })];
  };
  printTable(
    `Local P-256 handshakes, beside ${WAITING} that wait on a ${LINK_MS} ms link`,
    ["latency", "idle", "beside them", "ratio"],
    [
      row("p50", "idle", "busy", "p50"),
      row("p99", "idle", "busy", "p99", 2),
      row("p99, key in a file, same rate and no waiting", "fileIdle", "fileBusy", "p99"),
    ],
  );
  const [rate, latency] = [median(samples("waiting", "perSecond")), median(samples("waiting", "p50"))];
  console.log(
    `\nThe waiting clients, at low CPU priority, made ${figure(rate)} handshakes/s of ${figure(latency)} ms.`,
  );
}
