// How control and a colo behave as certificates, policies and colos grow. `--certificates N` sets the largest size.
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { uploadCertificate } from "../../sdk/upload.ts";
import { newCertificate, signAt, type UploadedKey } from "../../tests/edge/client.ts";
import { startFleet, type TestFleet } from "../../tests/support/fleet.ts";
import { figure, machine, median, printTable, quantile, ratio, summary } from "../report.ts";
import { addFillers } from "./filler.ts";
import { Followers, followerId } from "./followers.ts";
import { measureMemory } from "./memory.ts";

const { values } = parseArgs({ options: { certificates: { type: "string", default: "100000" } }, strict: false });
const CERTIFICATES = Number(values.certificates);
const COLOS = 339;
const POLICIES = 1000;
const ROTATED_POLICIES = 100;
const SAMPLES = 21;

/** Distinct policies that FRA, the one real colo, satisfies. */
function policyAt(index: number, colos: number): string {
  const others = colos - 1;
  const [first, second] = [index % others, (index + 1 + Math.floor(index / others)) % others];
  return `colo: FRA or (colo: ${followerId(first)} and colo: ${followerId(second)})`;
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function grow(
  fleet: TestFleet,
  followers: Followers,
  size: { colos: number; policies: number; add: number },
): Promise<void> {
  console.error(`Adding ${figure(size.add)} certificates`);
  followers.stop();
  for (let index = 0; index < size.policies; index++) {
    await fleet.admin.getPolicyKey({ zone: fleet.zoneId, policy: policyAt(index, size.colos) });
  }
  await addFillers(fleet, size.add);
  await followers.start();
}

async function rotate({ admin }: TestFleet): Promise<{ seconds: number; answers: number[] }> {
  const answers: number[] = [];
  const milliseconds = await timed(async () => {
    const { generation } = await admin.rotate();
    for (let done = false; !done; await setTimeout(200)) {
      answers.push(await timed(() => admin.listZones()));
      const { settled, generations } = await admin.status();
      done = settled && generations[0]?.generation === generation;
    }
  });
  return { seconds: milliseconds / 1000, answers };
}

async function measureRequests(fleet: TestFleet, colos: number): Promise<Record<string, number[]>> {
  const { admin, zoneId: zone, signToken } = fleet;
  const samples = {
    upload: [] as number[],
    page: [] as number[],
    cloudflarePage: [] as number[],
    coldSignature: [] as number[],
  };
  const keys: UploadedKey[] = [];
  for (let index = 0; index <= SAMPLES; index++) {
    const { key, chain, publicKey } = await newCertificate(`measured-${index}.example.com`);
    const upload = async (): Promise<void> => {
      const certificate = await uploadCertificate(admin, { zone, policy: policyAt(index, colos), chain, key });
      if (certificate.status !== "active") throw new Error("an upload stayed pending");
      keys.push({ zone, keyId: key.keyId, publicKey, certificate });
    };
    samples.upload.push(await timed(upload));
  }
  await setTimeout(2000);

  const headers = { authorization: `Bearer ${fleet.adminToken}` };
  for (let index = 0, cursor: string | null = null; index < SAMPLES; index++) {
    const ownPage = async (): Promise<void> => {
      cursor = (await admin.listCertificates({ zone, cursor: cursor ?? undefined })).cursor;
    };
    const cloudflarePage = async (): Promise<void> => {
      const response = await fetch(
        `${fleet.api}/client/v4/zones/${zone}/custom_certificates?per_page=50&page=${index + 1}`,
        { headers },
      );
      if (!((await response.json()) as { success: boolean }).success) throw new Error("a page was refused");
    };
    samples.page.push(await timed(ownPage));
    samples.cloudflarePage.push(await timed(cloudflarePage));
  }

  // After a restart, each key is the first under its policy.
  await fleet.colo("FRA").restart();
  for (const key of keys) {
    const sign = async (): Promise<void> => {
      if ((await signAt(fleet.colo("FRA").url, signToken, key)).signedBy !== "FRA") throw new Error("FRA did not sign");
    };
    samples.coldSignature.push(await timed(sign));
  }
  return samples;
}

async function withFleet<Result>(
  colos: number,
  use: (fleet: TestFleet, followers: Followers) => Promise<Result>,
): Promise<Result> {
  const fleet = await startFleet({ colos: ["FRA"], minHolders: 1 });
  const followers = new Followers(fleet);
  try {
    await followers.enrol(colos - 1);
    return await use(fleet, followers);
  } finally {
    followers.stop();
    await fleet.stop();
  }
}

console.log(machine());
const tenthOfColos = Math.round(COLOS / 10);
const small = await withFleet(tenthOfColos, async (fleet, followers) => {
  await grow(fleet, followers, { colos: tenthOfColos, policies: POLICIES / 10, add: CERTIFICATES / 10 });
  return measureRequests(fleet, tenthOfColos);
});
const { few, many, large, memory } = await withFleet(COLOS, async (fleet, followers) => {
  await grow(fleet, followers, { colos: COLOS, policies: ROTATED_POLICIES, add: ROTATED_POLICIES });
  const few = await rotate(fleet);
  await grow(fleet, followers, { colos: COLOS, policies: 0, add: CERTIFICATES - ROTATED_POLICIES });
  const many = await rotate(fleet);
  await grow(fleet, followers, { colos: COLOS, policies: POLICIES, add: POLICIES });
  return { few, many, large: await measureRequests(fleet, COLOS), memory: await measureMemory(fleet) };
});

const TITLES = {
  upload: "Upload, until active",
  page: "Page of 50",
  cloudflarePage: "Page of 50, Cloudflare's API",
  coldSignature: "Cold signature",
};
printTable(
  `At ${figure(CERTIFICATES)} certificates, ${figure(POLICIES)} policies and ${COLOS} colos, and at a tenth of each`,
  ["Request", "A tenth", "Full size", "Ratio"],
  Object.entries(TITLES).map(([name, title]) => {
    const [before = [], after = []] = [small[name], large[name]];
    return [title, summary(before, "ms"), summary(after, "ms"), ratio(median(after) / median(before), { atMost: 2 })];
  }),
);
printTable(
  `Rotation with ${COLOS} colos and ${ROTATED_POLICIES} policies`,
  ["Certificates", "Until the old generation is destroyed", "Other requests meanwhile, median", "Slowest"],
  [[ROTATED_POLICIES, few] as const, [CERTIFICATES, many] as const].map(([count, { seconds, answers }]) => [
    figure(count),
    `${figure(seconds)} s`,
    `${figure(median(answers))} ms`,
    `${figure(quantile(answers, 1))} ms`,
  ]),
);
printTable(
  `A colo's memory at full size, after signing with ${figure(memory.opened)} keys`,
  ["Isolate", "Whole process"],
  [[`${figure(memory.isolateMegabytes)} MB`, `${figure(memory.processMegabytes)} MB`]],
);
