// Holds schemas/openapi.json against control on workerd: each operation is called, and each answer checked.

import { generateIdentity, identityToRecipient } from "age-encryption";
import { expect, it, onTestFinished } from "vitest";
import * as z from "zod";
import { base64 } from "../../core/encoding.ts";
import { coloCredential, recoveryToken } from "../../core/enrolment.ts";
import manifest from "../../package.json" with { type: "json" };
import document from "../../schemas/openapi.json" with { type: "json" };
import { openApiDocument } from "../../schemas/openapi.ts";
import { createClient } from "../../sdk/client.ts";
import { renewCertificate, uploadCertificate, uploadKey } from "../../sdk/upload.ts";
import { newCertificate } from "../edge/client.ts";
import { specOf, startFleet } from "../support/fleet.ts";

const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    ...operation,
    matches: (url, init) =>
      init.method === method.toUpperCase() && new RegExp(`^${path.replace(/\{\w+\}/g, "[^/]+")}$`).test(url.pathname),
  })),
);
const schemaOf = (part) => z.fromJSONSchema(part.content["application/json"].schema);

it("openapi.json is up to date (`node scripts/openapi.ts` rewrites it)", () => {
  expect(document).toEqual(JSON.parse(JSON.stringify(openApiDocument(manifest.version))));
});

it("the server takes and answers what the document says, for every operation", async () => {
  const fleet = await startFleet({ colos: ["FRA", "NRT"], minHolders: 1 });
  onTestFinished(fleet.stop);
  const called = new Set();
  async function checkedFetch(url, init) {
    const operation = operations.find(({ matches }) => matches(url, init));
    called.add(operation.operationId);
    if (operation.requestBody) schemaOf(operation.requestBody).parse(JSON.parse(init.body));
    const response = await fetch(url, init);
    schemaOf(response.ok ? operation.responses[200] : document.components.responses.Refusal).parse(
      await response.clone().json(),
    );
    return response;
  }
  const as = (token) => createClient({ api: fleet.api, token, fetch: checkedFetch });
  const [admin, zone] = [as(fleet.adminToken), fleet.zoneId];

  await admin.updateSettings(await admin.getSettings());
  await admin.deleteZone({ zone: (await admin.createZone({ name: "spare" })).id });
  await admin.deleteToken({ id: (await admin.createToken({ role: "read" })).id });
  const session = as((await as((await admin.createSignInCode()).code).signIn()).token);
  await session.whoami();
  await session.signOut();

  const certificate = await uploadCertificate(admin, { zone, policy: "country: DE", ...(await newCertificate()) });
  const [id, key_id] = [certificate.id, certificate.key_id];
  await admin.getCertificate({ zone, id });
  expect(await admin.testSignature({ zone, key_id, colo: "NRT" })).toMatchObject({ signed_by: "FRA", verified: true });
  await admin.setPolicy({ zone, key_id, policy: null });
  await renewCertificate(admin, await admin.getCertificate({ zone, id }), await newCertificate());
  const spare = await uploadKey(admin, { zone, policy: null, key: (await newCertificate()).key });
  await admin.deleteKey({ zone, key_id: (await admin.getKey({ zone, key_id: spare.key_id })).key_id });
  for (const list of [admin.listKeys, admin.listCertificates, admin.auditReport]) await list({ zone, limit: 1 });
  for (const read of [
    admin.status,
    admin.listZones,
    admin.listTokens,
    admin.getFleet,
    admin.getHealth,
    admin.listAudit,
  ])
    await read();
  await admin.estimate({ policy: "country: DE", traffic: { JP: 1 } });
  await admin.deleteCertificate({ zone, id });

  const backup = await admin.startBackup({ recipient: await identityToRecipient(await generateIdentity()) });
  const { items: rows } = await admin.readBackup({ id: backup.id });
  const operator = as(recoveryToken(base64.decode(fleet.rootSecret)));
  await operator.recoverAdmin();
  await expect(operator.loadBackup({ version: 1, rows, last: true })).rejects.toMatchObject({ code: "conflict" });
  await expect(operator.acceptGap()).rejects.toMatchObject({ code: "conflict" });

  const { invitations } = await admin.addColos({ colos: [{ ...specOf("AMS"), url: "http://127.0.0.1:1" }] });
  await as(invitations[0].token).enrol({
    identity: base64.encode(new Uint8Array(64).fill(9)),
    credential_hash: "0".repeat(64),
  });
  const colo = as(coloCredential(base64.decode(fleet.colo("NRT").secret)));
  await colo.followFeed({ after: { epoch: 0, number: 0 }, wait_ms: 0 });
  await colo.sendProof({ zone, key_id, signature: "AAAA" });
  await colo.sendRecords({ records: [], last: true });
  const health = { window_ms: 1, local: 0, forwarded: 0, served: 0, failed: 0, shed: 0, alarms: [], peers: [] };
  await colo.sendReport({ health, opened: [] });
  await admin.rotate();
  await admin.updateColo({ id: "AMS", draining: true });
  await admin.removeColo({ id: "AMS" });
  await admin.revokeColos({ country: "JP" });

  expect([...called].sort()).toEqual(operations.map(({ operationId }) => operationId).sort());
});
