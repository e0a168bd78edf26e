import { createPrivateKey } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { defaultScheme } from "../../core/signing/schemes.ts";
import { geokey } from "../cli/run.ts";
import { askToSign, EU_BUT_FRANCE } from "../edge/client.ts";
import { startFleet } from "../support/fleet.ts";
import { KEY_TYPES, TestCa } from "../support/openssl.ts";
import { filesUnder, placesWith, tracesOf } from "./key-search.ts";

const ca = new TestCa();
const fleet = await startFleet();
afterAll(async () => {
  ca.remove();
  await fleet.stop();
});

function formsOf(pem: string) {
  const key = createPrivateKey(pem);
  const der = key.export({ type: "pkcs8", format: "der" });
  const jwk = key.export({ format: "jwk" });
  const raw = Buffer.from(jwk.d ?? "", "base64url");
  const decimal = BigInt(`0x${raw.toString("hex")}`).toString();
  return { der, pem, hex: der.toString("hex"), base64: der.toString("base64"), jwk: JSON.stringify(jwk), raw, decimal };
}

test("no key or token is in the state folder, logs or responses, though a planted copy is found", async () => {
  const responses: string[] = [];
  const run = async (args: string[], expected = 0) => {
    const { status, stdout, stderr } = await geokey(args, { env: fleet.env });
    expect(status, stderr).toBe(expected);
    responses.push(stdout, stderr);
  };
  const call = async (path: string, body?: string) => {
    const headers = { authorization: `Bearer ${fleet.adminToken}`, "content-type": "application/json" };
    const response = await fetch(fleet.api + path, { method: body ? "POST" : "GET", headers, body });
    responses.push(await response.text(), JSON.stringify([...response.headers]));
    return response.status;
  };
  const compatible = `/client/v4/zones/${fleet.zoneId}/custom_certificates`;
  const keys: string[] = [];
  for (const keyType of KEY_TYPES) {
    const sealed = ca.issue([`sealed-${keyType}.example`], { keyType });
    const plain = ca.issue([`plain-${keyType}.example`], { keyType });
    keys.push(sealed.key, plain.key);
    await run(["cert", "upload", sealed.chainFile, sealed.keyFile, "--policy", EU_BUT_FRANCE]);
    await run(["cert", "upload", sealed.chainFile, plain.keyFile, "--policy", EU_BUT_FRANCE], 1);

    const upload = { certificate: plain.chain, private_key: plain.key, policy: EU_BUT_FRANCE };
    expect(await call(compatible, JSON.stringify(upload))).toBe(200);
    // Refusals are where a key is likeliest to be echoed.
    expect(await call(compatible, JSON.stringify(upload).slice(0, -1))).toBe(400);
    expect(await call(compatible, JSON.stringify({ ...upload, certificate: sealed.chain }))).toBe(400);
    expect(await call(compatible, JSON.stringify({ ...upload, certificate: plain.key }))).toBe(400);

    for (const url of Object.values(fleet.urls)) {
      for (const { keyId } of [sealed, plain]) {
        const { status, body } = await askToSign(url, fleet, { key_id: keyId, scheme: defaultScheme(keyType) });
        expect(status).toBe(200);
        responses.push(JSON.stringify(body));
      }
    }
  }
  await run(["rotate"]);
  await run(["audit", "export"]);
  for (const path of [compatible, `/v1/zones/${fleet.zoneId}/keys`, "/v1/tokens", "/v1/fleet/health"]) {
    expect(await call(path)).toBe(200);
  }
  for (const process of [fleet.colo("FRA"), fleet.control]) await process.kill();

  const everywhere = () =>
    filesUnder(fleet.folder)
      .set("logs", Buffer.from(fleet.logs.join("\n")))
      .set("responses", Buffer.from(responses.join("\n")));
  const places = everywhere();
  expect(placesWith(["plain-rsa.example"], places).sort().join()).toMatch(/colos\/NRT.*control\/database.*responses/);
  expect(placesWith(keys.flatMap(tracesOf), places)).toEqual([]);

  const { secret, enrolmentToken } = fleet.colo("FRA");
  const credentials = [fleet.adminToken, fleet.signToken, fleet.rootSecret, secret, enrolmentToken];
  expect(placesWith(credentials, places)).toEqual([join(fleet.folder, "fleet.json")]);

  const planted = keys.flatMap((key, index) =>
    Object.entries(formsOf(key)).map(([form, content]) => {
      const path = join(fleet.folder, "colos", "NRT", `planted-${index}.${form}`);
      writeFileSync(path, content);
      return path;
    }),
  );
  expect(placesWith(keys.flatMap(tracesOf), everywhere()).sort()).toEqual(planted.sort());
});
