// Each limit of control's and a colo's API, from just under and far over.

import { afterAll, beforeAll, expect, test } from "vitest";
import { base64 } from "../../core/encoding.ts";
import { coloCredential } from "../../core/enrolment.ts";
import { newCertificate, type UploadedKey, upload } from "../edge/client.ts";
import { CITIES, startFleet, type TestFleet } from "../support/fleet.ts";

let fleet: TestFleet;
let key: UploadedKey;
beforeAll(async () => {
  fleet = await startFleet({ colos: ["FRA"], minHolders: 1 });
  key = await upload(fleet, null);
});
afterAll(() => fleet?.stop());

/** `size` pads the JSON with spaces. */
function send(url: string, token: string, json: object | string, size = 0) {
  const body = (typeof json === "string" ? json : JSON.stringify(json)).padEnd(size);
  return fetch(url, { method: "POST", headers: { authorization: `Bearer ${token}` }, body });
}

const control = (path: string, json: object | string, size?: number) =>
  send(fleet.api + path, fleet.adminToken, json, size);
const addColos = (...colos: object[]) =>
  control("/v1/colos", { dry_run: true, colos: colos.map((colo) => ({ id: "NEW", ...CITIES.AMS, ...colo })) });
const item = () => ({ key_id: key.keyId, scheme: "ecdsa_secp256r1_sha256", message: "" });
const sign = (json: object, size?: number) =>
  send(`${fleet.colo("FRA").url}/v1/zones/${fleet.zoneId}/sign`, fleet.signToken, json, size);

const LIMITS: Record<
  string,
  [under: number, over: number, named: RegExp, request: (size: number) => Promise<Response>]
> = {
  "bytes of a body": [2 ** 20, 2 ** 23, /1048576/, (n) => control("/v1/zones", { name: "shop" }, n)],
  "bytes of a colo's records": [
    2 ** 23,
    2 ** 24,
    /8388608/,
    (n) =>
      send(
        `${fleet.api}/v1/feed/records`,
        coloCredential(base64.decode(fleet.colo("FRA").secret)),
        { records: [], last: false },
        n,
      ),
  ],
  "bytes of a chain": [
    2 ** 16,
    1e6,
    /65536/,
    async (n) => {
      const { plain } = await newCertificate();
      const path = `/client/v4/zones/${fleet.zoneId}/custom_certificates`;
      return control(path, { ...plain, certificate: plain.certificate.padEnd(n) });
    },
  ],
  "characters of a name": [200, 1e6, /200/, (n) => control("/v1/zones", { name: "x".repeat(n) })],
  "characters of a URL": [200, 1e6, /200/, (n) => addColos({ url: "https://ams.invalid/".padEnd(n, "x") })],
  "characters of a colo id": [32, 1e6, /32/, (n) => addColos({ id: "X".repeat(n) })],
  "bytes of a policy": [8192, 1e6, /8,?192/, (n) => control("/v1/estimate", { policy: "country: DE".padEnd(n) })],
  "colos in a fleet": [
    999,
    10_000,
    /1,?000/,
    (n) => addColos(...Array.from({ length: n }, (_, i) => ({ id: `C${i}` }))),
  ],
  "labels of a colo": [
    64,
    50_000,
    /64/,
    (n) => addColos({ labels: Object.fromEntries(Array.from({ length: n }, (_, i) => [`l${i}`, ["x"]])) }),
  ],
  "items of a page": [
    1000,
    1e12,
    /1000/,
    (n) => fetch(`${fleet.api}/v1/zones?limit=${n}`, { headers: { authorization: `Bearer ${fleet.adminToken}` } }),
  ],
  "empty items in a list": [
    0,
    340_000,
    /colos/,
    (n) => (n ? control("/v1/colos", { colos: Array(n).fill({}) }) : addColos({})),
  ],
  nesting: [0, 500_000, /name/, (n) => control("/v1/zones", `{"name":${"[".repeat(n)}"x"${"]".repeat(n)}}`)],
  "items of a batch": [256, 500_000, /256/, (n) => sign({ batch: Array(n).fill(n > 256 ? 0 : item()) })],
  "bytes of a signing request": [2 ** 20, 2 ** 23, /1048576|1 MiB/, (n) => sign(item(), n)],
};

test.each(Object.keys(LIMITS))("%s", async (name) => {
  const [under, over, named, request] = LIMITS[name];
  const accepted = await request(under);
  expect(accepted.status, await accepted.text()).toBe(200);
  const refused = await request(over);
  const text = await refused.text();
  expect(text).toMatch(named);
  expect(text.length).toBeLessThan(1000);
  expect([400, 413]).toContain(refused.status);
});

test("the fleet, which the console polls, is compressed for a client that accepts that", async () => {
  const response = await fetch(`${fleet.api}/v1/fleet`, { headers: { authorization: `Bearer ${fleet.adminToken}` } });
  expect(response.headers.get("content-encoding")).toBe("gzip");
  expect((await response.json()).colos).toMatchObject([{ id: "FRA" }]);
});
