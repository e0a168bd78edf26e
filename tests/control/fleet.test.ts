import { describe, expect, it, vi } from "vitest";
import { sealKey, uploadCertificate } from "../../sdk/upload.ts";
import { EU_BUT_FRANCE, newCertificate } from "../edge/client.ts";
import { CITIES, specOf } from "../support/fleet.ts";
import { World, withTestClock } from "./world.ts";

withTestClock();

const states = async (world) => (await world.admin.status()).generations.map(({ state }) => state);
const envelopes = (world) => world.control.db.all("SELECT signed FROM records WHERE name GLOB 'key/*'");

it("a colo that joins holds what its preview listed, with nothing re-encrypted", async () => {
  const world = await World.create();
  const { name } = await world.upload(EU_BUT_FRANCE);
  await world.upload("country: JP", "jp.example");
  const [before, changes] = [envelopes(world), world.changes];
  const preview = await world.admin.addColos({ colos: [specOf("WAW")], dry_run: true });
  expect(preview).toMatchObject({ gained: { total: 1, keys: [name] }, invitations: [], new_generation: false });
  expect([world.changes, (await world.admin.getFleet()).colos.length]).toEqual([changes, 4]);
  await (await world.join("WAW")).follow();
  expect(world.openers(name)).toEqual(["AMS", "FRA", "WAW"]);
  expect(envelopes(world)).toEqual(before);
});

describe("a rotation", () => {
  it("waits for live colos, not offline ones, and re-wraps only policy keys", async () => {
    const world = await World.create();
    const { name } = await world.upload(EU_BUT_FRANCE);
    const before = envelopes(world);
    const amsterdam = Object.assign(world.colos.get("AMS"), { online: false });
    await world.admin.rotate();
    await world.settle();
    expect(await states(world)).toEqual(["staged", "active"]);
    expect((await world.admin.status()).work.waiting_for).toEqual(["AMS"]);

    vi.advanceTimersByTime(40_000);
    await world.settle();
    expect(await states(world)).toEqual(["active", "destroyed"]);
    expect(await world.admin.status()).toMatchObject({ settled: true, colos: { wrong_generation: ["AMS"] } });
    expect(world.control.db.column("SELECT generation FROM generations WHERE sealed_master IS NOT NULL")).toEqual([2]);
    await amsterdam.follow();
    expect([amsterdam.holdsAfresh(name), (await world.admin.status()).colos.wrong_generation]).toEqual([true, []]);
    expect(envelopes(world)).toEqual(before);
  });

  it("starts on schedule", async () => {
    const world = await World.create(["FRA"]);
    await world.admin.updateSettings({ "rotate-every-days": 30 });
    await world.settle();
    expect(await states(world)).toEqual(["active"]);
    vi.advanceTimersByTime(30 * 24 * 60 * 60_000);
    await world.settle();
    expect(await states(world)).toEqual(["active", "destroyed"]);
  });
});

describe("a revocation", () => {
  it("leaves the colo's saved keys opening nothing uploaded or re-wrapped since", async () => {
    const world = await World.create();
    const earlier = await world.upload(EU_BUT_FRANCE);
    const unrelated = await world.upload("country: JP", "jp.example");
    expect(world.openers(earlier.name)).toEqual(["AMS", "FRA"]);

    const effect = await world.admin.revokeColos({ colos: ["FRA"] });
    expect(effect).toMatchObject({
      new_generation: true,
      replaced_policy_keys: 1,
      exposed: { total: 1, keys: [earlier.name] },
    });
    const atOnce = await world.upload(EU_BUT_FRANCE, "new.example");
    const newPolicy = await world.upload("country: DE or country: NL", "other.example");
    expect([world.openers(atOnce.name), world.openers(newPolicy.name)]).toEqual([["AMS"], ["AMS"]]);
    await world.settle();
    expect([world.openers(earlier.name), world.openers(unrelated.name)]).toEqual([["AMS"], ["NRT"]]);
    expect(await states(world)).toEqual(["active", "destroyed"]);
    expect((await world.admin.listKeys({ zone: world.zone, exposed: true })).items).toMatchObject([
      { ...earlier.name, exposed_to: ["FRA"] },
    ]);
    await expect(world.colos.get("FRA").follow()).rejects.toMatchObject({ status: 403 });
    await expect(world.invite("FRA")).rejects.toThrow(/never used again/);
  });

  it("refuses an upload sealed before it, and the client reseals", async () => {
    const world = await World.create();
    const { zone, admin } = world;
    const files = await newCertificate();
    const stale = await admin.getPolicyKey({ zone, policy: "region: EU" });
    await admin.revokeColos({ colos: ["CDG"] });
    const send = admin.createCertificate({ zone, certificate: files.chain.pem, key: sealKey(zone, stale, files.key) });
    await expect(send).rejects.toMatchObject({ code: "policy_key_closed" });
    const racing = { ...admin, getPolicyKey: vi.fn(admin.getPolicyKey).mockResolvedValueOnce(stale) };
    const { key_id } = await uploadCertificate(racing, { zone, policy: "region: EU", ...files });
    expect(world.openers({ zone, key_id })).toEqual(["AMS", "FRA"]);
  });

  it("of a country takes its territories, and previews and disables the tokens that could enter there", async () => {
    const world = await World.create([
      "FRA",
      "CDG",
      { id: "RUN", city: "Saint-Denis", country: "RE", lat: -20.9, lon: 55.5 },
    ]);
    const token = (colos) => world.admin.createToken({ role: "sign", zone: world.zone, colos });
    const [anywhere, reunion, frankfurt] = [await token("any"), await token(["RUN"]), await token(["FRA"])];
    await world.upload("country: FR");
    const signTokens = async () =>
      (await world.admin.listTokens()).items.filter(({ role }) => role === "sign").map(({ id }) => id);

    const preview = await world.admin.revokeColos({ country: "fr", dry_run: true });
    expect(preview).toMatchObject({ colos: ["CDG", "RUN"], short_policies: [{ policy: "country: FR", holders: 0 }] });
    expect(preview.disabled_tokens.map(({ id }) => id).sort()).toEqual([anywhere.id, reunion.id].sort());
    expect(await signTokens()).toHaveLength(3);
    expect(await world.admin.revokeColos({ country: "fr" })).toEqual(preview);
    expect(await signTokens()).toEqual([frankfurt.id]);
  });

  it("marks a key for good, even under a tighter policy or uploaded again, and names colos that have not heard", async () => {
    const world = await World.create();
    const { id, name, chain, key } = await world.upload("region: EU");
    await world.admin.setPolicy({ ...name, policy: "country: DE" });
    world.colos.get("NRT").online = false;
    expect(await world.admin.revokeColos({ colos: ["CDG"] })).toMatchObject({
      exposed: { total: 1 },
      unacknowledged: ["NRT"],
    });
    await world.admin.deleteCertificate({ zone: world.zone, id });
    expect(
      (await uploadCertificate(world.admin, { zone: world.zone, policy: "country: DE", chain, key })).exposed_to,
    ).toEqual(["CDG"]);
  });
});

describe("relabelling", () => {
  it("rolls a new label out without replacing keys, but replaces them when a no becomes a yes", async () => {
    const world = await World.create();
    const { name } = await world.upload("region: EU and not compliance: fips");
    for (const id of ["FRA", "AMS"]) {
      expect((await world.admin.updateColo({ id, labels: { tier: ["gold"] } })).new_generation).toBe(false);
    }
    await world.settle();
    expect(world.openers((await world.upload("tier: gold", "gold.example")).name)).toEqual(["AMS", "FRA"]);

    const effect = await world.admin.updateColo({ id: "FRA", labels: { compliance: ["fips"] } });
    expect(effect).toMatchObject({ new_generation: true, exposed: { keys: [name] } });
    await world.settle();
    expect(world.openers(name)).toEqual(["AMS", "CDG"]);
  });

  it("keeps the holders of a negated value when its last colo goes", async () => {
    const world = await World.create(["FRA", { id: "AMS", ...CITIES.AMS, labels: { compliance: ["pci"] } }]);
    const { name } = await world.upload("not compliance: pci");
    await world.admin.updateColo({ id: "AMS", labels: { compliance: [] } });
    await world.settle();
    expect(world.openers(name)).toEqual(["AMS", "FRA"]);
  });

  it("keeps them too when the colo that named the value is invited again without it", async () => {
    const world = await World.create(["FRA"]);
    await world.invite({ id: "MAD", ...CITIES.MAD, labels: { compliance: ["hipaa"] } });
    const { name } = await world.upload("not compliance: hipaa");
    await world.join("MAD");
    await world.settle();
    expect(world.openers(name)).toEqual(["FRA", "MAD"]);
  });

  it("happens by itself when a release moves a country out of a region", async () => {
    const world = await World.create(["FRA", "LHR"]);
    const granted = JSON.parse(world.control.db.value("SELECT attributes FROM colos WHERE id = 'FRA'"));
    const europe = Object.keys(granted).find((label) => label.endsWith("EU"));
    world.control.db.run(
      "UPDATE colos SET attributes = json_set(attributes, ?, 'yes') WHERE id = 'LHR'",
      `$."${europe}"`,
    );
    await world.restart();
    await world.settle();
    expect(await states(world)).toEqual(["active", "destroyed"]);
    expect(world.openers((await world.upload("region: EU")).name)).toEqual(["FRA"]);
  });
});

it("the audit report gives each period's colos, who opened the key, and where control was", async () => {
  const world = await World.create();
  await world.admin.updateSettings({ "control-country": "uk" });
  const { id, name } = await world.upload("country: FR or country: JP");
  await world.admin.setPolicy({ ...name, policy: "country: PL or country: DE" });
  await world.join("WAW");
  await world.admin.deleteCertificate({ zone: world.zone, id });
  await world.join({ id: "KRK", ...CITIES.WAW });
  const [history] = (await world.admin.auditReport(name)).items;
  expect(history).toMatchObject({ hosts: ["www.example.com"], arrived_sealed: true });
  expect(history.periods).toMatchObject([
    { could_open: [{ id: "CDG" }, { id: "NRT" }], reported_opening: ["CDG"], control_countries: ["GB"] },
    { could_open: [{ id: "FRA" }, { id: "WAW", country: "PL" }], reported_opening: [], until: expect.any(String) },
  ]);
});
