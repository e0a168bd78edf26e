// Plays a colo gone bad: damages a forward, seals it with that colo's real key, and sends it to a real holder.
// The holder must not fail, and must go on signing. Answers are damaged too, for the sender's parser.
import assert from "node:assert/strict";
import { registerHooks } from "node:module";
import * as fc from "fast-check";
import { ZodError } from "zod";
import { ColoIdentity } from "#wasm";
import { base64, sha256Hex } from "../../core/encoding.ts";
import { signAt, upload } from "../../tests/edge/client.ts";
import { startFleet } from "../../tests/support/fleet.ts";
import { editedJson } from "../mutations.ts";
import type { Target } from "../run.ts";

registerHooks({
  resolve: (name, context, next) =>
    next(name === "cloudflare:workers" ? "data:text/javascript,export function waitUntil() {}" : name, context),
});
const { FORWARD_PATH, PeerChannel, SENDER_HEADER } = await import("../../worker/edge/forwarding/wire.ts");

const fleet = await startFleet({ colos: ["FRA", "NRT"], minHolders: 1 });
const key = await upload(fleet, "country: DE");
const holder = fleet.colo("FRA").url;
const identityOf = (colo: string) => ColoIdentity.fromSeed(base64.decode(fleet.colo(colo).secret));
const channel = identityOf("NRT").channelTo(identityOf("FRA").publicKey());

const item = { key_id: key.keyId, scheme: "ecdsa_secp256r1_sha256" };
const content = {
  zone: key.zone,
  token_hash: sha256Hex(fleet.signToken),
  position: { epoch: 1, number: 1 },
  deadline_ms: 1000,
  items: [
    { ...item, message: btoa("hello") },
    { ...item, digest: btoa("d".repeat(32)) },
  ],
};
const forward = { session: "SESSION", number: 1, ...content };
const answer = { position: content.position, outcomes: ["AA==", null, { error: { code: "forbidden", message: "" } }] };

function send(body: Uint8Array): Promise<Response> {
  return fetch(holder + FORWARD_PATH, { method: "POST", headers: { [SENDER_HEADER]: "NRT" }, body });
}

async function checkForward(json: string): Promise<string> {
  // A session of its own, or all but the first would be refused as replays.
  const plaintext = json.replace("SESSION", crypto.randomUUID());
  const sealing = { seal: (context: string) => channel.seal(context, plaintext) };
  const response = await send(new PeerChannel(sealing, "NRT", "FRA").sealForward(content).sealed);
  await response.arrayBuffer();
  assert.ok(response.status < 500, fleet.logs.at(-1));
  return `forward: ${response.status}`;
}

function checkAnswer(json: string): string {
  const opening = { seal: () => new Uint8Array(), open: () => json };
  try {
    new PeerChannel(opening, "NRT", "FRA").sealForward(content).openAnswer(new Uint8Array());
    return "answer: read";
  } catch (error) {
    if (!(error instanceof ZodError || error instanceof SyntaxError)) throw error;
    return "answer: refused";
  }
}

export const target: Target<{ forward: string } | { answer: string }> = {
  inputs: fc.oneof(
    fc.record({ forward: editedJson(forward) }),
    // Most edits to the whole are refused before any item is read.
    editedJson(content.items).map((items) => ({ forward: JSON.stringify(forward).replace(/\[.*\]/, () => items) })),
    fc.record({ answer: editedJson(answer) }),
  ),
  atOnce: 16,
  check: (input) => ("forward" in input ? checkForward(input.forward) : checkAnswer(input.answer)),
  async stop() {
    const { signedBy } = await signAt(fleet.colo("NRT").url, fleet.signToken, key).finally(fleet.stop);
    assert.equal(signedBy, "FRA");
  },
};
