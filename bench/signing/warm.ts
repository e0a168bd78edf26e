// Warm signing over HTTP with a token, one core each.
import { createPublicKey, hash, randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { base64 } from "../../core/encoding.ts";
import { defaultScheme } from "../../core/signing/schemes.ts";
import { verifySignature } from "../../core/signing/verify.ts";
import { paged } from "../../sdk/client.ts";
import { generateKey } from "../../sdk/keyfiles/index.ts";
import { uploadKey } from "../../sdk/upload.ts";
import { metricsOf, post } from "../../tests/edge/client.ts";
import type { TestFleet } from "../../tests/support/fleet.ts";
import { figure, median, printTable, ratio, summary } from "../report.ts";
import { addFillers } from "../scale/filler.ts";
import { startBareWorker, startVault } from "./peers.ts";
import { compare, pinToFirstCore, type Rate, residentMegabytes, type Target } from "./wrk.ts";

export interface Effort {
  rounds: number;
  seconds: number;
}

const BATCH = 64;
const SPREAD_KEYS = 10_000;
/** As long as what a TLS 1.3 server signs. */
const MESSAGE = randomBytes(130);
const INPUTS = { message: MESSAGE.toString("base64"), digest: hash("sha256", MESSAGE, "base64") };

export async function warmSigning(fleet: TestFleet, { rounds, seconds }: Effort): Promise<void> {
  const keys = { p256: await generateKey("p256"), rsa: await generateKey("rsa") };
  for (const key of Object.values(keys))
    await uploadKey(fleet.admin, { zone: fleet.zoneId, policy: "country: DE", key });
  const vault = await startVault();
  const bare = await startBareWorker(fleet.folder, { KEY: base64.encode(keys.rsa.pkcs8) });
  for (const { pid } of [fleet.colo("FRA"), vault, bare]) pinToFirstCore(pid);

  const rows: string[][] = [];
  for (const type of ["p256", "rsa"] as const) {
    const scheme = defaultScheme(type);
    const described = (await vault.call(`transit/keys/${type}`)) as { keys: { 1: { public_key: string } } };
    const vaultKey = createPublicKey(described.keys[1].public_key).export({ type: "spki", format: "der" });
    for (const form of ["message", "digest"] as const) {
      for (const size of [1, BATCH]) {
        const load = { signaturesEach: size, connections: size === 1 ? 32 : 2 };
        const item = { key_id: keys[type].keyId, scheme, [form]: INPUTS[form] };
        const bodies = [size === 1 ? item : { batch: Array(size).fill(item) }];
        const input = { input: INPUTS[form] };
        const settings = { prehashed: form === "digest", salt_length: "hash" };
        const vaultBody = { ...settings, ...(size === 1 ? input : { batch_input: Array(size).fill(input) }) };

        const ours = { ...edgeOf(fleet), ...load, bodies };
        const theirs = { ...vault, ...load, url: `${vault.url}/transit/sign/${type}`, bodies: [vaultBody] };
        const targets = type === "rsa" ? [ours, theirs, { ...bare, ...load, bodies }] : [ours, theirs];
        const [edge = [], transit = [], least] = await compare(targets, rounds, seconds);
        await verifyAnswer(ours, (signature) => verifySignature(keys[type].spki, scheme, MESSAGE, signature));
        await verifyAnswer(theirs, (signature) => verifySignature(vaultKey, scheme, MESSAGE, signature));
        rows.push([
          `${type === "rsa" ? "RSA-2048" : "P-256"} ${form}${size === 1 ? "" : `, batches of ${size}`}`,
          describe(edge),
          describe(transit),
          ratio(rateOf(edge) / rateOf(transit), { atLeast: type === "rsa" ? 1.6 : 2 }),
          least ? describe(least) : "",
          least ? ratio(rateOf(edge) / rateOf(least), { atLeast: 0.9 }) : "",
        ]);
      }
    }
  }
  await Promise.all([vault.stop(), bare.stop()]);
  const header = ["Work", "geokey", "Vault transit", "Ratio", "Bare Worker", "Ratio"];
  printTable("Warm signatures a second on one core (and processor time for each)", header, rows);
}

export async function spreadSigning(fleet: TestFleet, { rounds, seconds }: Effort): Promise<void> {
  const { admin, zoneId: zone, adminToken } = fleet;
  const colo = fleet.colo("FRA");
  await admin.getPolicyKey({ zone, policy: "country: DE" });
  await addFillers(fleet, SPREAD_KEYS);
  const bodies = [];
  for await (const { key_id } of paged((cursor) => admin.listKeys({ zone, cursor, limit: 1000 }))) {
    bodies.push({ key_id, scheme: defaultScheme("p256"), message: INPUTS.message });
  }

  await colo.restart();
  const idleMegabytes = residentMegabytes(colo.pid);
  const edge = edgeOf(fleet);
  for (let start = 0; start < bodies.length; start += BATCH) {
    await post(edge.url, edge.token, { batch: bodies.slice(start, start + BATCH) });
  }
  // Lets the colo report the keys that it opened, which it does once.
  await setTimeout(6000);
  pinToFirstCore(colo.pid);
  const load = { ...edge, signaturesEach: 1, connections: 32 };
  const targets = [bodies.slice(0, 1), bodies].map((each) => ({ ...load, bodies: each }));
  const [one = [], many = []] = await compare(targets, rounds, seconds);
  const open = (await metricsOf(colo.url, adminToken))['geokey_cache_entries{cache="tls_keys"}'] ?? 0;
  printTable(
    `Warm P-256 signatures a second over ${figure(bodies.length)} keys`,
    ["One key", "All in turn", "Ratio", "Keys open", "The whole process, idle and then"],
    [
      [
        describe(one),
        describe(many),
        ratio(rateOf(many) / rateOf(one), { atLeast: 0.9 }),
        figure(open),
        `${figure(idleMegabytes)} MB, ${figure(residentMegabytes(colo.pid))} MB`,
      ],
    ],
  );
}

function edgeOf(fleet: TestFleet): Pick<Target, "url" | "token" | "pid"> {
  const { url, pid } = fleet.colo("FRA");
  return { url: `${url}/v1/zones/${fleet.zoneId}/sign`, token: fleet.signToken, pid };
}

/** wrk counts the signatures in every answer. This verifies those of one. */
async function verifyAnswer(target: Target, verifies: (signature: Uint8Array) => Promise<boolean>): Promise<void> {
  const { text } = await post(target.url, target.token, target.bodies[0]);
  const signatures = [...text.matchAll(/"signature":"(?:vault:v1:)?([^"]+)"/g)];
  const verdicts = await Promise.all(signatures.map(([, encoded = ""]) => verifies(base64.decode(encoded))));
  if (verdicts.filter(Boolean).length !== target.signaturesEach) throw new Error(`${target.url} signs wrongly`);
}

function rateOf(rates: Rate[]): number {
  return median(rates.map(({ perSecond }) => perSecond));
}

function describe(rates: Rate[]): string {
  const perSecond = rates.map((rate) => rate.perSecond);
  return `${summary(perSecond, "/s")} (${figure(median(rates.map((rate) => rate.cpuMicroseconds)))} µs)`;
}
