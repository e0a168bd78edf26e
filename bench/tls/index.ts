// geokey-tls against the same server signing from a file, and beside handshakes that wait on a slow link.
import { machine, median, printTable, ratio, summary } from "../report.ts";
import { compareLatency } from "./isolation.ts";
import { HELD_IN_PARIS, measure, ROUNDS, SATURATING, site, startBaseline, warmTerminator } from "./rig.ts";

try {
  console.log(`${machine()}; the clients, the terminator and both colos share them`);
  await compareThroughput();
  await compareLatency();
} finally {
  await site.stop();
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
