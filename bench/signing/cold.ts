// The first signature of a new isolate, and the first under a new policy, against one warm ABE decryption.
import { setTimeout } from "node:timers/promises";
import { Vocabulary } from "../../core/policy.ts";
import { setup } from "../../sdk/abe.ts";
import { EU_BUT_FRANCE, signAt, type UploadedKey, upload } from "../../tests/edge/client.ts";
import { specOf, type TestFleet } from "../../tests/support/fleet.ts";
import { median, printTable, ratio, summary } from "../report.ts";

const RESTARTS = 7;
/** Policies of one shape, so that each costs the same to decrypt. */
const POLICIES = ["FR", "IT", "ES", "PL", "SE", "IE"].map((country) => `region: EU and not country: ${country}`);
/** How soon after it reports ready a colo is asked to sign. */
const PAUSE_MS = 250;

export async function coldSigning(fleet: TestFleet): Promise<void> {
  const keys: UploadedKey[] = [];
  for (const policy of POLICIES) keys.push(await upload(fleet, policy));
  // A colo that starts opens its newest policy key ahead of time. No timed request uses this one.
  await upload(fleet, "country: DE");
  const colo = fleet.colo("FRA");
  const timeSigning = async (key: UploadedKey): Promise<number> => {
    const started = performance.now();
    const { signedBy, text } = await signAt(colo.url, fleet.signToken, key);
    if (signedBy !== "FRA") throw new Error(text);
    return performance.now() - started;
  };

  const samples = { isolate: [] as number[], policy: [] as number[], warm: [] as number[] };
  for (let restart = 0; restart < RESTARTS; restart++) {
    await colo.restart();
    await setTimeout(PAUSE_MS);
    for (const [index, key] of keys.entries()) samples[index === 0 ? "isolate" : "policy"].push(await timeSigning(key));
    for (const key of keys) samples.warm.push(await timeSigning(key));
  }

  const decryptions = timeWarmDecryptions();
  const row = (title: string, times: number[], atMost?: number): string[] => [
    title,
    summary(times, "ms"),
    ratio(median(times) / median(decryptions), { atMost }),
  ];
  printTable(
    `First signatures over HTTP, under policies such as \`${EU_BUT_FRANCE}\``,
    ["Work", "Time", "Ratio"],
    [
      row("Warm decryption alone, in Node", decryptions),
      row("First signature of a new isolate", samples.isolate, 3),
      row("First signature under a new policy", samples.policy, 1.5),
      row("The same request once warm", samples.warm),
    ],
  );
}

function timeWarmDecryptions(): number[] {
  const site = specOf("FRA");
  const vocabulary = new Vocabulary([site]);
  const { publicKey, masterKey } = setup();
  const coloKey = masterKey.keygen(vocabulary.attributesOf(site));
  const times = Array.from({ length: 60 }, () => {
    const ciphertext = publicKey.encrypt(vocabulary.compile(EU_BUT_FRANCE).abe, new Uint8Array(32).fill(7));
    const started = performance.now();
    if (coloKey.decrypt(ciphertext)[0] !== 7) throw new Error("a decryption went wrong");
    return performance.now() - started;
  });
  return times.slice(20);
}
