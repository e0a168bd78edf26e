// What the colo under test, FRA, sees through `fetch`: a scripted control, and peers whose keys the test holds.
// Records, ABE and envelopes are the real ones.
import { env } from "cloudflare:workers";
import { Buffer } from "node:buffer";
import { createHash, generateKeyPairSync } from "node:crypto";
import { ColoIdentity, PolicyKey, sealTlsKey, sealToColo, setup } from "#wasm";
import { base64, hex, randomBytes, sha256Hex } from "../../../core/encoding.ts";
import { isAfter, signRecord } from "../../../core/records.ts";
import { Signer } from "../../../core/signed.ts";
import type { SignRequest } from "../../../schemas/edge.ts";
import { ERROR_STATUS, type ErrorCode } from "../../../schemas/errors.ts";
import type { FeedPage } from "../../../schemas/feed.ts";
import type { Position } from "../../../schemas/names.ts";
import { type RecordBody, type RecordName, recordName } from "../../../schemas/records.ts";
import type { Token } from "../../../schemas/tokens.ts";
import { coloOf } from "../colo.ts";
import type { Env } from "../env.ts";
import { PeerChannel } from "../forwarding/wire.ts";
import edge from "../index.ts";
import { CONTROL_SEED, CONTROL_URL } from "./settings.ts";

export const bindings = env as Env;
export const ZONE = "a".repeat(32);
export const OTHER_ZONE = "b".repeat(32);
export const MESSAGE = Buffer.from("a message");

const PLACES = {
  FRA: { country: "DE", lat: 50.11, lon: 8.68 },
  CDG: { country: "FR", lat: 48.86, lon: 2.35 },
  IAD: { country: "US", lat: 39.04, lon: -77.49 },
  ORD: { country: "US", lat: 41.98, lon: -95.9 },
  SJC: { country: "US", lat: 37.34, lon: -121.89 },
  HNL: { country: "US", lat: 21.31, lon: -157.86 },
};
type Place = keyof typeof PLACES;

export interface TestKey {
  record: RecordBody<"key">;
  name: RecordName<"key">;
  pkcs8: Uint8Array;
  spki: Uint8Array;
  request: SignRequest;
}

export interface Reply {
  status: number;
  headers: Headers;
  // biome-ignore lint/suspicious/noExplicitAny: tests look into answers of every shape.
  body: any;
}

export class World {
  readonly colo = coloOf(bindings);
  readonly signer = new Signer(CONTROL_SEED);
  readonly feed = new Map<string, Position & { signed: string }>();
  /** The bodies of the colo's calls to control, by path. */
  readonly calls: Record<string, Record<string, unknown>[]> = {};
  readonly logs: string[] = [];
  head: Position = { epoch: 1, number: 0 };
  /** Merged into the next page of the feed. */
  nextPage: Partial<FeedPage> = {};
  /** While set, long polls bring no records, as if they were slow. */
  quiet = false;
  /** While set, the feed answers with this error. */
  refusal: ErrorCode | undefined;
  onPeerRequest: (peer: string, request: Request) => Promise<Response> = async () =>
    new Response(null, { status: 502 });
  readonly #abe = setup();
  readonly #policyKeys = new Map<string, PolicyKey>();

  /** Enrols FRA in a fleet, and waits until it is ready. */
  static async start(): Promise<World> {
    const world = new World();
    globalThis.fetch = (input, init) => world.#answer(new Request(input, init));
    console.log = (line) => world.logs.push(line);
    const name = recordName.coloKey("FRA", 1);
    const coloKey = world.#abe.masterKey.keygen({ country: "DE" }).toBytes();
    const sealed = base64.encode(sealToColo(world.colo.identity.publicKey(), name, coloKey));
    world.publish(name, { colo: "FRA", generation: 1, sealed });
    world.publish(recordName.fleet(), { active: 1, latest: 1 });
    for (const id of Object.keys(PLACES)) world.publishColo(id as Place);
    while ((await world.call("/readyz")).status !== 200) await scheduler.wait(20);
    return world;
  }

  publish(name: RecordName, body: unknown): string {
    this.head = { ...this.head, number: this.head.number + 1 };
    const signed = signRecord(this.signer, this.head, name, body);
    this.feed.delete(name);
    this.feed.set(name, { ...this.head, signed });
    return signed;
  }

  /** Waits until the colo has stored all that is published, in KV too. */
  async settle(): Promise<void> {
    while (isAfter(this.head, this.colo.records.position)) await scheduler.wait(5);
    const [name, last] = [...this.feed].at(-1) ?? [];
    while (name && (await bindings.RECORDS.get(name)) !== last?.signed) await scheduler.wait(5);
  }

  publishColo(id: Place, changes: Partial<RecordBody<"colo">> = {}): void {
    const place = PLACES[id];
    this.publish(recordName.colo(id), {
      ...{ id, city: id, ...place, url: `https://${id}.test`, relay: false, labels: {}, draining: false },
      identity: base64.encode(this.identityOf(id).publicKey()),
      credential_hash: sha256Hex(id),
      attributes: { country: place.country },
      ...changes,
    });
  }

  identityOf(id: string): ColoIdentity {
    return id === "FRA" ? this.colo.identity : ColoIdentity.fromSeed(hex.decode(sha256Hex(id)));
  }

  /** That peer's end of its channel to FRA. */
  channelOf(id: string, identity = this.identityOf(id)): PeerChannel {
    return new PeerChannel(identity.channelTo(this.colo.identity.publicKey()), id, "FRA");
  }

  /** Returns the secret. */
  publishToken(changes: Partial<Token> = {}): string {
    const secret = `secret-${newId()}`;
    const token = {
      id: newId(),
      role: "sign",
      zone: ZONE,
      owner: "test",
      scope: "any",
      colos: "any",
      expires_at: null,
    };
    this.publish(recordName.token(sha256Hex(secret)), { ...token, created_at: new Date().toISOString(), ...changes });
    return secret;
  }

  /** Returns its id. Publishing an id again wraps the same key anew. */
  publishPolicy(policy: string, { id = newId(), generation = 1 } = {}): string {
    const key = this.#policyKeys.get(id) ?? PolicyKey.generate();
    this.#policyKeys.set(id, key);
    const wraps = [{ generation, ciphertext: base64.encode(this.#abe.publicKey.encrypt(policy, key.toBytes())) }];
    const public_key = base64.encode(key.publicKey());
    this.publish(recordName.policyKey(id), { id, policy, abe_policy: policy, public_key, wraps, escrow: "" });
    return id;
  }

  publishKey(policyKey: string, { zone = ZONE, pair = newKeyPair("p256"), type = "p256" } = {}): TestKey {
    const { pkcs8, spki } = pair;
    const key_id = createHash("sha256").update(spki).digest("hex");
    const policyPublicKey = this.#policyKeys.get(policyKey)?.publicKey() ?? [];
    const { wrappedDataKey, sealedKey } = sealTlsKey(policyPublicKey, zone, key_id, policyKey, pkcs8);
    const record = {
      ...{ zone, key_id, key_type: type, public_key: base64.encode(spki), policy_key: policyKey, arrived_sealed: true },
      wrapped_data_key: base64.encode(wrappedDataKey),
      sealed_key: base64.encode(sealedKey),
    } as RecordBody<"key">;
    const name = recordName.key(zone, key_id);
    this.publish(name, record);
    const scheme = type === "rsa" ? "rsa_pss_rsae_sha256" : "ecdsa_secp256r1_sha256";
    return { record, name, pkcs8, spki, request: { key_id, scheme, message: MESSAGE.toString("base64") } };
  }

  async call(path: string, token?: string, init: RequestInit = {}): Promise<Reply> {
    const headers = { ...(token && { authorization: `Bearer ${token}` }), ...init.headers };
    // Called in the test's own context: the test runner turns off the runtime's support for promises shared by requests.
    const request = new Request(`https://fra.test${path}`, { ...init, headers });
    const response = await edge.fetch(request, bindings);
    const isJson = response.headers.get("content-type")?.includes("json");
    return {
      status: response.status,
      headers: response.headers,
      body: await (isJson ? response.json() : response.bytes()),
    };
  }

  sign(token: string | undefined, body: unknown, zone = ZONE): Promise<Reply> {
    return this.call(`/v1/zones/${zone}/sign`, token, { method: "POST", body: JSON.stringify(body) });
  }

  /** Who signed, or the error's code; of a batch, for its last item. */
  async outcome(token: string | undefined, body: unknown, zone = ZONE): Promise<string> {
    const reply = await this.sign(token, body, zone);
    const last = reply.body.batch?.at(-1) ?? reply.body;
    return last.signed_by ?? last.error.code;
  }

  async #answer(request: Request): Promise<Response> {
    const { origin, hostname, pathname } = new URL(request.url);
    if (pathname === "/readyz") return new Response(null, { status: 204 });
    if (origin !== CONTROL_URL) return this.onPeerRequest(hostname.slice(0, 3).toUpperCase(), request);

    const body = await request.json<{ after: Position; wait_ms: number }>();
    this.calls[pathname] ??= [];
    this.calls[pathname].push(body);
    if (pathname !== "/v1/feed") return Response.json({});
    const hasNews = (): boolean => isAfter(this.head, body.after) || Object.keys(this.nextPage).length > 0;
    while (body.wait_ms > 0 && !this.refusal && (this.quiet || !hasNews())) await scheduler.wait(10);
    if (this.refusal) {
      return Response.json({ error: { code: this.refusal, message: "no" } }, { status: ERROR_STATUS[this.refusal] });
    }

    const due = [...this.feed.values()].filter((each) => each.epoch === this.head.epoch && isAfter(each, body.after));
    const page = { records: due.map(({ signed }) => signed), through: this.head, head: this.head, ...this.nextPage };
    this.nextPage = {};
    return Response.json({ challenges: [], send_records_after: null, ...page });
  }
}

export function newId(): string {
  return hex.encode(randomBytes(16));
}

/** A curve, `ed25519`, or the bits of an RSA key. */
export function newKeyPair(type: string | number): { pkcs8: Uint8Array; spki: Uint8Array } {
  const { privateKey, publicKey } =
    typeof type === "number"
      ? generateKeyPairSync("rsa", { modulusLength: type })
      : type === "ed25519"
        ? generateKeyPairSync(type)
        : generateKeyPairSync("ec", { namedCurve: `P-${type.slice(1)}` });
  return {
    pkcs8: privateKey.export({ type: "pkcs8", format: "der" }),
    spki: publicKey.export({ type: "spki", format: "der" }),
  };
}
