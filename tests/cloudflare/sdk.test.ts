import Cloudflare from "cloudflare";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startFleet, type TestFleet } from "../support/fleet.ts";
import { type Issued, KEY_TYPES, openssl, TestCa } from "../support/openssl.ts";
import { run } from "../tls/terminator.ts";

const ca = new TestCa();
let fleet: TestFleet;
let zones = 0;

beforeAll(async () => {
  fleet = await startFleet({ colos: ["FRA", "CDG", "IAD"], minHolders: 1 });
});
afterAll(async () => {
  await fleet?.stop();
  ca.remove();
});

/** The official SDK, given only a base URL and a token, on a zone of its own. */
async function customer() {
  const domain = `zone${zones++}.example`;
  const { id: zone_id } = await fleet.admin.createZone({ name: domain });
  const { token } = await fleet.admin.createToken({ role: "write", zone: zone_id });
  const api = new Cloudflare({ baseURL: `${fleet.api}/client/v4`, apiToken: token }).customCertificates;
  const create = (issued: Issued, more = {}) => api.create({ zone_id, ...pair(issued), ...more });
  return { api, create, zone_id, domain, token };
}

function pair({ chain, key }: Issued) {
  return { certificate: chain, private_key: key };
}

test("creates, gets, edits and deletes", async () => {
  const { api, create, zone_id, domain } = await customer();
  const policy = "(country: US) or (region: EU)";
  const created = await create(ca.issue([domain, `*.${domain}`]), { policy, type: "sni_custom" });
  const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
  expect(created).toEqual({
    id: expect.stringMatching(/^[0-9a-f]{32}$/),
    zone_id,
    hosts: [domain, `*.${domain}`],
    issuer: "Test CA",
    signature: "ECDSAWithSHA256",
    status: "active",
    priority: 0,
    bundle_method: "ubiquitous",
    policy,
    policy_restrictions: policy,
    expires_on: time,
    uploaded_on: time,
    modified_on: time,
  });
  const { id } = created;
  expect(await api.get(id, { zone_id })).toEqual(created);

  const edited = await api.edit(id, { zone_id, ...pair(ca.issue([domain], { days: 200 })), bundle_method: "force" });
  expect(edited).toMatchObject({ id, hosts: [domain], bundle_method: "force", policy_restrictions: policy });
  expect(edited.expires_on > created.expires_on).toBe(true);

  expect(await api.delete(id, { zone_id })).toEqual({ id });
  await expect(api.get(id, { zone_id })).rejects.toBeInstanceOf(Cloudflare.NotFoundError);
});

test("lists with paging and a filter, and prioritises", async () => {
  const { api, create, zone_id, domain } = await customer();
  const keyFile = ca.newKey("p256");
  const ids = [];
  for (let index = 0; index < 7; index++) ids.push((await create(ca.issue([`${index}.${domain}`], { keyFile }))).id);

  const listed = await Array.fromAsync(api.list({ zone_id, per_page: 5, status: "active", match: "all" }));
  expect(listed.map(({ id }) => id)).toEqual(ids);
  const { result_info } = await api.list({ zone_id, per_page: 5, page: 2 });
  expect(result_info).toEqual({ page: 2, per_page: 5, count: 2, total_count: 7, total_pages: 2 });
  expect(await Array.fromAsync(api.list({ zone_id, status: "expired" }))).toEqual([]);

  const certificates = [
    { id: ids[3], priority: 2 },
    { id: ids[5], priority: 1 },
  ];
  const answer = await Array.fromAsync(api.prioritize.update({ zone_id, certificates }));
  expect(answer).toEqual(expect.arrayContaining(certificates.map((wanted) => expect.objectContaining(wanted))));
  expect(await api.get(ids[3], { zone_id })).toMatchObject({ priority: 2 });
});

test("control reads, and a colo proves, each kind of key that the reader accepts", async () => {
  const { create, domain } = await customer();
  const rsa = (option: string) => ca.write(openssl(["genpkey", "-algorithm", "RSA", "-pkeyopt", option]));
  const unusual = ["bits:2056", "pubexp:3", "pubexp:17", "pubexp:37"].map((option) => rsa(`rsa_keygen_${option}`));
  for (const keyFile of [...KEY_TYPES.map((keyType) => ca.newKey(keyType)), ...unusual]) {
    const issued = ca.issue([domain], { keyFile });
    const kind = openssl(["pkey", "-noout", "-text_pub"], issued.key).toString().replace(/\n .*/g, "");
    expect.soft(await create(issued), kind).toMatchObject({ status: "active" });
  }
  const issued = ca.issue([domain]);
  const private_key = openssl(["ec", "-no_public"], issued.key).toString().replaceAll("\n", "\\n");
  expect(await create(issued, { private_key })).toMatchObject({ status: "active" });
});

test("raises Cloudflare's error codes, and stores nothing", async () => {
  const { api, create, zone_id, domain } = await customer();
  const issued = ca.issue([domain]);
  const locked = openssl(["pkey", "-des3", "-traditional", "-passout", "pass:secret"], issued.key).toString();
  const refusals = [
    [{ certificate: "hello" }, 1002],
    [{ certificate: ca.intermediate.certificate }, 2101],
    [{ private_key: "hello" }, 2106],
    [{ private_key: ca.issue([domain]).key }, 2106],
    [{ private_key: locked }, 2106],
    [{ policy: "(country: US) and (region: EU)" }, 2001],
    [{ policy: "region: EU", geo_restrictions: { label: "us" } }, 2001],
    [{ policy: "" }, 2001],
    [{ polcy: "region: EU" }, 2001],
  ] as const;
  for (const [change, code] of refusals) {
    const error = await create(issued, change).catch((thrown) => thrown);
    expect.soft(error, Object.keys(change).join()).toMatchObject({ status: 400, errors: [{ code }] });
  }
  expect((await api.list({ zone_id })).result).toEqual([]);

  await create(issued, { policy: "region: EU" });
  await expect(create(issued, { policy: "country: US" })).rejects.toMatchObject({ errors: [{ code: 1220 }] });
});

test("curl works with X-Auth-Key", async () => {
  const { zone_id, domain, token } = await customer();
  const curl = async (key: string, path: string, ...args: string[]) => {
    const headers = ["X-Auth-Email: me@example.com", `X-Auth-Key: ${key}`, "Content-Type: application/json"];
    const url = `${fleet.api}/client/v4/zones/${zone_id}/custom_certificates${path}`;
    const { stdout } = await run("curl", ["-sS", "--noproxy", "*", ...headers.flatMap((h) => ["-H", h]), ...args, url]);
    return JSON.parse(stdout);
  };
  const body = JSON.stringify({ ...pair(ca.issue([domain])), geo_restrictions: { label: "eu" } });
  const created = await curl(token, "", "--data", `@${ca.write(body)}`);
  expect(created).toMatchObject({
    success: true,
    errors: [],
    messages: [],
    result: { geo_restrictions: { label: "eu" } },
  });
  const { id } = created.result;
  expect(await curl(token, "")).toMatchObject({ result: [created.result] });
  expect(await curl(token, `/${id}`)).toEqual(created);
  expect(await curl(token, `/${id}`, "-X", "PATCH", "--data", '{"policy":"country: US"}')).toMatchObject({
    result: { id, policy_restrictions: "country: US" },
  });
  const priorities = JSON.stringify({ certificates: [{ id, priority: 3 }] });
  expect(await curl(token, "/prioritize", "-X", "PUT", "--data", priorities)).toMatchObject({
    result: [{ priority: 3 }],
  });
  expect(await curl("wrong", `/${id}`, "-X", "DELETE")).toMatchObject({ success: false, errors: [{ code: 10000 }] });
  expect(await curl(token, `/${id}`, "-X", "DELETE")).toMatchObject({ success: true, result: { id } });
});
