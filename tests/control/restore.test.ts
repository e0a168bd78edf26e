import { DatabaseSync } from "node:sqlite";
import { generateIdentity, identityToRecipient } from "age-encryption";
import { expect, it, vi } from "vitest";
import { paged } from "../../sdk/client.ts";
import { renewCertificate } from "../../sdk/upload.ts";
import { EU_BUT_FRANCE, newCertificate } from "../edge/client.ts";
import { World, withTestClock } from "./world.ts";

withTestClock();

async function backUp({ admin }) {
  const { id, version } = await admin.startBackup({ recipient: await identityToRecipient(await generateIdentity()) });
  return {
    version,
    rows: await Array.fromAsync(paged((cursor) => admin.readBackup({ id, cursor, limit: 7 }))),
    last: true,
  };
}

async function loseAndRestore(world, backup) {
  world.sqlite = new DatabaseSync(":memory:");
  await world.restart();
  await world.recovery.loadBackup(backup);
}

async function finishRestore(world) {
  await world.follow();
  vi.advanceTimersByTime(10_000);
  await world.settle();
}

it("a restore undoes nothing that colos saw after the backup", async () => {
  const world = await World.create(["FRA", "AMS", "WAW", "CDG"]);
  const { zone, admin } = world;
  const [kept, deleted, tightened, renewed] = [
    await world.upload(EU_BUT_FRANCE, "kept.example"),
    await world.upload(EU_BUT_FRANCE, "deleted.example"),
    await world.upload("region: EU", "tightened.example"),
    await world.upload("country: FR", "renewed.example"),
  ];
  const dismissed = await admin.createToken({ role: "admin" });
  const backup = await backUp(world);

  await admin.deleteCertificate({ zone, id: deleted.id });
  await admin.setPolicy({ ...tightened.name, policy: "country: NL" });
  const renewal = await renewCertificate(admin, renewed.certificate, await newCertificate("renewed.example"));
  await admin.deleteToken({ id: dismissed.id });
  await world.join("MAD");
  const added = await world.upload("country: ES or country: DE", "added.example");
  await admin.revokeColos({ colos: ["FRA"] });
  await world.settle();

  await loseAndRestore(world, backup);
  // The revoked colo calls first, and has not heard of its revocation.
  const frankfurt = world.colos.get("FRA");
  const heldBefore = frankfurt.records.size;
  await frankfurt.follow();
  await frankfurt.follow();
  expect([frankfurt.records.size, (await admin.status()).restoring]).toEqual([
    heldBefore,
    { waiting_for: ["AMS", "CDG", "WAW", "MAD"] },
  ]);
  await expect(world.upload(null)).rejects.toMatchObject({ code: "restoring" });
  await expect(admin.revokeColos({ colos: ["WAW"] })).rejects.toMatchObject({ code: "restoring" });
  await finishRestore(world);

  const status = await admin.status();
  expect(status).toMatchObject({ restoring: null, settled: true, colos: { serving: 4, wrong_generation: [] } });
  expect([status.position.epoch > 1, status.generations[0].generation]).toEqual([true, 3]);
  const names = [kept.name, deleted.name, tightened.name, added.name, { zone, key_id: renewal.key_id }];
  expect(names.map((name) => world.openers(name))).toEqual([["AMS", "MAD", "WAW"], [], ["AMS"], ["MAD"], ["CDG"]]);
  expect(world.colos.get("WAW").holdsAfresh(kept.name)).toBe(true);
  const listed = (await admin.listCertificates({ zone })).items;
  expect(listed.map(({ hosts, status, exposed_to }) => [hosts[0], status, exposed_to])).toEqual([
    ["added.example", "active", ["FRA"]],
    ["renewed.example", "active", []],
    ["tightened.example", "active", ["FRA"]],
    ["kept.example", "active", ["FRA"]],
  ]);
  await expect(world.client(dismissed.token).status()).rejects.toMatchObject({ status: 401 });
  await expect(frankfurt.follow()).rejects.toMatchObject({ status: 403 });
});

it("a restore waits for a silent colo until the operator accepts the gap, and believes no forged record", async () => {
  const world = await World.create(["FRA", "AMS"]);
  const { name } = await world.upload(null);
  const backup = await backUp(world);
  await expect(world.recovery.loadBackup(backup)).rejects.toThrow(/already has state/);
  const amsterdam = Object.assign(world.colos.get("AMS"), { online: false });
  await loseAndRestore(world, backup);

  const forged = amsterdam.records.get("colo/FRA").signed.replace(/"number":\d+/, '"number":999');
  await expect(amsterdam.client.sendRecords({ records: [forged], last: true })).rejects.toThrow(/signature/);
  await finishRestore(world);
  expect(world.colos.get("FRA").position.epoch).toBe(1);
  expect(await world.recovery.acceptGap()).toEqual({ skipped: ["AMS"] });
  await world.settle();
  await amsterdam.follow();
  expect([amsterdam.position.epoch > 1, amsterdam.holdsAfresh(name)]).toEqual([true, true]);
});

it("a backup from a newer format, or another control, is refused", async () => {
  const backup = await backUp(await World.create([]));
  const other = new World();
  await other.restart();
  await expect(other.recovery.loadBackup({ ...backup, version: 2 })).rejects.toThrow(/format version 2/);
  await expect(other.recovery.loadBackup(backup)).rejects.toThrow(/another root secret/);
  expect(other.control.db.count("zones")).toBe(0);
});

it("a restore keeps grace periods, and the holders of a value that came and went after the backup", async () => {
  const world = await World.create(["FRA", "NRT"]);
  const backup = await backUp(world);
  await world.admin.updateColo({ id: "NRT", labels: { compliance: ["hipaa"] } });
  await world.settle();
  const { certificate, name } = await world.upload("not compliance: hipaa");
  const { key_id } = await renewCertificate(world.admin, certificate, await newCertificate());
  await world.admin.revokeColos({ colos: ["NRT"] });
  await world.settle();
  const { retires_at } = await world.admin.getKey(name);

  await loseAndRestore(world, backup);
  await finishRestore(world);
  expect(world.openers({ zone: world.zone, key_id })).toEqual(["FRA"]);
  expect([retires_at, (await world.admin.getKey(name)).retires_at]).toEqual([expect.any(String), retires_at]);
});

it("a revoked colo's word alone does not finish a restore while a colo that replaced it is calling", async () => {
  const world = await World.create(["FRA"]);
  const backup = await backUp(world);
  await world.admin.revokeColos({ colos: ["FRA"] });
  await world.join("AMS");
  await world.settle();
  await loseAndRestore(world, backup);
  await world.colos.get("FRA").follow();
  await world.step();
  await finishRestore(world);
  expect((await world.admin.status()).restoring).toEqual({ waiting_for: ["unknown-colo"] });
});

it("a restore keeps the exposure to a colo, and under a policy, that came and went after the backup", async () => {
  const world = await World.create(["FRA", "AMS", "NRT"]);
  const { admin, zone } = world;
  const held = await world.upload("region: EU", "held.example");
  const widened = await world.upload("country: DE", "widened.example");
  const untouched = await world.upload("country: NL", "untouched.example");
  const backup = await backUp(world);
  await world.join("MAD");
  await admin.setPolicy({ ...widened.name, policy: "country: DE or country: JP" });
  await admin.setPolicy({ ...widened.name, policy: "country: DE" });
  await admin.revokeColos({ colos: ["MAD"] });
  await world.settle();
  const exposures = () =>
    Promise.all([held, widened, untouched].map(async ({ name }) => (await admin.getKey(name)).exposed_to));

  // The second restore has only what the first one published.
  for (const _ of [1, 2]) {
    await loseAndRestore(world, backup);
    await finishRestore(world);
    expect(await exposures()).toEqual([["MAD"], [], []]);
  }
  expect((await admin.auditReport(widened.name)).items[0].could_open_undated).toEqual(["NRT"]);
  expect((await admin.revokeColos({ colos: ["NRT"] })).exposed.keys).toMatchObject([widened.name]);
  expect(await exposures()).toEqual([["MAD"], ["NRT"], []]);
  expect((await admin.listKeys({ zone, exposed: true })).items).toHaveLength(2);
  await expect(world.invite("MAD")).rejects.toThrow(/never used again/);
});

it("a colo that fails while sending its records is asked for the rest, until control is restored afresh", async () => {
  const world = await World.create(["FRA"]);
  const backup = await backUp(world);
  await world.upload(null);
  await world.settle();
  await loseAndRestore(world, backup);
  const { client, records, position } = world.colos.get("FRA");
  const askedAfter = async () => (await client.followFeed({ after: position, wait_ms: 0 })).send_records_after;
  const start = await askedAfter();
  const { signed, epoch, number } = [...records.values()].find((record) => record.number > start.number);

  await client.sendRecords({ records: [signed], last: false });
  await world.restart();
  expect(await askedAfter()).toEqual({ epoch, number });
  await loseAndRestore(world, backup);
  expect(await askedAfter()).toEqual(start);
});
