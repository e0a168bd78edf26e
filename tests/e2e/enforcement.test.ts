// A colo with modified code: it has its own secret and all of KV, and checks no policy.

import { createPrivateKey } from "node:crypto";
import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterAll, expect, test } from "vitest";
import { AttributeKey, ColoIdentity, PolicyKey } from "#wasm";
import { base64 } from "../../core/encoding.ts";
import { openUnverified } from "../../core/signed.ts";
import { type RecordBody, type RecordKind, type RecordName, recordName } from "../../schemas/records.ts";
import { geokeyJson } from "../cli/run.ts";
import { EU_BUT_FRANCE } from "../edge/client.ts";
import { CITIES, startFleet } from "../support/fleet.ts";
import { TestCa } from "../support/openssl.ts";
import { eventually } from "../support/waiting.ts";

const ca = new TestCa();
// The relay is in the EU outside France, so only its being a relay keeps it out.
const relay = { id: "RELAY", ...CITIES.AMS, relay: true };
const fleet = await startFleet({ colos: ["FRA", "CDG", "NRT", relay], minHolders: 1 });
afterAll(async () => {
  ca.remove();
  await fleet.stop();
});

/** Every colo's KV together, read from workerd's files. */
function allOfKv() {
  const entries = new Map<string, string>();
  for (const path of globSync(join(fleet.folder, "colos/*/database/KVNamespace/[0-9a-f]*.sqlite"))) {
    using database = new DatabaseSync(path, { readOnly: true });
    for (const { key, value } of database.prepare("SELECT key, value FROM entries").all()) {
      entries.set(String(key), Buffer.from(value as Uint8Array).toString());
    }
  }
  const read = <Kind extends RecordKind>(name: RecordName<Kind>) =>
    (openUnverified(entries.get(name) ?? "") as { body: RecordBody<Kind> }).body;
  return { names: [...entries.keys()], read };
}

function orNothing<Result>(attempt: () => Result): Result[] {
  try {
    return [attempt()];
  } catch {
    return [];
  }
}

/** Tries the colo's identity on every colo key, those on every policy key, and those on the TLS key. */
function attack(colo: string, keyId: string) {
  const { names, read } = allOfKv();
  const named = <Kind extends RecordKind>(kind: Kind) =>
    names.filter((name) => name.startsWith(`${kind}/`)) as RecordName<Kind>[];
  const target = read<"key">(recordName.key(fleet.zoneId, keyId));
  expect(read<"policy-key">(recordName.policyKey(target.policy_key)).wraps).not.toEqual([]);

  const identity = ColoIdentity.fromSeed(base64.decode(fleet.colo(colo).secret));
  const coloKeys = named("colo-key").flatMap((name) =>
    orNothing(() => AttributeKey.fromBytes(identity.open(name, base64.decode(read(name).sealed)))),
  );
  expect(coloKeys).toHaveLength(1);
  const policyKeys = named("policy-key")
    .flatMap((name) => read(name).wraps)
    .flatMap(({ ciphertext }) =>
      coloKeys.flatMap((key) => orNothing(() => PolicyKey.fromBytes(key.decrypt(base64.decode(ciphertext))))),
    );
  const [wrapped, sealed] = [base64.decode(target.wrapped_data_key), base64.decode(target.sealed_key)];
  return policyKeys
    .flatMap((key) => orNothing(() => key.openTlsKey(target.zone, keyId, target.policy_key, wrapped, sealed)))
    .map((pkcs8) => createPrivateKey({ key: Buffer.from(pkcs8), format: "der", type: "pkcs8" }));
}

test.each([
  [null, ["FRA", "CDG", "NRT", "RELAY"]],
  [EU_BUT_FRANCE, ["FRA"]],
  ["not country: FR", ["FRA", "NRT"]],
  ["not region: EU", ["NRT"]],
  ["not colo: FRA and not country: JP", ["CDG"]],
  ["not country: DE or not country: JP", ["FRA", "CDG", "NRT"]],
])("under the policy %j, the key opens for %j and no other", async (policy, holders) => {
  const issued = ca.issue([`${crypto.randomUUID()}.example`]);
  const choice = policy ? ["--policy", policy] : ["--everywhere"];
  await geokeyJson(["cert", "upload", issued.chainFile, issued.keyFile, ...choice], { env: fleet.env });
  for (const colo of Object.keys(fleet.urls)) {
    const opened = await eventually(() => attack(colo, issued.keyId));
    const expected = holders.includes(colo) ? [true] : [];
    expect(
      opened.map((key) => key.equals(createPrivateKey(issued.key))),
      colo,
    ).toEqual(expected);
  }
});
