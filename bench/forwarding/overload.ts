// One zone asks for three times the RSA-4096 signatures that the colo can make, while another signs and forwards.
import { generateKeyPairSync } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { describePublicKey } from "../../sdk/keyfiles/index.ts";
import { uploadKey } from "../../sdk/upload.ts";
import { post, upload } from "../../tests/edge/client.ts";
import type { TestFleet } from "../../tests/support/fleet.ts";
import { figure, median, quantile, ratio } from "../report.ts";
import { measure, residentMegabytes } from "../signing/wrk.ts";
import { latencies, withFleet } from "./timing.ts";

const OVERLOAD = 3;
const SOAK_MINUTES = 10;

export function greedyZone(): Promise<string[][]> {
  return withFleet({ colos: ["CDG", "FRA"] }, async (fleet) => [await overload(fleet, 10)]);
}

export function soak(): Promise<string[][]> {
  return withFleet({ colos: ["CDG", "FRA"] }, async (fleet) => {
    const megabytes: number[] = [];
    const sampler = setInterval(() => megabytes.push(residentMegabytes(fleet.colo("CDG").pid)), 1000);
    const row = await overload(fleet, 60 * SOAK_MINUTES).finally(() => clearInterval(sampler));
    const [early, late] = [megabytes.slice(120, 240), megabytes.slice(-120)];
    const describe = (samples: number[]): string =>
      `${figure(median(samples))} MB, at most ${figure(Math.max(...samples))}`;
    const title = `The process's memory in the last two of ${SOAK_MINUTES} minutes`;
    return [row, [title, describe(late), `minutes 3 and 4, ${describe(early)}`, ratio(median(late) / median(early))]];
  });
}

/** Throws if a request of the quiet zone fails, or one of the greedy zone is neither signed nor shed. */
async function overload(fleet: TestFleet, seconds: number): Promise<string[]> {
  const { admin, signToken } = fleet;
  const colo = fleet.colo("CDG");
  const quietKeys = [await upload(fleet, "country: FR"), await upload(fleet, "country: DE")];
  const zone = (await admin.createZone({ name: "greedy" })).id;
  const { token } = await admin.createToken({ role: "sign", zone, scope: "any", colos: "any" });
  const { publicKey: spki, privateKey: pkcs8 } = generateKeyPairSync("rsa", {
    modulusLength: 4096,
    publicKeyEncoding: { type: "spki", format: "der" },
    privateKeyEncoding: { type: "pkcs8", format: "der" },
  });
  const key = { pkcs8, spki, ...describePublicKey(spki) };
  await uploadKey(admin, { zone, policy: "country: FR", key });

  const url = `${colo.url}/v1/zones/${zone}/sign`;
  const body = { key_id: key.keyId, scheme: "rsa_pss_rsae_sha256", message: "AAAA" };
  const target = { url, token, bodies: [body], signaturesEach: 1, connections: 4, pid: colo.pid };
  const capacity = (await measure(target, 2)).perSecond;

  const started = performance.now();
  const elapsed = (): number => (performance.now() - started) / 1000;
  const greedy = { sent: 0, signed: 0, shed: 0, failed: 0 };
  const flood = async (): Promise<void> => {
    for (; elapsed() < seconds; await setTimeout(5)) {
      for (; greedy.sent < OVERLOAD * capacity * elapsed(); greedy.sent++) {
        void post(url, token, body).then(
          ({ status, headers }) => greedy[status === 200 ? "signed" : headers["retry-after"] ? "shed" : "failed"]++,
          () => greedy.failed++,
        );
      }
    }
    while (greedy.signed + greedy.shed + greedy.failed < greedy.sent) await setTimeout(50);
  };
  const times: number[] = [];
  const quiet = quietKeys.map(async (each) => {
    while (elapsed() < seconds) times.push(...(await latencies(colo.url, signToken, each, { count: 40, callers: 4 })));
  });
  await Promise.all([flood(), ...quiet]);
  if (greedy.failed > 0) throw new Error(`${greedy.failed} of the greedy zone's requests were neither signed nor shed`);
  return [
    `Another zone, while one sends ${OVERLOAD} times the colo's ${figure(capacity)} RSA-4096 signatures a second`,
    `${figure(times.length)} requests, p99 ${figure(quantile(times, 0.99))} ms`,
    `the greedy zone: ${figure(greedy.signed)} signed, ${figure(greedy.shed)} shed`,
    "none failed",
  ];
}
