import { runInDurableObject } from "cloudflare:test";
import { Buffer } from "node:buffer";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { randomBytes, sha256Hex } from "../../core/encoding.ts";
import { proofMessage } from "../../core/enrolment.ts";
import { signRecord, verifyRecord } from "../../core/records.ts";
import { Signer } from "../../core/signed.ts";
import { verifySignature } from "../../core/signing/verify.ts";
import { CertificateChanges } from "../../schemas/edge.ts";
import { ColoReport } from "../../schemas/feed.ts";
import { recordName } from "../../schemas/records.ts";
import { Colo } from "./colo.ts";
import { followerOf } from "./env.ts";
import { RecordStore } from "./feed/store.ts";
import { route } from "./routes.ts";
import { bindings, newId, World, ZONE } from "./testing/world.ts";

const PATIENT = { timeout: 30_000, interval: 10 };
let world: World;
let token: string;
let germany: string;

beforeAll(async () => {
  world = await World.start();
  token = world.publishToken();
  germany = world.publishPolicy("country: DE");
});

const tokenName = (secret: string) => recordName.token(sha256Hex(secret));

/** Signs in an isolate that shares nothing with the follower, as on Cloudflare or after a restart. */
async function outcomeIn(isolate: Colo, secret: string, body: unknown) {
  const init = { method: "POST", headers: { authorization: `Bearer ${secret}` }, body: JSON.stringify(body) };
  const answer = await (await route(isolate, new Request(`https://fra.test/v1/zones/${ZONE}/sign`, init))).json();
  return answer.signed_by ?? answer.error.code;
}

describe("a KV value", () => {
  const bodyOf = (signed: string) => verifyRecord(world.colo.verifier, signed).body;

  test.each<[string, string, (name, signed: string, older: string) => string]>([
    ["altered", "forged", (_, signed) => signed.replace('["CDG"]', '["FRA"]')],
    [
      "signed by another key",
      "forged",
      (name, _, older) => signRecord(new Signer(randomBytes(32)), world.head, name, bodyOf(older)),
    ],
    ["moved from another name", "forged", () => world.feed.get(tokenName(token)).signed],
    ["not a record", "forged", () => "{}"],
    ["older", "stale", (_, __, older) => older],
  ])("that is %s is refused, even by a new isolate", async (_, reason, tamper) => {
    const key = world.publishKey(germany);
    const secret = world.publishToken();
    const name = tokenName(secret);
    const older = world.feed.get(name).signed;
    const signed = world.publish(name, { ...bodyOf(older), colos: ["CDG"] });
    await world.settle();
    await bindings.RECORDS.put(name, tamper(name, signed, older));

    const isolate = new Colo(bindings);
    expect(await outcomeIn(isolate, secret, key.request)).toBe("forbidden");
    expect(isolate.activity.kvRefusals[reason]).toBe(1);
    expect(isolate.activity.alarms).toHaveLength(reason === "forged" ? 1 : 0);
  });

  test("does not revive a deleted key", async () => {
    const key = world.publishKey(germany);
    const { signed } = world.feed.get(key.name);
    expect(await world.outcome(token, key.request)).toBe("FRA");
    world.publish(key.name, null);
    await world.settle();
    await bindings.RECORDS.put(key.name, signed);
    expect(await world.outcome(token, key.request)).toBe("unknown_key");
    expect(await outcomeIn(new Colo(bindings), token, key.request)).toBe("unknown_key");
  });
});

describe("the feed", () => {
  test("cannot take the colo back to an older record", async () => {
    const key = world.publishKey(germany);
    const { signed } = world.feed.get(key.name);
    world.publish(key.name, null);
    await world.settle();
    world.nextPage = { records: [signed] };
    expect(await world.outcome(token, key.request)).toBe("unknown_key");
    expect(world.nextPage).toEqual({});
  });

  test("stops at a forged record, raises an alarm, and goes on once it is put right", async () => {
    const key = world.publishKey(germany);
    const genuine = world.feed.get(key.name);
    world.feed.set(key.name, { ...genuine, signed: genuine.signed.replace("p256", "p384") });
    expect(await world.outcome(token, key.request)).toBe("unknown_key");
    expect(world.colo.activity.alarms.join()).toContain("does not bear control's signature");
    expect(world.colo.records.position.number).toBeLessThan(genuine.number);
    world.feed.set(key.name, genuine);
    expect(await world.outcome(token, key.request)).toBe("FRA");
  });

  test("is caught up with before a key or token is called unknown", async () => {
    await world.settle();
    world.quiet = true;
    expect(await world.outcome(world.publishToken(), world.publishKey(germany).request)).toBe("FRA");
    expect(await world.outcome(token, world.publishKey(germany).request)).toBe("FRA");
    world.quiet = false;
  });

  test("is caught up with when a key is here before its policy key", async () => {
    await world.settle();
    world.quiet = true;
    const policy = world.publishPolicy("not country: JP");
    const key = world.publishKey(policy);
    world.nextPage = { records: [world.feed.get(key.name).signed] };
    await world.colo.records.catchUp();
    world.publishPolicy("not country: JP", { id: policy });
    expect(await world.outcome(token, key.request)).toBe("FRA");
    world.quiet = false;
  });

  test("gets a proof for a challenge, and a report of the keys that were opened", async () => {
    const { record, spki } = world.publishKey(germany);
    const name = { zone: ZONE, key_id: record.key_id };
    world.nextPage = { challenges: [name] };
    await expect.poll(() => world.calls["/v1/feed/proofs"], PATIENT).toMatchObject([name]);
    const signature = Buffer.from(world.calls["/v1/feed/proofs"][0].signature, "base64");
    expect(await verifySignature(spki, "ecdsa_secp256r1_sha256", proofMessage(record), signature)).toBe(true);

    const reports = () => (world.calls["/v1/feed/reports"] ?? []).map((report) => ColoReport.parse(report));
    await expect.poll(() => reports().flatMap(({ opened }) => opened), PATIENT).toContainEqual(name);
    expect(reports().some(({ health }) => health.local > 0)).toBe(true);
  });
});

describe("a change", () => {
  test("reaches an idle isolate before its next request is served", async () => {
    const key = world.publishKey(germany);
    const secret = world.publishToken();
    const isolate = new Colo(bindings);
    expect(await outcomeIn(isolate, secret, key.request)).toBe("FRA");
    world.publish(tokenName(secret), null);
    await world.settle();

    const realNow = Date.now.bind(Date);
    const clock = vi.spyOn(Date, "now").mockImplementation(() => realNow() + 6000);
    expect(await outcomeIn(isolate, secret, key.request)).toBe("unauthenticated");
    clock.mockRestore();
  });

  test("of policy, or a deletion, drops keys from memory with no request to prompt it", async () => {
    const { keyring } = world.colo;
    const policy = world.publishPolicy("not country: US");
    const key = world.publishKey(policy);
    await world.outcome(token, key.request);
    expect(keyring.peek(ZONE, key.record.key_id)?.key).toBeDefined();
    const policyKey = keyring.policies.peek(recordName.policyKey(policy)).key;

    world.publishKey(world.publishPolicy("country: US"), { pair: key });
    world.publish(recordName.policyKey(policy), null);
    await world.settle();
    expect(keyring.peek(ZONE, key.record.key_id)).toBeUndefined();
    expect(() => policyKey.toBytes()).toThrow();
    expect(await world.outcome(token, key.request)).toBe("no_holder_reachable");
  });

  test("of wraps alone costs no pairing", async () => {
    await world.outcome(token, world.publishKey(germany).request);
    const { decryptions } = world.colo.keyring;
    world.publishPolicy("country: DE", { id: germany });
    expect(await world.outcome(token, world.publishKey(germany).request)).toBe("FRA");
    expect(world.colo.keyring.decryptions).toBe(decryptions);
  });

  test("of this colo's attributes stops it signing, though its old colo key would still open the key", async () => {
    const key = world.publishKey(germany);
    expect(await world.outcome(token, key.request)).toBe("FRA");
    world.publishColo("FRA", { attributes: { country: "CH" } });
    await world.settle();
    expect(await world.outcome(token, key.request)).toBe("no_holder_reachable");
    world.publishColo("FRA");
    await world.settle();
    expect(await world.outcome(token, key.request)).toBe("FRA");
  });
});

describe("a terminator", () => {
  const list = async (query: string) =>
    CertificateChanges.parse((await world.call(`/v1/zones/${ZONE}/certificates?${query}`, token)).body);
  const publishCertificate = (zone = ZONE, id = newId()) => {
    const details = { hosts: ["example.com"], chain: "PEM", priority: 0, issuer: "Test", signature: "ECDSAWithSHA256" };
    const key = { key_id: "0".repeat(64), key_type: "p256", expires_on: "2030-01-01T00:00:00Z" };
    world.publish(recordName.certificate(zone, id), { zone, id, ...key, ...details });
    return id;
  };

  test("pages through its own zone's certificates, then waits for changes", async () => {
    const ids = Array.from({ length: 210 }, () => publishCertificate());
    publishCertificate(newId());
    await world.settle();
    const first = await list("cursor=another-colo.7");
    const second = await list(`cursor=${first.cursor}`);
    expect([first.reset, first.more, second.reset, second.more]).toEqual([true, true, false, false]);
    expect([...first.certificates, ...second.certificates].map(({ id }) => id)).toEqual(ids);

    const waiting = list(`cursor=${second.cursor}&wait_ms=20000`);
    await scheduler.wait(50);
    world.publish(recordName.certificate(ZONE, ids[0]), null);
    expect(await waiting).toMatchObject({ reset: false, certificates: [], deleted: [ids[0]] });
  });
});

describe("a restore", () => {
  test("is sent the records that it lacks, deletions included", async () => {
    await world.settle();
    const backup = world.head;
    const since = [world.publish(recordName.colo("HNL"), null), world.publish(tokenName("gone"), null)];
    await world.settle();
    world.nextPage = { send_records_after: backup };
    await expect.poll(() => world.calls["/v1/feed/records"]?.at(-1).last, PATIENT).toBe(true);
    expect(world.calls["/v1/feed/records"].flatMap(({ records }) => records)).toEqual(since);
  });

  test("starts an epoch, which drops what it leaves out and shuts out the old one", async () => {
    const [kept, dropped] = [world.publishKey(germany), world.publishKey(germany)];
    expect(await world.outcome(token, dropped.request)).toBe("FRA");
    const old = [...world.feed].filter(([name]) => !name.startsWith("certificate/"));
    world.head = { epoch: 2, number: 0 };
    for (const [name, { signed }] of old) {
      if (name !== dropped.name) world.publish(name, verifyRecord(world.colo.verifier, signed).body);
    }
    await world.settle();
    expect(await world.outcome(token, kept.request)).toBe("FRA");

    world.nextPage = { records: [signRecord(world.signer, { epoch: 1, number: 1e6 }, dropped.name, dropped.record)] };
    expect(await world.outcome(token, dropped.request)).toBe("unknown_key");
    await expect.poll(() => bindings.RECORDS.get(dropped.name), PATIENT).toBeNull();
  });
});

test("state from a newer geokey is refused and left as it is", async () => {
  await runInDurableObject(followerOf(bindings), (_, { storage }) => {
    const state = storage.kv.get("state");
    storage.kv.put("state", { ...state, version: 2 });
    expect(() => new RecordStore(storage)).toThrow(/newer geokey/);
    expect(storage.kv.get("state")).toEqual({ ...state, version: 2 });
    storage.kv.put("state", state);
  });
});

test("a colo that control has forgotten keeps signing, and one that is revoked stops and drops its keys", async () => {
  const key = world.publishKey(germany);
  await world.settle();
  world.refusal = "unauthenticated";
  await expect.poll(() => world.calls["/v1/enrol"].length, PATIENT).toBeGreaterThan(1);
  expect(world.calls["/v1/enrol"][0].relay).toBe(false);
  expect(await world.outcome(token, key.request)).toBe("FRA");

  world.refusal = "forbidden";
  await expect.poll(() => world.colo.keyring.keys.size + world.colo.keyring.policies.size, PATIENT).toBe(0);
  expect(await world.outcome(token, key.request)).toBe("revoked");
  expect((await world.call("/readyz")).body.error.code).toBe("revoked");
});
