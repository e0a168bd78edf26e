// Paris forwards over links that are long, frozen or now and then slow.
import { EU_BUT_FRANCE, metricsOf, signAt, until, upload } from "../../tests/edge/client.ts";
import { FaultyLink } from "../../tests/faults/link.ts";
import { figure, median, quantile, ratio, summary } from "../report.ts";
import { startBareWorker } from "../signing/peers.ts";
import { compare } from "../signing/wrk.ts";
import { latencies, withFleet } from "./timing.ts";

const LINK_MS = 100;
const STALLED = 1000;
/** Well within the deadline of the stalled requests. */
const WINDOW_MS = 1200;

export function overLongLink(): Promise<string[][]> {
  return withFleet({ colos: ["CDG", "FRA"], delay: () => LINK_MS }, async (fleet) => {
    const key = await upload(fleet, EU_BUT_FRANCE);
    const [entry, holder, token] = [fleet.colo("CDG"), fleet.colo("FRA"), fleet.signToken];
    const path = `/v1/zones/${key.zone}/sign`;
    const bare = await startBareWorker(fleet.folder, { TARGET: holder.url + path }, { [holder.url]: LINK_MS });
    const bodies = [{ key_id: key.keyId, scheme: "ecdsa_secp256r1_sha256", message: "A".repeat(172) }];
    const rows: string[][] = [];
    for (const connections of [128, 500]) {
      const load = { token, bodies, signaturesEach: 1, connections };
      const targets = [entry, bare].map(({ url, pid }) => ({ ...load, url: url + path, pid }));
      const [ours = [], theirs = []] = (await compare(targets, 5, 2)).map((rates) =>
        rates.map((rate) => rate.perSecond),
      );
      rows.push([
        `Throughput over a ${LINK_MS} ms link, ${connections} callers`,
        summary(ours, "/s"),
        `a bare Worker, ${summary(theirs, "/s")}`,
        ratio(median(ours) / median(theirs), { atLeast: 0.7 }),
      ]);
    }
    await bare.stop();
    return rows;
  });
}

/** The link is a TCP proxy here, as the simulated one runs a Worker of its own in the entry colo's process. */
export async function lightLoad(): Promise<string[][]> {
  const link = new FaultyLink(LINK_MS);
  const advertise = (id: string, url: string): string | Promise<string> => (id === "FRA" ? link.open(url) : url);
  try {
    return await withFleet({ colos: ["CDG", "FRA"], advertise }, async (fleet) => {
      const key = await upload(fleet, EU_BUT_FRANCE);
      const [{ url }, token] = [fleet.colo("CDG"), fleet.signToken];
      await latencies(url, token, key, { count: 3000, callers: 100 });
      const light = await latencies(url, token, key, { count: 60 });
      const addedMs = median(light) - LINK_MS;
      const verdict = `${figure(addedMs)} ms more${addedMs > 5 ? " (over 5 ms)" : ""}`;
      return [["Median at light load", summary(light, "ms"), `the link, ${LINK_MS} ms`, verdict]];
    });
  } finally {
    link.close();
  }
}

export function stalledPeer(): Promise<string[][]> {
  return withFleet({ colos: ["CDG", "FRA"], vars: { PEER_LIMIT: "4096" } }, async (fleet) => {
    const [remote, local] = [await upload(fleet, "country: DE"), await upload(fleet, "country: FR")];
    const [{ url }, token] = [fleet.colo("CDG"), fleet.signToken];
    const inFlight = async (): Promise<number> =>
      (await metricsOf(url, token))['geokey_peer_in_flight{peer="FRA"}'] ?? 0;
    const localP99 = async (): Promise<number> => {
      const times: number[] = [];
      for (const end = Date.now() + WINDOW_MS; Date.now() < end; ) {
        times.push(...(await latencies(url, token, local, { count: 50 })));
      }
      return quantile(times, 0.99);
    };
    await latencies(url, token, remote, { count: 3000, callers: 8 });
    await localP99();

    const samples = { idle: [] as number[], stalled: [] as number[] };
    for (let round = 0; round < 5; round++) {
      samples.idle.push(await localP99());
      fleet.colo("FRA").freeze();
      const waiting = Array.from({ length: STALLED }, () => signAt(url, token, remote));
      await until(async () => (await inFlight()) >= STALLED);
      samples.stalled.push(await localP99());
      if ((await inFlight()) < STALLED) throw new Error("the stalled requests timed out during the measurement");
      fleet.colo("FRA").thaw();
      await Promise.all(waiting);
    }
    return [
      [
        `Local p99 with ${figure(STALLED)} requests stalled on a frozen peer`,
        summary(samples.stalled, "ms"),
        `idle, ${summary(samples.idle, "ms")}`,
        ratio(median(samples.stalled) / median(samples.idle), { atMost: 2 }),
      ],
    ];
  });
}

/** Amsterdam is far enough behind Frankfurt to get no request but a hedge. */
export async function slowHolder(): Promise<string[][]> {
  const [nearest, next] = [new FaultyLink(LINK_MS), new FaultyLink(1.15 * LINK_MS)];
  const advertise = (id: string, url: string): string | Promise<string> =>
    id === "CDG" ? url : (id === "FRA" ? nearest : next).open(url);
  try {
    return await withFleet({ colos: ["CDG", "FRA", "AMS"], advertise }, async (fleet) => {
      const key = await upload(fleet, EU_BUT_FRANCE);
      const [{ url }, token] = [fleet.colo("CDG"), fleet.signToken];
      const hedges = async (): Promise<number> =>
        (await metricsOf(url, token))['geokey_forward_attempts_total{kind="hedge"}'] ?? 0;
      const load = { count: 2000, callers: 40 };
      await latencies(url, token, key, { ...load, count: 800 });
      const healthy = quantile(await latencies(url, token, key, load), 0.99);
      const before = await hedges();
      nearest.slowEvery = 50;
      const slowed = quantile(await latencies(url, token, key, load), 0.99);
      const extra = (100 * ((await hedges()) - before)) / load.count;
      return [
        [
          `Forwarded p99 with the holder 1 s late on ${figure((100 * nearest.slowed) / load.count)}% of requests`,
          `${figure(slowed)} ms, with ${figure(extra)}% hedged`,
          `healthy, ${figure(healthy)} ms`,
          ratio(slowed / healthy, { atMost: 2.5 }),
        ],
      ];
    });
  } finally {
    nearest.close();
    next.close();
  }
}
