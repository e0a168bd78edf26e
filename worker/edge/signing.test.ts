import { Buffer } from "node:buffer";
import { hash } from "node:crypto";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { SCHEMES, schemesFor } from "../../core/signing/schemes.ts";
import { verifySignature } from "../../core/signing/verify.ts";
import { BatchResult, MAX_BATCH, MAX_SIGN_BODY_BYTES } from "../../schemas/edge.ts";
import edge from "./index.ts";
import { bindings, MESSAGE, newKeyPair, OTHER_ZONE, type TestKey, World, ZONE } from "./testing/world.ts";

let world: World;
let token: string;
let germany: string;
let key: TestKey;

beforeAll(async () => {
  world = await World.start();
  token = world.publishToken();
  germany = world.publishPolicy("country: DE");
  key = world.publishKey(germany);
  await world.settle();
});

test.each([
  ["rsa", 2048],
  ["p256", "p256"],
  ["p384", "p384"],
  ["p521", "p521"],
  ["ed25519", "ed25519"],
] as const)("a %s key signs messages and digests in each of its schemes", async (type, size) => {
  const { record, spki } = world.publishKey(germany, { type, pair: newKeyPair(size) });
  const batch = schemesFor(type).flatMap((scheme) => {
    const name = SCHEMES[scheme].hash;
    const forms = [
      { message: MESSAGE.toString("base64") },
      ...(name ? [{ digest: hash(name, MESSAGE, "base64") }] : []),
    ];
    return forms.map((form) => ({ key_id: record.key_id, scheme, ...form }));
  });

  const { body } = await world.sign(token, { batch });
  expect(BatchResult.parse(body).batch).toHaveLength(batch.length);
  for (const [index, { scheme }] of batch.entries()) {
    const signature = Buffer.from(body.batch[index].signature, "base64");
    expect(await verifySignature(spki, scheme, MESSAGE, signature), scheme).toBe(true);
    expect(await verifySignature(spki, scheme, Buffer.from("another"), signature)).toBe(false);
    expect(await verifySignature(spki, scheme, MESSAGE, signature.subarray(1))).toBe(false);
  }
});

test("a cold burst opens a policy key once, and the warm path reads neither KV nor control", async () => {
  const policy = world.publishPolicy("not country: FR");
  const keys = [1, 2, 3, 4].map(() => world.publishKey(policy));
  await world.settle();
  const { decryptions } = world.colo.keyring;
  const burst = () => Promise.all(Array.from({ length: 40 }, (_, at) => world.outcome(token, keys[at % 4].request)));

  const reads = vi.spyOn(bindings.RECORDS, "get");
  expect(new Set(await burst())).toEqual(new Set(["FRA"]));
  expect(world.colo.keyring.decryptions).toBe(decryptions + 1);
  expect(reads.mock.calls.filter(([name]) => /^(policy-)?key/.test(String(name)))).toHaveLength(5);

  reads.mockClear();
  const polls = world.calls["/v1/feed"].length;
  await burst();
  expect(reads).not.toHaveBeenCalled();
  expect(world.calls["/v1/feed"]).toHaveLength(polls);
  reads.mockRestore();
});

describe("tokens", () => {
  test("one zone can neither sign with another's keys nor tell that they exist", async () => {
    const other = world.publishToken({ zone: OTHER_ZONE });
    expect(await world.outcome(other, key.request, ZONE)).toBe("forbidden");
    expect(await world.outcome(other, { ...key.request, key_id: "0".repeat(64) }, ZONE)).toBe("forbidden");
    expect(await world.outcome(other, key.request, OTHER_ZONE)).toBe("unknown_key");
    expect((await world.call(`/v1/zones/${ZONE}/certificates`, other)).status).toBe(403);
  });

  test("an envelope copied into another zone does not open", async () => {
    world.publish(`key/${OTHER_ZONE}/${key.record.key_id}`, { ...key.record, zone: OTHER_ZONE });
    const other = world.publishToken({ zone: OTHER_ZONE });
    expect(await world.outcome(other, key.request, OTHER_ZONE)).toBe("no_holder_reachable");
  });

  test("a token must be known, unexpired, for signing, and allowed to enter here", async () => {
    const outcomeWith = (changes) => world.outcome(world.publishToken(changes), key.request);
    expect(await world.outcome(undefined, key.request)).toBe("unauthenticated");
    expect(await world.outcome("made-up", key.request)).toBe("unauthenticated");
    expect(await outcomeWith({ expires_at: "2020-01-01T00:00:00Z" })).toBe("unauthenticated");
    expect(await outcomeWith({ role: "admin", zone: null, scope: null, colos: null })).toBe("forbidden");
    expect(await outcomeWith({ colos: ["CDG"] })).toBe("forbidden");
    expect(await outcomeWith({ colos: ["CDG", "FRA"], expires_at: "2999-01-01T00:00:00Z" })).toBe("FRA");
  });

  test("the handshake scope signs a handshake, but not its digest or anything else", async () => {
    const terminator = world.publishToken({ scope: "handshake" });
    const handshake = Buffer.from(`${" ".repeat(64)}TLS 1.3, server CertificateVerify\0${"h".repeat(32)}`);
    const { key_id, scheme } = key.request;
    expect(await world.outcome(terminator, { key_id, scheme, message: handshake.toString("base64") })).toBe("FRA");
    const digest = hash("sha256", handshake, "base64");
    expect(await world.outcome(terminator, { key_id, scheme, digest })).toBe("forbidden");
    expect(await world.outcome(terminator, key.request)).toBe("forbidden");
  });

  test("only health needs no token", async () => {
    const paths = ["/healthz", "/readyz", "/metrics", `/v1/zones/${ZONE}/certificates`, "/"];
    const replies = await Promise.all(paths.map((path) => world.call(path)));
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 401, 401, 404]);
  });
});

describe("bad input", () => {
  test.each([
    [{ key_id: "abc" }, /key_id: a key id is 64/],
    [{ scheme: "rsa_pkcs1_sha1" }, /scheme: .*ecdsa_secp256r1_sha256/],
    [{ scheme: "rsa_pkcs1_sha256" }, /does not suit this p256 key/],
    [{ scheme: "ecdsa_secp384r1_sha384" }, /does not suit this p256 key/],
    [{ message: "not base64!" }, /message: not valid base64/],
    [{ message: undefined }, /either `message` or `digest`/],
    [{ digest: "AAAA" }, /either `message` or `digest`/],
    [{ message: undefined, digest: "AAAA" }, /has 32 bytes, not 3/],
    [{ mesage: "AAAA" }, /mesage/],
  ])("%o is refused with its cause", async (changes, cause) => {
    const { status, body } = await world.sign(token, { ...key.request, ...changes });
    expect([status, body.error.code]).toEqual([400, "bad_request"]);
    expect(body.error.message).toMatch(cause);
  });

  test.each(["", "{", "null", "[]", '{"batch": []}', '{"batch": 1}', "[".repeat(100_000)])("body %#", async (body) => {
    expect((await world.call(`/v1/zones/${ZONE}/sign`, token, { method: "POST", body })).status).toBe(400);
  });

  test("a body saved with a byte-order mark, and base64 that is wrapped or unpadded, sign the same message", async () => {
    const message = Buffer.alloc(100, 1);
    const wrapped = message.toString("base64").replace(/.{76}/, "$&\r\n").replace(/=+$/, "\n");
    const body = `\uFEFF${JSON.stringify({ ...key.request, message: wrapped }, null, 2)}\r\n`;
    const { signature } = (await world.call(`/v1/zones/${ZONE}/sign`, token, { method: "POST", body })).body;
    expect(await verifySignature(key.spki, key.request.scheme, message, Buffer.from(signature, "base64"))).toBe(true);
  });

  test.each([
    [{ COLO_SECRET: undefined }, /COLO_SECRET is not set/],
    [{ COLO_SECRET: "hunter2" }, /: COLO_SECRET must be 32 bytes in base64$/],
    [{ COLO_SECRET: `${"A".repeat(43)}=`, ENROLMENT_TOKEN: "hunter2" }, /not an enrolment token/],
  ])("a wrong setting is named: %o", async (settings, cause) => {
    const response = await edge.fetch(new Request("https://fra.test/readyz"), { ...bindings, ...settings });
    expect((await response.json()).error.message).toMatch(cause);
  });

  test("an oversized body or batch is refused, whether or not its length is declared", async () => {
    const text = " ".repeat(MAX_SIGN_BODY_BYTES + 1);
    for (const body of [text, new Blob([text]).stream().pipeThrough(new TransformStream())]) {
      expect((await world.call(`/v1/zones/${ZONE}/sign`, token, { method: "POST", body })).status).toBe(413);
    }
    expect(await world.outcome(token, { batch: Array(MAX_BATCH + 1).fill(key.request) })).toBe("too_large");
  });

  test("each item of a batch has its own outcome, in order", async () => {
    const batch = [key.request, { ...key.request, key_id: "0".repeat(64) }, 7, key.request];
    const { status, body } = await world.sign(token, { batch });
    expect(status).toBe(200);
    expect(body.batch.map((item) => item.signed_by ?? item.error.code)).toEqual([
      "FRA",
      "unknown_key",
      "bad_request",
      "FRA",
    ]);
  });

  test("a sealed key that is not the one its record names is never used", async () => {
    const pair = { spki: newKeyPair("p256").spki, pkcs8: newKeyPair("p256").pkcs8 };
    expect(await world.outcome(token, world.publishKey(germany, { pair }).request)).toBe("no_holder_reachable");
    expect(world.colo.activity.alarms.join()).toContain("does not match its public key");
  });
});

describe("overload", () => {
  test("made-up tokens and keys reach neither KV nor the caches, and share their calls to control", async () => {
    await world.settle();
    const reads = vi.spyOn(bindings.RECORDS, "get");
    const sizes = () => [world.colo.records.cache.size, world.colo.keyring.keys.size];
    const [before, polls, started] = [sizes(), world.calls["/v1/feed"].length, Date.now()];
    const outcomes = await Promise.all(
      Array.from({ length: 50 }, (_, at) => [
        world.outcome(`guess-${at}`, key.request),
        world.outcome(token, { ...key.request, key_id: hash("sha256", String(at)) }),
      ]).flat(),
    );
    expect(new Set(outcomes)).toEqual(new Set(["unauthenticated", "unknown_key"]));
    expect(reads).not.toHaveBeenCalled();
    expect(sizes()).toEqual(before);
    expect(world.calls["/v1/feed"].length - polls).toBeLessThanOrEqual(1 + (Date.now() - started) / 200);
    reads.mockRestore();
  });

  test("a zone with too much waiting is shed with Retry-After, while another signs", async () => {
    const otherToken = world.publishToken({ zone: OTHER_ZONE });
    const otherKey = world.publishKey(germany, { zone: OTHER_ZONE });
    world.colo.turns.reserve(ZONE, 60_000);
    const turnUsedUp = vi.spyOn(world.colo.turns, "takeNow").mockReturnValue(false);
    for (const body of [key.request, { batch: [key.request] }]) {
      const { status, headers } = await world.sign(token, body);
      expect([status, headers.get("retry-after")]).toEqual([429, "1"]);
    }
    turnUsedUp.mockRestore();
    expect(await world.outcome(otherToken, { batch: Array(200).fill(otherKey.request) }, OTHER_ZONE)).toBe("FRA");
    world.colo.turns.release(ZONE, 60_000);
    expect(await world.outcome(token, key.request)).toBe("FRA");
  });

  test("a zone's light work goes ahead of another's backlog", async () => {
    const order: string[] = [];
    const queue = (zone: string, costMs: number) =>
      Array.from({ length: 50 }, async () => {
        const { turns } = world.colo;
        if (!turns.takeNow(costMs)) await turns.wait(zone, costMs, Date.now() + 30_000);
        order.push(zone);
      });
    await Promise.all([...queue("heavy", 5), ...queue("light", 0.04)]);
    expect(order.lastIndexOf("light")).toBeLessThan(55);
  });
});

test("the log is JSON lines, and after all of the above it holds no token or key", () => {
  expect(world.logs.map((line) => JSON.parse(line).event)).toEqual(expect.arrayContaining(["alarm", "overloaded"]));
  const secrets = [token, bindings.COLO_SECRET, bindings.ENROLMENT_TOKEN, Buffer.from(key.pkcs8).toString("base64")];
  for (const secret of secrets) expect(world.logs.join()).not.toContain(secret);
});
