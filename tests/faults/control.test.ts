import { expect, onTestFinished, test } from "vitest";
import { CertificateChanges } from "../../schemas/edge.ts";
import { EU_BUT_FRANCE, signAt, until, upload } from "../edge/client.ts";
import { startFleet } from "../support/fleet.ts";

test("with control killed every colo keeps signing, restarts, and catches up when it returns", async () => {
  const colos = ["FRA", "AMS", "NRT"];
  const fleet = await startFleet({ colos, separate: true, minHolders: 2 });
  onTestFinished(fleet.stop);
  const key = await upload(fleet, EU_BUT_FRANCE);
  // A deletion waits for every colo to acknowledge it, and so all that came before.
  const spare = await fleet.admin.createToken({ role: "sign", zone: fleet.zoneId, scope: "any", colos: "any" });
  await fleet.admin.deleteToken({ id: spare.id });
  await until(async () => (await fleet.admin.getFleet()).colos.every((colo) => colo.lag === 0));
  const signers = (signed = key) =>
    Promise.all(colos.map(async (id) => (await signAt(fleet.urls[id], fleet.signToken, signed)).signedBy));
  const expected = ["FRA", "AMS", expect.stringMatching(/FRA|AMS/)];

  await fleet.control.kill();
  expect(await signers()).toEqual(expected);

  await Promise.all(["FRA", "NRT"].map((id) => fleet.colo(id).restart()));
  expect(await signers()).toEqual(expected);
  expect((await signAt(fleet.urls.FRA, spare.token, key)).error?.code).toBe("unauthenticated");
  expect((await signAt(fleet.urls.NRT, fleet.signToken, { ...key, keyId: "0".repeat(64) })).status).toBe(404);
  const listing = await fetch(`${fleet.urls.NRT}/v1/zones/${fleet.zoneId}/certificates`, {
    headers: { authorization: `Bearer ${fleet.signToken}` },
  });
  expect(CertificateChanges.parse(await listing.json()).certificates).toMatchObject([{ key_id: key.keyId }]);

  await fleet.control.restart();
  expect(await signers(await upload(fleet, EU_BUT_FRANCE))).toEqual(expected);

  fleet.control.freeze();
  await fleet.colo("AMS").restart();
  expect(await signers()).toEqual(expected);
});
