// geokey-tls against the same server signing from a file, and beside handshakes that wait on a slow link.
import { setTimeout as sleep } from "node:timers/promises";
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

const ROUNDS = 5;
const LINK_MS = 200;
const WAITING = 200;
const SATURATING: Load = { connections: 64, millis: 2000 };
const PROBING: Load = { connections: 1, millis: 3000, "pause-millis": 1 };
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
async function measure({ port }: Terminator, host: string, load: Load): Promise<Measured> {
  const options = { port, host, "ca-file": site.ca.intermediate.certificateFile, ...load };
  const args = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  return JSON.parse((await run(loadPath, args)).stdout);
}

/** A terminator started once Paris has the certificates, and warmed on each. */
async function warmTerminator(...hosts: string[]): Promise<Terminator> {
  await sleep(1000);
  const proxy = await site.terminator();
  for (const host of hosts) await measure(proxy, host, SATURATING);
  return proxy;
}

async function compareThroughput(): Promise<void> {
  const rows = [];
  for (const keyType of ["p256", "rsa"] as const) {
    const host = `${keyType}.test`;
    const { chainFile, keyFile } = await site.upload([host], { keyType, policy: HELD_IN_PARIS });
    const proxy = await warmTerminator(host);
    const files = ["--chain", chainFile, "--key", keyFile];
    const baseline = await startTerminator(baselinePath, [...files, "--upstream", site.upstream]);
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

async function compareLatency(): Promise<void> {
  await site.upload(["local.test"], { policy: HELD_IN_PARIS });
  await site.upload(["remote.test"]);
  const proxy = await warmTerminator("local.test", "remote.test");
  const crowd: Load = { connections: WAITING, millis: PROBING.millis + 4 * LINK_MS, "ramp-millis": LINK_MS };
  const [idle, busy, remote]: [Measured[], Measured[], Measured[]] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    idle.push(await measure(proxy, "local.test", PROBING));
    const [waiting, probe] = await Promise.all([
      measure(proxy, "remote.test", crowd),
      sleep(2 * LINK_MS).then(() => measure(proxy, "local.test", PROBING)),
    ]);
    if (waiting.p50 < LINK_MS) throw new Error("the remote handshakes did not cross the slow link");
    remote.push(waiting);
    busy.push(probe);
  }
  const rows = (["p50", "p99"] as const).map((name) => {
    const [alone, beside] = [idle.map((round) => round[name]), busy.map((round) => round[name])];
    const growth = ratio(median(beside) / median(alone), name === "p99" ? { atMost: 2 } : {});
    return [name, summary(alone, "ms"), summary(beside, "ms"), growth];
  });
  const title = `Local P-256 handshakes, beside ${WAITING} that wait on a ${LINK_MS} ms link`;
  printTable(title, ["latency", "idle", "beside them", "ratio"], rows);
  const [rate, latency] = [median(remote.map((round) => round.perSecond)), median(remote.map((round) => round.p50))];
  console.log(`\nThe waiting clients made ${figure(rate)} handshakes a second, each in ${figure(latency)} ms.`);
}
