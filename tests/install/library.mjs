// Runs beside an installed geokey and its running `geokey dev`. It is also type-checked against the package.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setup } from "geokey/abe";
import { createClient } from "geokey/sdk";
import { roundTrip } from "./round-trip.mjs";

assert.equal(roundTrip(), "opened");

const { api, adminToken: token, zoneId: zone } = JSON.parse(readFileSync(".geokey/dev.json", "utf8"));
const client = createClient({ api, token });
assert.equal((await client.listCertificates({ zone })).items[0]?.status, "active");
assert.match(await (await fetch(api)).text(), /<script/);

// @ts-expect-error The types are real ones, and not `any`.
await assert.rejects(client.listCertificates({ zone: 1 }));
// @ts-expect-error Likewise.
assert.equal(setup().secret, undefined);
