// Local handshakes beside 200 that wait on a slow link: while they only wait, and while each is replaced as it ends.
import { setTimeout as sleep } from "node:timers/promises";
import type { Terminator } from "../../tests/tls/terminator.ts";
import { figure, median, printTable, quantile, ratio, summary } from "../report.ts";
import {
  awaitedSignatures,
  HELD_IN_PARIS,
  LINK_MS,
  type Load,
  type Measured,
  measure,
  ROUNDS,
  site,
  startBaseline,
  warmTerminator,
} from "./rig.ts";

const WAITING = 200;
const PROBING: Load = { connections: 1, millis: 2500, "pause-millis": 1 };
const WAVES = { count: 12, everyMs: 600, pollMs: 20, fewestProbes: 100 };
/** For the crowd of clients, whose own work would really be done on other machines. */
const LOWEST_PRIORITY = 19;

export async function compareLatency(): Promise<void> {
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

  const rounds: Record<"idle" | "waiting" | "replaced" | "fileIdle" | "fileReplaced" | "rate", number>[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const idle = p99(await measure(proxy, "local.test", PROBING));
    const waiting = p99(await probeWhileAllWait(proxy));
    const [replaced, remote] = await probeBeside(proxy, "remote.test", crowd);
    if (median(timesOf(remote)) < LINK_MS) throw new Error("the remote handshakes did not cross the slow link");
    const fileIdle = p99(await measure(baseline, "local.test", PROBING));
    const [onFile] = await probeBeside(baseline, "local.test", { ...crowd, "pause-millis": LINK_MS });
    rounds.push({
      idle,
      waiting,
      replaced: p99(replaced),
      fileIdle,
      fileReplaced: p99(onFile),
      rate: remote.perSecond,
    });
  }
  await baseline.kill();

  const series = (name: keyof (typeof rounds)[number]): number[] => rounds.map((round) => round[name]);
  const row = (label: string, alone: number[], beside: number[], atMost?: number): string[] => [
    label,
    summary(alone, "ms"),
    summary(beside, "ms"),
    ratio(median(beside) / median(alone), { atMost }),
  ];
  printTable(
    `The p99 of local P-256 handshakes, beside ${WAITING} on a ${LINK_MS} ms link`,
    ["While", "idle", "beside them", "ratio"],
    [
      row("all of them wait", series("idle"), series("waiting"), 2),
      row(`each is replaced as it ends, ${figure(median(series("rate")))}/s`, series("idle"), series("replaced"), 2),
      row("as many use a key in a file, and none waits", series("fileIdle"), series("fileReplaced")),
    ],
  );
}

/** Sends the crowd in waves, and keeps the local handshakes that began while the terminator counted all of it waiting. */
async function probeWhileAllWait(proxy: Terminator): Promise<Pick<Measured, "handshakes">> {
  const probing = measure(proxy, "local.test", { ...PROBING, millis: WAVES.count * WAVES.everyMs });
  const windows: number[][] = [];
  for (let wave = 0; wave < WAVES.count; wave++) {
    const end = Date.now() + WAVES.everyMs;
    const crowd = measure(proxy, "remote.test", { connections: WAITING, millis: LINK_MS }, LOWEST_PRIORITY);
    const seenWaiting: number[] = [];
    for (; Date.now() < end; await sleep(WAVES.pollMs)) {
      const asked = Date.now();
      if ((await awaitedSignatures(proxy)) >= WAITING) seenWaiting.push(asked, Date.now());
    }
    windows.push(seenWaiting.slice(1, -1));
    await crowd;
  }
  const handshakes = (await probing).handshakes.filter(({ began }) =>
    windows.some((seen) => began >= Math.min(...seen) && began <= Math.max(...seen)),
  );
  if (handshakes.length < WAVES.fewestProbes) throw new Error(`only ${handshakes.length} began while all were waiting`);
  return { handshakes };
}

function timesOf({ handshakes }: Pick<Measured, "handshakes">): number[] {
  return handshakes.map(({ milliseconds }) => milliseconds);
}

function p99(measured: Pick<Measured, "handshakes">): number {
  return quantile(timesOf(measured), 0.99);
}
