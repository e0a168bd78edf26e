// Tokyo forwards to three holders, each in its own process, which are killed, frozen and cut off.
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { DEADLINE_HEADER, DEADLINE_MS } from "../../schemas/edge.ts";
import { EU_BUT_FRANCE, metricsOf, signAt, type UploadedKey, until, upload } from "../edge/client.ts";
import { Load, MAX_LOAD_MS } from "../edge/load.ts";
import { startFleet, type TestFleet } from "../support/fleet.ts";
import { FaultyLink } from "./link.ts";

const HOLDERS = ["FRA", "AMS", "WAW"];
const link = new FaultyLink();
let fleet: TestFleet;
let key: UploadedKey;

const signInTokyo = (headers?: Record<string, string>) => signAt(fleet.urls.NRT, fleet.signToken, key, headers);
const tokyoMetrics = () => metricsOf(fleet.urls.NRT, fleet.adminToken);

beforeAll(async () => {
  const advertise = (id: string, url: string) => (id === "AMS" ? link.open(url) : url);
  fleet = await startFleet({ colos: ["FRA", "AMS", "WAW", "NRT"], separate: true, advertise });
  key = await upload(fleet, EU_BUT_FRANCE);
});

afterEach(async () => {
  link.dropEvery = 0;
  await Promise.all(HOLDERS.map((id) => fleet.colo(id).restart()));
});

afterAll(async () => {
  link.close();
  await fleet?.stop();
});

function startLoad(requests: number, callers: number) {
  const load = new Load(requests);
  for (let caller = 0; caller < callers; caller++) load.add("NRT", signInTokyo);
  return load;
}

test(
  "none of 100,000 single requests fails with one holder killed and another frozen",
  async () => {
    const load = startLoad(100_000, 48);
    await until(() => HOLDERS.every((id) => (load.signers.get(id) ?? 0) > 500));
    await fleet.colo("FRA").kill();
    await until(() => load.sent > 5000);
    fleet.colo("AMS").freeze();
    await load.finished();

    expect(load.failures.slice(0, 5)).toEqual([]);
    expect([...load.signers.values()].reduce((sum, count) => sum + count)).toBe(100_000);
    const metrics = await tokyoMetrics();
    expect(HOLDERS.map((id) => metrics[`geokey_peer_up{peer="${id}"}`])).toEqual([0, 0, 1]);
    expect(metrics['geokey_forward_attempts_total{kind="hedge"}']).toBeLessThan(5500);
    expect(metrics.geokey_requests_in_flight).toBe(0);
  },
  MAX_LOAD_MS,
);

test("holders that come back are probed in, and share the load again", async () => {
  const signers = new Set<string | undefined>();
  await until(async () => signers.add((await signInTokyo()).signedBy).size >= HOLDERS.length);
  expect(signers).toEqual(new Set(HOLDERS));
});

test("with two holders frozen, no request fails though the third drops connections", async () => {
  const load = startLoad(1500, 4);
  await until(() => load.sent > 200);
  fleet.colo("FRA").freeze();
  fleet.colo("WAW").freeze();
  link.dropEvery = 200;
  await load.finished();

  expect(link.dropped).toBeGreaterThan(3);
  expect(load.failures).toEqual([]);
});

test("with every holder gone, the error names them and comes within the deadline", async () => {
  await fleet.colo("FRA").kill();
  fleet.colo("AMS").freeze();
  fleet.colo("WAW").freeze();

  for (const deadlineMs of [DEADLINE_MS, 2500]) {
    const { status, error, headers } = await signInTokyo({ [DEADLINE_HEADER]: String(deadlineMs) });
    expect([status, error?.code]).toEqual([503, "no_holder_reachable"]);
    expect(error?.message).toMatch(/no holder of the key is reachable from NRT/);
    for (const problem of ["FRA could not be reached", "AMS did not answer in time", "WAW did not answer in time"]) {
      expect(error?.message).toContain(problem);
    }
    expect(Number(/total;dur=(\d+)/.exec(String(headers["server-timing"]))?.[1])).toBeLessThanOrEqual(deadlineMs);
  }
});
