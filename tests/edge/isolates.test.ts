import { once } from "node:events";
import { connect } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startFleet, type TestFleet } from "../support/fleet.ts";
import { metricsOf, post, signAt, until, upload } from "./client.ts";

let fleet: TestFleet;

beforeAll(async () => {
  fleet = await startFleet({ colos: ["FRA", "AMS"], minHolders: 1 });
});

afterAll(() => fleet?.stop());

test("a burst at new isolates, local and forwarded, opens the policy key once", async () => {
  const keys = [await upload(fleet, "country: DE"), await upload(fleet, "country: DE")];
  // The newest policy, which FRA opens as it starts.
  await upload(fleet, "colo: FRA");
  await until(async () => (await fleet.admin.getFleet()).colos.every((colo) => colo.lag === 0));
  await fleet.colo("FRA").restart();
  const decryptions = async () => (await metricsOf(fleet.urls.FRA, fleet.adminToken)).geokey_abe_decryptions_total;
  await until(async () => (await decryptions()) === 1);
  const burst = Array.from({ length: 200 }, (_, at) =>
    signAt(at % 3 ? fleet.urls.FRA : fleet.urls.AMS, fleet.signToken, keys[at % 2]),
  );
  expect(new Set((await Promise.all(burst)).map(({ signedBy, text }) => signedBy ?? text))).toEqual(new Set(["FRA"]));
  expect(await decryptions()).toBe(2);
});

test("callers that hang up leave nothing in flight", async () => {
  const { zone, keyId } = await upload(fleet, "country: DE");
  const body = JSON.stringify({ key_id: keyId, scheme: "ecdsa_secp256r1_sha256", message: "" });
  const { hostname, port } = new URL(fleet.urls.AMS);
  const head = `POST /v1/zones/${zone}/sign HTTP/1.1\r\nHost: colo\r\nAuthorization: Bearer ${fleet.signToken}`;
  const hangUps = [body, body.slice(0, 10)].flatMap((sent) =>
    Array.from({ length: 20 }, async () => {
      const socket = connect(Number(port), hostname).on("error", () => {});
      await new Promise((done) => socket.write(`${head}\r\nContent-Length: ${body.length}\r\n\r\n${sent}`, done));
      socket.destroy();
    }),
  );
  await Promise.all(hangUps);

  await until(async () => (await metricsOf(fleet.urls.AMS, fleet.adminToken)).geokey_requests_in_flight === 0);
  const metrics = await metricsOf(fleet.urls.AMS, fleet.adminToken);
  expect(metrics['geokey_peer_in_flight{peer="FRA"}'] ?? 0).toBe(0);
  expect(metrics['geokey_errors_total{code="internal"}']).toBe(0);
});

test("a body that is declared too large is refused without waiting for it", async () => {
  const { hostname, port } = new URL(fleet.urls.AMS);
  const socket = connect(Number(port), hostname);
  socket.write(`POST /v1/zones/${fleet.zoneId}/sign HTTP/1.1\r\nHost: colo\r\nContent-Length: 2000000\r\n\r\n{`);
  expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 413/);
  socket.destroy();
});

test("no ECDSA r repeats across batches, isolates and restarts, though key and digest stay the same", async () => {
  const { zone, keyId } = await upload(fleet, null);
  const item = { key_id: keyId, scheme: "ecdsa_secp256r1_sha256", digest: Buffer.alloc(32, 7).toString("base64") };
  // Sizes that leave nonces over between requests, and at each kill.
  const sizes = [1, 5, 64, 1, 250, 7];

  const values: string[] = [];
  for (let life = 0; life < 3; life++) {
    if (life > 0) await fleet.colo("FRA").restart();
    const batches = Object.values(fleet.urls).flatMap((url) =>
      sizes.map((size) => post(`${url}/v1/zones/${zone}/sign`, fleet.signToken, { batch: Array(size).fill(item) })),
    );
    for (const { text } of await Promise.all(batches)) {
      for (const { signature } of JSON.parse(text).batch) {
        const der = Buffer.from(signature, "base64");
        values.push(der.subarray(4, 4 + der[3]).toString("hex"));
      }
    }
  }
  expect(new Set(values).size).toBe(3 * 2 * sizes.reduce((sum, size) => sum + size));
});
