// What would pass Cloudflare's limits on a row or on memory if control let it.
import { generateIdentity, identityToRecipient } from "age-encryption";
import { expect, it } from "vitest";
import { everyItem } from "../../sdk/client.ts";
import { World, withTestClock } from "../control/world.ts";

withTestClock();

it("pages of large rows are cut short, and lose nothing", async () => {
  const { admin, control } = await World.create([]);
  for (let entry = 0; entry < 20; entry++) {
    control.commit({ actor: "control", owner: null }, "test", (change) => {
      for (let item = 0; item < 1000; item++) change.note("items", "€".repeat(1000));
    });
  }
  expect(control.db.value("SELECT max(octet_length(signed)) FROM audit")).toBeLessThan(2e6);

  const { id, rows } = await admin.startBackup({ recipient: await identityToRecipient(await generateIdentity()) });
  expect(control.db.value("SELECT max(octet_length(json)) FROM snapshot")).toBeLessThan(2e6);
  for (const [list, total] of [
    [admin.listAudit, control.db.count("audit")],
    [(page) => admin.readBackup({ id, ...page }), rows],
  ]) {
    const items = await everyItem(async (asked) => {
      const page = await list(asked);
      expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(10e6);
      return page;
    });
    expect(items).toHaveLength(total);
  }
});

it("a numbered page with too many hostnames is refused, and smaller pages list everything", async () => {
  const world = await World.create();
  const ids = [];
  for (let count = 0; count < 3; count++) ids.push((await world.upload("region: EU")).id);
  const hosts = Array.from({ length: 60_000 }, (_, index) => `host-${index}.example.com`);
  world.control.db.run("UPDATE certificates SET hosts = ?", JSON.stringify(hosts));

  const refusal = await world.cloudflare("GET", "?per_page=3");
  expect(refusal).toMatchObject({ status: 400, errors: [{ message: expect.stringContaining("per_page of 2") }] });
  const pages = [await world.cloudflare("GET", "?per_page=2"), await world.cloudflare("GET", "?per_page=2&page=2")];
  expect(pages.flatMap(({ result }) => result.map(({ id }) => id))).toEqual(ids);
});
