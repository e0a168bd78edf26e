// Whether `colo serve --workers N` uses N cores: RSA signatures a second, in batches so that the client costs little.
import { randomBytes, verify } from "node:crypto";
import { availableParallelism } from "node:os";
import { BatchResult } from "../../schemas/edge.ts";
import { geokeyJson, Scratch } from "../../tests/cli/run.ts";
import { joinColo } from "../../tests/e2e/hosting.ts";
import { startFleet } from "../../tests/support/fleet.ts";
import { TestCa } from "../../tests/support/openssl.ts";
import { machine, median, printTable, ratio, summary } from "../report.ts";

const CONNECTIONS = 16;
const BATCH = 16;
const ROUND_MS = 2000;
const ROUNDS = 5;

const scratch = new Scratch();
const ca = new TestCa();
const issued = ca.issue(["bench.example"], { keyType: "rsa" });
const message = randomBytes(100);
const item = { key_id: issued.keyId, scheme: "rsa_pkcs1_sha256", message: message.toString("base64") };
const body = JSON.stringify({ batch: Array(BATCH).fill(item) });
const verified = new Set<string>();

async function signaturesPerSecond(url: string, token: string): Promise<number> {
  const started = performance.now();
  let signatures = 0;
  const client = async (): Promise<void> => {
    while (performance.now() - started < ROUND_MS) {
      const response = await fetch(url, { method: "POST", headers: { authorization: `Bearer ${token}` }, body });
      for (const result of BatchResult.parse(await response.json()).batch) {
        if ("error" in result) throw new Error(result.error.message);
        // PKCS#1 signatures are deterministic, so each distinct one is verified once.
        const { signature } = result;
        if (
          !verified.has(signature) &&
          !verify("sha256", message, issued.certificate, Buffer.from(signature, "base64"))
        ) {
          throw new Error("a signature does not verify");
        }
        verified.add(signature);
        signatures++;
      }
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, client));
  return (1000 * signatures) / (performance.now() - started);
}

try {
  const fleet = scratch.own(await startFleet({ colos: [], minHolders: 1 }));
  const workers = Math.min(availableParallelism(), 8);
  const one = await joinColo(scratch, "FRA", fleet.env);
  const many = await joinColo(scratch, "AMS", fleet.env, ["--workers", String(workers)]);
  await geokeyJson(["cert", "upload", issued.chainFile, issued.keyFile, "--everywhere"], { env: fleet.env });

  const rates = { one: [] as number[], many: [] as number[] };
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [colo, samples] of [
      [one, rates.one],
      [many, rates.many],
    ] as const) {
      const rate = await signaturesPerSecond(`${colo.url}/v1/zones/${fleet.zoneId}/sign`, fleet.signToken);
      if (round > 0) samples.push(rate);
    }
  }
  printTable(
    `RSA-2048 signatures from one colo (${machine()}; the client shares the cores)`,
    ["--workers", "Signatures", "Ratio"],
    [
      ["1", summary(rates.one, "/s"), ratio(1)],
      [String(workers), summary(rates.many, "/s"), ratio(median(rates.many) / median(rates.one))],
    ],
  );
} finally {
  await scratch.remove();
  ca.remove();
}
