// Random operations with crashes, against a model of who should open what.

import * as fc from "fast-check";
import { expect, it, vi } from "vitest";
import { renewCertificate, uploadCertificate } from "../../sdk/upload.ts";
import { newCertificate } from "../edge/client.ts";
import { CITIES } from "../support/fleet.ts";
import { HoardingColo } from "./colo.ts";
import { World, withTestClock } from "./world.ts";

withTestClock();

const PLACES = [CITIES.FRA, CITIES.CDG, CITIES.NRT];
const POLICIES = [
  { text: null, admits: () => true },
  { text: "region: EU", admits: (colo) => colo.country !== "JP" },
  { text: "not country: FR", admits: (colo) => colo.country !== "FR" },
  { text: "not compliance: fips", admits: (colo) => !colo.fips },
  { text: "country: DE or compliance: fips", admits: (colo) => colo.country === "DE" || colo.fips },
];
const pick = (items, index) => items[index % items.length];

class Model {
  /** The first colo stays as it is, so that every policy has a holder. */
  colos = [{ id: "HOME", country: "DE", fips: false, changedAt: 0 }];
  keys = [];
  deleted = [];
  time = 0;

  others(index) {
    return pick(
      this.colos.slice(1).filter(({ retired }) => !retired),
      index,
    );
  }
}

/** Each sends its request again after a crash, and updates the model once control has acknowledged it. */
const OPERATIONS = {
  async join(world, model, a) {
    const colo = { id: `C${model.colos.length}`, country: pick(PLACES, a).country, fips: false, changedAt: 0 };
    const token = await retried(world, () => world.invite({ id: colo.id, ...pick(PLACES, a) }));
    const joined = new HoardingColo(world, token);
    await retried(world, () => joined.enrol());
    world.colos.set(colo.id, joined);
    model.colos.push(colo);
  },
  async upload(world, model, a) {
    const [policy, files] = [pick(POLICIES, a), await newCertificate()];
    const certificate = await retried(world, () =>
      uploadCertificate(world.admin, { zone: world.zone, policy: policy.text, ...files }),
    );
    model.keys.push({ id: certificate.id, key_id: files.key.keyId, policy, writtenAt: model.time });
  },
  async setPolicy(world, model, a, b) {
    const [key, policy] = [pick(model.keys, a), pick(POLICIES, b)];
    if (!key || key.policy === policy) return;
    await retried(world, () => world.admin.setPolicy({ zone: world.zone, key_id: key.key_id, policy: policy.text }));
    Object.assign(key, { policy, writtenAt: model.time });
  },
  async renew(world, model, a) {
    const [key, files] = [pick(model.keys, a), await newCertificate()];
    if (!key) return;
    await retried(world, async () =>
      renewCertificate(world.admin, await world.admin.getCertificate({ zone: world.zone, id: key.id }), files),
    );
    Object.assign(key, { key_id: files.key.keyId, writtenAt: model.time });
  },
  async delete(world, model, a) {
    const [key] = model.keys.splice(a % (model.keys.length || 1), 1);
    if (!key) return;
    await retried(world, () => world.admin.deleteCertificate({ zone: world.zone, id: key.id }), "not_found");
    model.deleted.push(key);
  },
  rotate: (world) => retried(world, () => world.admin.rotate()),
  async retire(world, model, a, b) {
    const colo = model.others(a);
    if (!colo) return;
    await retried(
      world,
      () => (b % 2 ? world.admin.revokeColos({ colos: [colo.id] }) : world.admin.removeColo({ id: colo.id })),
      "conflict",
    );
    Object.assign(colo, { retired: true, changedAt: model.time });
  },
  async relabel(world, model, a, b) {
    const colo = model.others(a);
    if (!colo) return;
    const next = { country: pick(PLACES, b).country, fips: !colo.fips };
    const labels = { compliance: next.fips ? ["fips"] : [] };
    await retried(world, () => world.admin.updateColo({ id: colo.id, country: next.country, labels }));
    Object.assign(colo, next, { changedAt: model.time });
  },
  async goOffline(world, model, a) {
    const colo = model.others(a);
    if (colo) world.colos.get(colo.id).online = false;
    vi.advanceTimersByTime(40_000);
  },
};

/** `alreadyDone` is how control refuses a repeat of a request that it committed just before it died. */
async function retried(world, request, alreadyDone?) {
  for (let repeat = false; ; repeat = true) {
    try {
      return await request();
    } catch (error) {
      if (repeat && error.code === alreadyDone) return undefined;
      if (!world.crashed) throw error;
      await world.restart();
    }
  }
}

const shouldOpen = (colo, key) => !colo.retired && key.policy.admits(colo);

/** Holds at every moment: what was written since a colo's last change opens only if the colo should open it. */
function checkSafety(world, model) {
  for (const key of model.keys) {
    const openers = world.openers({ zone: world.zone, key_id: key.key_id });
    const intruders = model.colos.filter(
      (colo) => key.writtenAt > colo.changedAt && !shouldOpen(colo, key) && openers.includes(colo.id),
    );
    expect(intruders).toEqual([]);
  }
}

async function checkSettled(world, model) {
  const { zone } = world;
  vi.advanceTimersByTime(40_000);
  for (const { id, retired } of model.colos) world.colos.get(id).online = !retired;
  await world.settle();
  expect(await world.admin.status()).toMatchObject({ settled: true, colos: { wrong_generation: [] } });
  for (const key of model.keys) {
    const name = { zone, key_id: key.key_id };
    const holders = model.colos
      .filter((colo) => shouldOpen(colo, key))
      .map(({ id }) => id)
      .sort();
    expect(world.openers(name)).toEqual(holders);
    expect(holders.filter((id) => !world.colos.get(id).holdsAfresh(name))).toEqual([]);
  }
  for (const { key_id } of model.deleted) expect(world.openers({ zone, key_id })).toEqual([]);
  const listed = (await world.admin.listCertificates({ zone })).items.map(({ id, key_id, status }) => ({
    id,
    key_id,
    status,
  }));
  expect(listed.reverse()).toEqual(model.keys.map(({ id, key_id }) => ({ id, key_id, status: "active" })));
}

const step = fc.record({
  operation: fc.constantFrom(...Object.keys(OPERATIONS), "join", "upload"),
  a: fc.nat(59),
  b: fc.nat(59),
  crashAfter: fc.nat(6),
  backgroundSteps: fc.nat(6),
});

const SEEDS = Array.from({ length: Number(process.env.MODEL_RUNS ?? 4) }, (_, index) => index + 1);

// Odd seeds settle after each operation; even ones start the next while background work is half done.
it.each(SEEDS)("exactly the right colos open each key, and nothing acknowledged is lost (seed %i)", async (seed) => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const world = await World.create([{ id: "HOME", ...CITIES.FRA }]);
  const model = new Model();
  for (const index of [0, 1, 2]) await OPERATIONS.join(world, model, index);
  for (const index of [1, 3]) await OPERATIONS.upload(world, model, index);

  const restarts = vi.spyOn(world, "restart");
  for (const { operation, a, b, crashAfter, backgroundSteps } of await fc.sample(step, {
    seed,
    numRuns: 20,
    unbiased: true,
  })) {
    model.time++;
    world.crashAfter = crashAfter;
    await OPERATIONS[operation](world, model, a, b);
    for (let count = 0; count < backgroundSteps; count++) {
      await retried(world, () => world.step());
      await world.follow();
    }
    if (world.crashed) await world.restart();
    world.crashAfter = Infinity;
    checkSafety(world, model);
    if (seed % 2) await checkSettled(world, model);
  }
  await checkSettled(world, model);
  expect(restarts).toHaveBeenCalled();
  expect(logged.mock.calls.flat().filter((line) => !line.includes("control is dead"))).toEqual([]);
  logged.mockRestore();
});
