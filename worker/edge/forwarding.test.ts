import { Buffer } from "node:buffer";
import { beforeAll, beforeEach, describe, expect, type MockInstance, test, vi } from "vitest";
import { sha256Hex } from "../../core/encoding.ts";
import { verifySignature } from "../../core/signing/verify.ts";
import { recordName } from "../../schemas/records.ts";
import { type Answer, FORWARD_PATH, type Forward, SENDER_HEADER } from "./forwarding/wire.ts";
import { MESSAGE, OTHER_ZONE, type TestKey, World, ZONE } from "./testing/world.ts";

const US_COLOS = ["IAD", "ORD", "SJC", "HNL"] as const;
let world: World;
let token: string;
let germany: string;
let unitedStates: string;
let german: TestKey;
let american: TestKey;

beforeAll(async () => {
  world = await World.start();
  token = world.publishToken();
  germany = world.publishPolicy("country: DE");
  unitedStates = world.publishPolicy("country: US");
  german = world.publishKey(germany);
  american = world.publishKey(unitedStates);
  await world.settle();
});

describe("as a holder", () => {
  const forwardOf = (changes = {}, channel = world.channelOf("CDG")) =>
    channel.sealForward({
      ...{ zone: ZONE, token_hash: sha256Hex(token), position: world.head, deadline_ms: 5000 },
      items: [german.request],
      ...changes,
    });
  const deliver = (body: Uint8Array, from = "CDG") =>
    world.call(FORWARD_PATH, undefined, { method: "POST", headers: { [SENDER_HEADER]: from }, body });
  const outcomeOf = async (changes = {}) => {
    const forward = forwardOf(changes);
    return forward.openAnswer((await deliver(forward.sealed)).body).outcomes[0];
  };

  test("it signs a sealed forward once, and refuses a replay", async () => {
    const channel = world.channelOf("CDG");
    const [first, second] = [forwardOf({}, channel), forwardOf({}, channel)];
    expect((await deliver(second.sealed)).status).toBe(200);
    const { body } = await deliver(first.sealed);
    const signature = Buffer.from(first.openAnswer(body).outcomes[0], "base64");
    expect(await verifySignature(german.spki, german.request.scheme, MESSAGE, signature)).toBe(true);
    expect(() => second.openAnswer(body)).toThrow();
    expect((await deliver(first.sealed)).body.error).toEqual({ code: "forbidden", message: "the forward is a replay" });
  });

  test("it refuses a forward that is altered, or not sealed by the colo that it names", async () => {
    const altered = forwardOf().sealed;
    altered[40] ^= 1;
    const replies = await Promise.all([
      deliver(altered),
      deliver(new Uint8Array()),
      deliver(forwardOf().sealed, "IAD"),
      deliver(forwardOf({}, world.channelOf("CDG", world.identityOf("outsider"))).sealed),
      deliver(forwardOf({}, world.channelOf("XXX")).sealed, "XXX"),
      deliver(forwardOf().sealed, "../token"),
    ]);
    expect(replies.map(({ status }) => status)).toEqual(Array(6).fill(401));
  });

  test.each([{ zone: OTHER_ZONE }, { colos: ["FRA"] }, { scope: "handshake" }])(
    "it checks the token again: %o",
    async (limits) => {
      const token_hash = sha256Hex(world.publishToken(limits));
      expect(await outcomeOf({ token_hash })).toMatchObject({ error: { code: "forbidden" } });
    },
  );

  test("it never passes a forward on", async () => {
    const asked: string[] = [];
    world.onPeerRequest = async (peer) => Response.json(asked.push(peer));
    expect(await outcomeOf({ items: [american.request] })).toBeNull();
    expect(asked).toEqual([]);
  });

  test("it catches up when the sender has newer records", async () => {
    const key = world.publishKey(unitedStates);
    await world.settle();
    world.quiet = true;
    world.publishKey(germany, { pair: key });
    expect(await outcomeOf({ items: [key.request] })).toBeTypeOf("string");
    world.quiet = false;
  });

  test("it refuses a colo as soon as that is revoked", async () => {
    expect(await outcomeOf()).toBeTypeOf("string");
    world.publish(recordName.colo("CDG"), null);
    await world.settle();
    expect((await deliver(forwardOf().sealed)).body.error.message).toContain("CDG is revoked");
  });
});

describe("as the entry colo", () => {
  let asked: { peer: string; forward: Forward; wire: string }[];
  let hedge: MockInstance;

  /** Peers open the forward and answer as `script` says; by default with a placeholder for each signature. */
  function holders(script: (peer: string, forward: Forward) => unknown = () => undefined) {
    world.onPeerRequest = async (peer, request) => {
      const [channel, sealed] = [world.channelOf(peer), await request.bytes()];
      const forward = channel.openForward(sealed);
      asked.push({ peer, forward, wire: [...request.headers] + Buffer.from(sealed).toString("latin1") });
      const scripted = await script(peer, forward);
      if (scripted instanceof Response) return scripted;
      const answer: Answer = { position: forward.position, outcomes: forward.items.map(() => "c2ln"), ...scripted };
      return new Response(channel.sealAnswer(forward, answer));
    };
  }
  const peersAsked = () => asked.map(({ peer }) => peer);

  beforeEach(async () => {
    asked = [];
    // Leaving and joining again clears what FRA has learnt about each link.
    for (const id of US_COLOS) world.publish(recordName.colo(id), null);
    await world.settle();
    for (const id of US_COLOS) world.publishColo(id);
    await world.settle();
    hedge = vi.spyOn(world.colo.peers.hedges, "spend").mockReturnValue(false);
  });

  test("it sends the nearest holder one sealed batch, with the token's hash and a shorter deadline", async () => {
    holders();
    const { body } = await world.sign(token, { batch: [american.request, german.request, american.request] });
    expect(body.batch.map((item) => item.signed_by)).toEqual(["IAD", "FRA", "IAD"]);
    const [{ forward, wire }] = asked;
    expect(forward).toMatchObject({ token_hash: sha256Hex(token), items: [american.request, american.request] });
    expect(forward.deadline_ms).toBeLessThan(4750);
    expect(JSON.stringify(forward)).not.toContain(token);
    for (const text of [token, sha256Hex(token), american.record.key_id]) expect(wire).not.toContain(text);
  });

  test("it fails over in order of distance, to three colos at most", async () => {
    holders(() => new Response(null, { status: 503 }));
    const { status, body } = await world.sign(token, american.request);
    expect([status, body.error.code]).toEqual([503, "no_holder_reachable"]);
    expect(body.error.message).toContain("IAD answered 503; ORD answered 503; SJC answered 503");
    expect(peersAsked()).toEqual(["IAD", "ORD", "SJC"]);
  });

  test("it hedges to the next holder when the first is late, and without budget waits for a stall", async () => {
    let frozen = true;
    holders(async (peer) => {
      while (frozen && peer === "IAD") await scheduler.wait(5);
    });
    for (const allowed of [true, false]) {
      hedge.mockClear().mockReturnValue(allowed);
      expect(await world.outcome(token, american.request)).toBe("ORD");
      expect(hedge).toHaveBeenCalled();
    }
    frozen = false;
  });

  test("it passes over a holder that lacks the key, and sends the next only what is left", async () => {
    const lacking = {
      position: { epoch: 1, number: 1 },
      outcomes: ["c2ln", { error: { code: "unknown_key", message: "" } }],
    };
    holders((peer) => (peer === "IAD" ? lacking : undefined));
    const { body } = await world.sign(token, { batch: [american.request, american.request] });
    expect(body.batch.map((item) => item.signed_by)).toEqual(["IAD", "ORD"]);
    expect(asked[1].forward.items).toHaveLength(1);
  });

  test("it refuses an answer that was sealed for another request", async () => {
    holders((peer, forward) => {
      const answer = { position: forward.position, outcomes: ["c2ln"] };
      const misbound = world.channelOf(peer).sealAnswer({ ...forward, number: forward.number + 1 }, answer);
      return peer === "IAD" ? new Response(misbound) : undefined;
    });
    expect(await world.outcome(token, american.request)).toBe("ORD");
  });

  test("it catches up and routes again when a holder has newer records", async () => {
    const key = world.publishKey(unitedStates);
    await world.settle();
    world.quiet = true;
    world.publishKey(germany, { pair: key });
    holders(() => ({ position: world.head, outcomes: [null] }));
    expect(await world.outcome(token, key.request)).toBe("FRA");
    world.quiet = false;
  });

  test("it spares a draining holder, and never uses a relay", async () => {
    world.publishColo("IAD", { draining: true });
    world.publishColo("ORD", { relay: true });
    await world.settle();
    holders();
    expect(await world.outcome(token, american.request)).toBe("SJC");
  });

  test("it forwards a key that it should open and cannot, and raises an alarm", async () => {
    const policy = world.publishPolicy("country: DE or country: US", { generation: 9 });
    holders();
    expect(await world.outcome(token, world.publishKey(policy).request)).toBe("IAD");
    expect(world.colo.activity.alarms.join()).toContain(`cannot open policy key ${policy}`);
  });

  test("it sheds a zone that fills its share of a peer, and still forwards for another and signs here", async () => {
    for (const id of US_COLOS.slice(1)) world.publish(recordName.colo(id), null);
    const otherToken = world.publishToken({ zone: OTHER_ZONE });
    const otherKey = world.publishKey(unitedStates, { zone: OTHER_ZONE });
    await world.settle();
    let frozen = true;
    holders(async (_, { zone }) => {
      while (frozen && zone === ZONE) await scheduler.wait(5);
    });

    const stalled = Array.from({ length: 8 }, () => world.outcome(token, american.request));
    while (asked.length < 8) await scheduler.wait(5);
    const shed = await world.sign(token, american.request);
    expect([shed.status, shed.headers.get("retry-after")]).toEqual([429, "1"]);
    expect(await world.outcome(otherToken, otherKey.request, OTHER_ZONE)).toBe("IAD");
    expect(await world.outcome(token, german.request)).toBe("FRA");
    frozen = false;
    expect(await Promise.all(stalled)).toEqual(Array(8).fill("IAD"));
  });
});
