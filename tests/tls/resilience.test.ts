import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BUILD_TIMEOUT, EVENTUALLY, fingerprint, proxyExecutable, tap, untilServed, visit } from "./probes.ts";
import { Site } from "./site.ts";

let site: Site;
let near: Awaited<ReturnType<Site["upload"]>>;
let far: typeof near;

beforeAll(async () => {
  site = await Site.start(await proxyExecutable(), { separate: true });
  near = await site.upload(["near.test"], { policy: "region: EU" });
  far = await site.upload(["far.test"]);
  await untilServed(site, await site.terminator(), "far.test", far);
}, BUILD_TIMEOUT);
afterAll(() => site?.stop());

/** A terminator whose requests for the far key get no answer until they are released. */
async function withSlowLink(...args: string[]) {
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  let held = 0;
  const holding = tap(site.fleet.urls.CDG, async (batch) => {
    if (batch[0].key_id !== far.keyId) return;
    held += batch.length;
    await released;
  });
  const proxy = await site.terminator(["--colo", await site.serve(createServer(holding)), ...args]);
  return { proxy, release, untilHeld: (count: number) => expect.poll(() => held, EVENTUALLY).toBe(count) };
}

test("handshakes that wait for a signature stall no others", async () => {
  const { proxy, release, untilHeld } = await withSlowLink();
  const waiting = Array.from({ length: 40 }, () => visit(site, proxy, "far.test"));
  await untilHeld(40);
  expect(await visit(site, proxy, "near.test")).toBe(fingerprint(near));
  release();
  expect(new Set(await Promise.all(waiting))).toEqual(new Set([fingerprint(far)]));
});

test("one slow key takes at most half of the pending handshakes", async () => {
  const { proxy, release, untilHeld } = await withSlowLink("--max-handshakes", "8");
  const waiting = Array.from({ length: 4 }, () => visit(site, proxy, "far.test"));
  await untilHeld(4);
  await expect(visit(site, proxy, "far.test")).rejects.toThrow();
  expect(await visit(site, proxy, "near.test")).toBe(fingerprint(near));
  release();
  await Promise.all(waiting);
});

test("silent connections are displaced, oldest first, and lock nobody out", async () => {
  const proxy = await site.terminator(["--max-handshakes", "4"]);
  const silent = [];
  for (let count = 0; count < 4; count++) {
    silent.push(connect(proxy.port, "127.0.0.1").resume());
    await once(silent[count], "connect");
  }
  expect(await visit(site, proxy, "near.test")).toBe(fingerprint(near));
  await expect.poll(() => silent.map(({ closed }) => closed), EVENTUALLY).toEqual([true, false, false, false]);
});

test("falls back to a second colo when the first hangs or dies, and follows uploads from there", async () => {
  const { urls, colo } = site.fleet;
  const both = ["--colo", urls.CDG, "--colo", urls.FRA];
  const proxy = await site.terminator(both);
  colo("CDG").freeze();
  try {
    expect(await visit(site, proxy, "far.test")).toBe(fingerprint(far));
    await colo("CDG").kill();
    expect(await visit(site, proxy, "far.test")).toBe(fingerprint(far));
    await untilServed(site, proxy, "later.test", await site.upload(["later.test"]));
    expect(await visit(site, await site.terminator(both), "far.test")).toBe(fingerprint(far));
    expect(proxy.log()).toContain(urls.CDG);
  } finally {
    await colo("CDG").restart();
  }
});

test("a fallback colo that lags cannot take it back to older certificates", async () => {
  const { urls, zoneId, colo } = site.fleet;
  const headers = { authorization: `Bearer ${site.token}` };
  const oldList = await (await fetch(`${urls.CDG}/v1/zones/${zoneId}/certificates`, { headers })).text();
  const passOn = tap(urls.FRA, () => {});
  const lagging = await site.serve(
    createServer((request, response) => (request.method === "GET" ? response.end(oldList) : passOn(request, response))),
  );
  const proxy = await site.terminator(["--colo", urls.CDG, "--colo", lagging]);
  const newer = await site.upload(["newer.test"]);
  await untilServed(site, proxy, "newer.test", newer);
  await colo("CDG").kill();
  try {
    await expect.poll(proxy.log, EVENTUALLY).toContain("older than those in service");
    expect(await visit(site, proxy, "newer.test")).toBe(fingerprint(newer));
  } finally {
    await colo("CDG").restart();
  }
});

test("fails only the handshakes whose key has no holder, and says why", async () => {
  const proxy = await site.terminator();
  await site.fleet.colo("FRA").kill();
  try {
    await expect(visit(site, proxy, "far.test")).rejects.toThrow();
    await expect.poll(proxy.log, EVENTUALLY).toContain("no_holder_reachable");
    expect(await visit(site, proxy, "near.test")).toBe(fingerprint(near));
  } finally {
    await site.fleet.colo("FRA").restart();
  }
  await untilServed(site, proxy, "far.test", far);
});

test("starts and serves while control is down", async () => {
  await site.fleet.control.kill();
  await site.fleet.colo("CDG").restart();
  expect(await visit(site, await site.terminator(), "far.test")).toBe(fingerprint(far));
});
