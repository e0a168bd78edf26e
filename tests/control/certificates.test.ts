import { describe, expect, it, vi } from "vitest";
import { base64, randomBytes } from "../../core/encoding.ts";
import { renewCertificate, sealKey, uploadCertificate, uploadKey } from "../../sdk/upload.ts";
import { EU_BUT_FRANCE, newCertificate } from "../edge/client.ts";
import { World, withTestClock } from "./world.ts";

withTestClock();

describe("an upload", () => {
  it("is active once a holder has proved it, and opens only under its policy", async () => {
    const world = await World.create();
    const { certificate, name } = await world.upload(EU_BUT_FRANCE);
    expect(certificate).toMatchObject({ status: "active", arrived_sealed: true, hosts: ["www.example.com"] });
    expect(world.openers(name)).toEqual(["AMS", "FRA"]);
  });

  it("changes nothing when repeated, by either API, and refuses another policy", async () => {
    const world = await World.create();
    const { id, plain, chain, key } = await world.upload(EU_BUT_FRANCE);
    const { result } = await world.cloudflare("POST", "", {
      ...(await newCertificate("b.example")).plain,
      policy: "country: JP",
    });
    const before = world.changes;
    const respelt = "NOT country: fr AND region: eu";
    expect((await uploadCertificate(world.admin, { zone: world.zone, policy: respelt, chain, key })).id).toBe(id);
    const refused = await world.cloudflare("POST", "", { ...plain, policy: "country: JP" });
    expect(refused).toMatchObject({ status: 409, errors: [{ code: 1220 }] });
    expect((await world.cloudflare("POST", "", plain)).status).toBe(409);
    expect(world.changes).toBe(before);
    expect(result.policy).toBe("country: JP");
  });

  it("shares one policy key among equal policies, and removes it with its last key", async () => {
    const world = await World.create();
    const uploads = [await world.upload(EU_BUT_FRANCE), await world.upload("not country:FR and (region:EU)")];
    expect((await world.admin.status()).policy_keys).toBe(1);
    for (const { id } of uploads) await world.admin.deleteCertificate({ zone: world.zone, id });
    await world.settle();
    expect((await world.admin.status()).policy_keys).toBe(0);
    expect(world.openers(uploads[0].name)).toEqual([]);
  });

  it("stays pending until a holder is back", async () => {
    const world = await World.create();
    world.colos.get("NRT").online = false;
    const { id, certificate } = await world.upload("country: JP");
    expect(certificate.status).toBe("pending");
    expect(world.allRecords().has(`certificate/${world.zone}/${id}`)).toBe(false);
    world.colos.get("NRT").online = true;
    await world.follow();
    expect((await world.admin.getCertificate({ zone: world.zone, id })).status).toBe("active");
  });

  it("replaces an envelope that no holder could prove, but never a proved one", async () => {
    const world = await World.create();
    const { zone, admin } = world;
    const { chain, key } = await newCertificate();
    const policyKey = await admin.getPolicyKey({ zone, policy: EU_BUT_FRANCE });
    const wrong = sealKey(zone, policyKey, { ...key, pkcs8: (await newCertificate()).key.pkcs8 });
    const send = (sealed) => admin.createCertificate({ zone, certificate: chain.pem, key: sealed });
    expect((await send(wrong)).status).toBe("pending");
    expect((await send(sealKey(zone, policyKey, key))).status).toBe("active");
    expect((await send(wrong)).status).toBe("active");
    expect(world.colos.get("FRA").open({ zone, key_id: key.keyId }, world.allRecords())).toEqual(key.pkcs8);
  });

  it("needs the holder minimum, which counts neither relays nor draining colos", async () => {
    const world = await World.create(
      ["FRA", "AMS", "WAW", { id: "EDGE", city: "Anywhere", country: "DE", lat: 50, lon: 8, relay: true }],
      3,
    );
    const { certificate } = await world.upload(null);
    const offered = await world.admin.getPolicyKey({ zone: world.zone, policy: null });
    await world.admin.updateColo({ id: "WAW", draining: true });
    await expect(world.upload(null)).rejects.toMatchObject({
      code: "too_few_holders",
      message: expect.stringContaining("min-holders"),
    });

    const next = await newCertificate();
    const direct = { zone: world.zone, certificate: next.chain.pem, key: sealKey(world.zone, offered, next.key) };
    await expect(world.admin.createCertificate(direct)).rejects.toMatchObject({ code: "too_few_holders" });
    expect((await renewCertificate(world.admin, certificate, next)).status).toBe("active");
  });

  it("takes a chain alone once its key is stored", async () => {
    const world = await World.create();
    const { chain, key } = await newCertificate();
    const send = () => world.admin.createCertificate({ zone: world.zone, certificate: chain.pem });
    await expect(send()).rejects.toMatchObject({ code: "bad_private_key" });
    await uploadKey(world.admin, { zone: world.zone, policy: "country: JP", key });
    expect(await send()).toMatchObject({ status: "active", policy: "country: JP" });
  });

  it("with bad input names the cause and stores nothing", async () => {
    const world = await World.create();
    const [{ plain, chain }, other] = [await newCertificate(), await newCertificate()];
    const { id: policy_key } = await world.admin.getPolicyKey({ zone: world.zone, policy: null });
    const before = world.changes;
    const cases = [
      ["{", 400, /not valid JSON/],
      [{ ...plain, polciy: "country: DE" }, 400, /unknown field "polciy"/],
      [{ ...plain, policy: "" }, 400, /empty/i],
      [{ ...plain, policy: "not contry: FR" }, 400, /country/],
      [{ ...plain, policy: "(country: JP) and (region: EU)" }, 400, /\bor\b/],
      [{ ...plain, policy: "country: DE", geo_restrictions: { label: "eu" } }, 400, /not both/],
      [{ ...plain, private_key: other.plain.private_key }, 400, /does not match/],
      [{ ...plain, certificate: "hello" }, 400, /certificate/],
      [{ certificate: plain.certificate }, 400, /private_key is missing/],
      [{ ...plain, policy: "x".repeat(2 ** 21) }, 413, /larger than/],
    ];
    for (const [body, status, message] of cases) {
      const answer = await world.cloudflare("POST", "", body);
      expect([answer.status, answer.errors[0].message]).toEqual([status, expect.stringMatching(message)]);
    }
    const junk = { policy_key, wrapped_data_key: base64.encode(randomBytes(80)), sealed_key: "AAAA" };
    await expect(
      world.admin.createCertificate({ zone: world.zone, certificate: chain.pem, key: junk }),
    ).rejects.toThrow(/not sealed to/);
    expect(world.changes).toBe(before);
  });

  it("in the clear is recorded as such, and can be switched off", async () => {
    const world = await World.create();
    const { id, plain } = await world.upload("region: EU");
    await world.cloudflare("POST", "", { ...plain, geo_restrictions: { label: "eu" } });
    expect((await world.admin.getCertificate({ zone: world.zone, id })).arrived_sealed).toBe(false);
    await world.admin.updateSettings({ "plaintext-uploads": false });
    expect((await world.cloudflare("POST", "", (await newCertificate()).plain)).status).toBe(403);
  });
});

describe("a renewal", () => {
  it("keeps id and policy, and the old key until its grace is over", async () => {
    const world = await World.create();
    const { id, name, certificate } = await world.upload(EU_BUT_FRANCE);
    const { result } = await world.cloudflare("PATCH", `/${id}`, (await newCertificate()).plain);
    expect(result).toMatchObject({ id, status: "active", policy: certificate.policy });
    await world.settle();
    expect(world.openers(name)).toEqual(["AMS", "FRA"]);
    vi.advanceTimersByTime(61 * 60_000);
    await world.settle();
    expect(world.openers(name)).toEqual([]);
  });

  it("does not leave the old key outside a tighter policy", async () => {
    const world = await World.create();
    const { id, name } = await world.upload("region: EU");
    await world.cloudflare("PATCH", `/${id}`, { ...(await newCertificate()).plain, policy: EU_BUT_FRANCE });
    expect(world.openers(name)).toEqual(["AMS", "FRA"]);
    const { key_id } = await world.admin.getCertificate({ zone: world.zone, id });
    const effect = await world.admin.setPolicy({ zone: world.zone, key_id, policy: "country: DE" });
    expect([effect.could_have_opened, world.openers(name)]).toEqual([["AMS", "CDG"], ["FRA"]]);
  });

  it("leaves the old chain serving until the new key is proved, and a deletion takes both keys", async () => {
    const world = await World.create();
    const { id, name, certificate } = await world.upload("country: JP");
    world.colos.get("NRT").proves = false;
    expect((await renewCertificate(world.admin, certificate, await newCertificate())).status).toBe("pending");
    vi.advanceTimersByTime(61 * 60_000);
    await world.settle();
    expect(world.allRecords().get(`certificate/${world.zone}/${id}`).body.key_id).toBe(name.key_id);
    expect(world.openers(name)).toEqual(["NRT"]);
    await world.admin.deleteCertificate({ zone: world.zone, id });
    expect((await world.admin.listKeys({ zone: world.zone })).items).toEqual([]);
  });
});

it("a policy changes in place, and tightening it names who could already open the key", async () => {
  const world = await World.create();
  const { id, name } = await world.upload("region: EU");
  const preview = await world.admin.setPolicy({ ...name, policy: "country: DE or country: JP", dry_run: true });
  expect(preview).toMatchObject({ gained: ["NRT"], could_have_opened: ["AMS", "CDG"], certificates: [id] });
  expect(world.openers(name)).toEqual(["AMS", "CDG", "FRA"]);
  expect((await world.cloudflare("PATCH", `/${id}`, { policy: "(country: DE)" })).result.policy).toBe("(country: DE)");
  expect((await world.cloudflare("PATCH", `/${id}`, { bundle_method: "force" })).result.policy).toBe("(country: DE)");
  expect(world.openers(name)).toEqual(["FRA"]);
});

it("lists page through every certificate, and search treats its text as text", async () => {
  const world = await World.create(["FRA"]);
  const { zone, admin } = world;
  for (const host of ["a.example", "b.example", "c.test"]) await world.upload(null, host);
  const first = await admin.listCertificates({ zone, limit: 2 });
  const second = await admin.listCertificates({ zone, limit: 2, cursor: first.cursor });
  const hosts = ({ items }) => items.flatMap((item) => item.hosts);
  expect([hosts(first), hosts(second), second.cursor]).toEqual([["c.test", "b.example"], ["a.example"], null]);
  expect(hosts(await admin.listCertificates({ zone, search: "EXAMPLE" }))).toEqual(["b.example", "a.example"]);
  expect(hosts(await admin.listCertificates({ zone, host: "c.test" }))).toEqual(["c.test"]);
  expect(hosts(await admin.listCertificates({ zone, search: "%' OR 1 --" }))).toEqual([]);
  expect((await world.cloudflare("GET", "?per_page=2&page=2&status=active")).result_info).toMatchObject({
    count: 1,
    total_count: 3,
  });
});
