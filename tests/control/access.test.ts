import { expect, it, vi } from "vitest";
import { endpoints, routeOf } from "../../schemas/api.ts";
import { uploadCertificate } from "../../sdk/upload.ts";
import { newCertificate } from "../edge/client.ts";
import { HoardingColo } from "./colo.ts";
import { World, withTestClock } from "./world.ts";

withTestClock();

it("every endpoint refuses a missing token, a wrong one and a sign token", async () => {
  const world = await World.create(["FRA"]);
  const { token } = await world.admin.createToken({ role: "sign", zone: world.zone, colos: "any" });
  const base = "/client/v4/zones/{zone}/custom_certificates";
  const cloudflare = [
    ["GET", base],
    ["POST", base],
    ["PUT", `${base}/prioritize`],
    ...["GET", "PATCH", "DELETE"].map((method) => [method, `${base}/{id}`]),
  ];
  const routes = [
    ...Object.values(endpoints)
      .map(routeOf)
      .map(({ method, path }) => [method, path]),
    ...cloudflare,
  ];
  for (const [method, path] of routes) {
    const statusWith = async (headers) =>
      (await world.fetch(path.replace(/\{\w+\}/g, world.zone), { method, headers })).status;
    expect([path, await statusWith({}), await statusWith({ authorization: "Bearer gk_wrong" })]).toEqual([
      path,
      401,
      401,
    ]);
    expect([401, 403]).toContain(await statusWith({ authorization: `Bearer ${token}` }));
  }
});

it("a token of one zone neither sees nor changes another", async () => {
  const world = await World.create(["FRA"]);
  const { id, name } = await world.upload(null);
  const zone = (await world.admin.createZone({ name: "other" })).id;
  const issued = await world.admin.createToken({ role: "admin", zone });
  const other = world.client(issued.token);

  const forbidden = [
    () => other.listCertificates({ zone: world.zone }),
    () => other.getKey(name),
    () => other.auditReport({ zone: world.zone }),
    () => other.deleteCertificate({ zone: world.zone, id }),
    () => other.createToken({ role: "sign", zone: world.zone, colos: "any" }),
    () => other.listAudit(),
    () => other.rotate(),
  ];
  for (const call of forbidden) await expect(call()).rejects.toMatchObject({ status: 403 });
  expect((await world.cloudflare("GET", `/${id}`, undefined, issued.token)).status).toBe(403);
  await expect(other.getCertificate({ zone, id })).rejects.toMatchObject({ status: 404 });
  await expect(other.deleteToken({ id: (await world.admin.whoami()).id })).rejects.toMatchObject({ status: 404 });
  expect((await other.listZones()).items.map((item) => item.id)).toEqual([zone]);
  expect((await other.listTokens()).items.map((item) => item.id)).toEqual([issued.id]);
  expect((await other.createToken({ role: "admin" })).zone).toBe(zone);
  await expect(uploadCertificate(other, { zone, policy: null, ...(await newCertificate()) })).rejects.toThrow(
    /belongs to another zone/,
  );
});

it("roles rank read, write, admin; tokens expire and are stored as hashes", async () => {
  const world = await World.create(["FRA"]);
  const { zone } = world;
  const expires_at = new Date(Date.now() + 60_000).toISOString();
  const read = await world.admin.createToken({ role: "read", zone, expires_at });
  const write = await world.admin.createToken({ role: "write", zone });
  expect(write.token).toMatch(/^[0-9A-Za-z_-]{40,80}$/);
  await expect(world.client(read.token).getPolicyKey({ zone, policy: null })).rejects.toThrow(/needs the write role/);
  await expect(world.client(write.token).createToken({ role: "read" })).rejects.toThrow(/needs the admin role/);
  await expect(world.admin.createToken({ role: "sign", zone })).rejects.toThrow(/colos at which it may enter/);
  expect(await world.admin.createToken({ role: "sign", zone, colos: ["fra"] })).toMatchObject({
    scope: "handshake",
    colos: ["FRA"],
  });

  const stored = JSON.stringify(
    ["tokens", "records", "audit"].map((table) => world.control.db.all(`SELECT * FROM ${table}`)),
  );
  expect([stored.includes(write.id), stored.includes(write.token)]).toEqual([true, false]);
  vi.advanceTimersByTime(60_000);
  await expect(world.client(read.token).status()).rejects.toMatchObject({ status: 401 });
});

it("a sign-in code works once, for signing in only, and its session ends with its token", async () => {
  const world = await World.create([]);
  const { code } = await world.admin.createSignInCode();
  await expect(world.client(code).status()).rejects.toMatchObject({ status: 401 });
  const session = world.client((await world.client(code).signIn()).token);
  await expect(world.client(code).signIn()).rejects.toMatchObject({ status: 401 });
  expect((await session.whoami()).role).toBe("admin");
  await world.recovery.recoverAdmin({ replace: true });
  for (const client of [session, world.admin]) await expect(client.status()).rejects.toMatchObject({ status: 401 });
});

it("an enrolment token lasts an hour, and binds to the first identity, which alone may retry", async () => {
  const world = await World.create([]);
  const [token, late] = [await world.invite("FRA"), await world.invite("AMS")];
  const first = new HoardingColo(world, token);
  await expect(first.enrol(true)).rejects.toThrow(/as a relay/);
  await first.enrol();
  await expect(new HoardingColo(world, token).enrol()).rejects.toThrow(/another identity/);
  vi.advanceTimersByTime(61 * 60_000);
  expect(await first.enrol()).toEqual({ id: "FRA" });
  await expect(new HoardingColo(world, late).enrol()).rejects.toThrow(/expired/);
});

it("a preview asked for in the wrong place is refused, not carried out", async () => {
  const world = await World.create(["FRA"]);
  const headers = { authorization: `Bearer ${world.adminToken}` };
  const inQuery = await world.fetch("/v1/revocations?dry_run=true", {
    method: "POST",
    headers,
    body: '{"colos":["FRA"]}',
  });
  const inBody = await world.fetch("/v1/colos/FRA", {
    method: "DELETE",
    headers: { ...headers, "content-length": "16" },
    body: '{"dry_run":true}',
  });
  expect([inQuery.status, inBody.status, (await world.admin.status()).colos.serving]).toEqual([400, 400, 1]);
});

it("control refuses a newer database or another root secret, and leaves it as it was", async () => {
  const world = await World.create([]);
  const stranger = Object.assign(new World(), { sqlite: world.sqlite });
  await expect(stranger.restart()).rejects.toThrow(/root secret/);
  world.control.db.setMeta("version", 2);
  const written = () => world.sqlite.prepare("SELECT total_changes() AS count").get().count;
  const before = written();
  await expect(world.restart()).rejects.toThrow(/format version 2/);
  expect(written()).toBe(before);
});

it("input that colos could not read is refused, and never reaches the feed", async () => {
  const world = await World.create([]);
  const token = await world.invite("FRA");
  const before = world.changes;
  const refused = [
    () => world.admin.createToken({ role: "read", expires_at: "9999-12-31T23:59:59-05:00" }),
    () => world.admin.updateColo({ id: "FRA", url: `https://fra.example/${"é".repeat(100)}` }),
    () => world.client(token).enrol({ identity: "A".repeat(88), credential_hash: "0".repeat(64) }),
    () => world.client(token).enrol({ identity: `${"A".repeat(86)}==`, credential_hash: "0".repeat(64) }),
    () => world.client(token).enrol({ identity: `${"A".repeat(85)}B==`, credential_hash: "0".repeat(64) }),
  ];
  for (const call of refused) await expect(call()).rejects.toMatchObject({ status: 400 });
  expect(world.changes).toBe(before);
});

it("a request held open does not outlive its token", async () => {
  const world = await World.create(["FRA"]);
  const { id, name } = await world.upload(null);
  const paths = [
    `/client/v4/zones/${world.zone}/custom_certificates/${id}`,
    `/v1/zones/${world.zone}/keys/${name.key_id}`,
  ];
  for (const path of paths) {
    const issued = await world.admin.createToken({ role: "write" });
    const { readable, writable } = new TransformStream();
    const headers = { authorization: `Bearer ${issued.token}` };
    const answer = world.app.fetch(
      new Request(`http://control${path}`, { method: "PATCH", headers, body: readable, duplex: "half" }),
    );
    await world.admin.deleteToken({ id: issued.id });
    await new Response('{"policy":"country: DE"}').body.pipeTo(writable);
    expect((await answer).status).toBe(401);
  }
});
