import { expect, it, vi } from "vitest";
import { World, withTestClock } from "./world.ts";

vi.mock("../../schemas/feed.ts", async (original) => ({ ...(await original<object>()), MAX_FEED_RECORDS: 1 }));
withTestClock();

const revoke = (world) => world.admin.revokeColos({ colos: ["FRA"] });
const rotate = (world) => world.admin.rotate();
const label = (world) => world.admin.updateColo({ id: "AMS", labels: { tier: ["gold"] } });

it.each([
  ["a revocation and a rotation", [revoke, rotate]],
  ["a revocation and a new label", [revoke, label]],
  ["two rotations", [rotate, rotate]],
])("a colo that was cut off through %s can open its keys after every page", async (_, changes) => {
  const world = await World.create(["FRA", "AMS", "WAW"]);
  const { name } = await world.upload("region: EU");
  await world.settle();
  const amsterdam = Object.assign(world.colos.get("AMS"), { online: false });
  vi.advanceTimersByTime(60_000);
  for (const change of changes) {
    await change(world);
    await world.settle();
  }

  const held = [];
  await amsterdam.follow(() => held.push(amsterdam.holdsAfresh(name)));
  expect(held.length).toBeGreaterThan(3);
  expect(held).not.toContain(false);
});
