// Each time limit of control, a minute before it and a minute after.
import { generateX25519Identity, identityToRecipient } from "age-encryption";
import { expect, test, vi } from "vitest";
import { HoardingColo } from "../control/colo.ts";
import { World, withTestClock } from "../control/world.ts";

withTestClock();

/** The minutes that it lasts, and how to make one. Making it returns how to use it. */
const LIFETIMES = {
  "an enrolment token": [
    60,
    async (world, colo) => {
      const token = await world.invite(colo);
      return () => new HoardingColo(world, token).enrol();
    },
  ],
  "a sign-in code": [
    60,
    async (world) => {
      const { code } = await world.admin.createSignInCode();
      return () => world.client(code).signIn();
    },
  ],
  "a console session": [
    12 * 60,
    async (world) => {
      const { token } = await world.client((await world.admin.createSignInCode()).code).signIn();
      return () => world.client(token).whoami();
    },
  ],
  "an unread backup": [
    60,
    async (world) => {
      const recipient = await identityToRecipient(await generateX25519Identity());
      const { id } = await world.admin.startBackup({ recipient });
      return () => world.admin.readBackup({ id, limit: 1 });
    },
  ],
};

async function pass(world, minutes) {
  vi.advanceTimersByTime(minutes * 60_000);
  await world.settle();
}

test.each(Object.entries(LIFETIMES))("%s lasts as long as stated", async (_, [minutes, make]) => {
  const world = await World.create(["FRA"]);
  const inTime = await make(world, "AMS");
  await pass(world, minutes - 1);
  await expect(inTime()).resolves.toBeDefined();

  const tooLate = await make(world, "CDG");
  await pass(world, minutes + 1);
  await expect(tooLate()).rejects.toThrow(/expired|left for an hour/);
});

test("a policy key that no upload uses lasts ten minutes", async () => {
  const world = await World.create(["FRA"]);
  await world.admin.getPolicyKey({ zone: world.zone, policy: "country: DE" });
  const stored = () => world.control.db.value("SELECT count(*) FROM policy_keys");
  await pass(world, 9);
  expect(stored()).toBe(1);
  await pass(world, 2);
  expect(stored()).toBe(0);
});
