// Uploads keys to a test fleet, and calls its colos as a terminator would.

import { ok } from "node:assert";
import { createPublicKey, type KeyObject, randomBytes, verify } from "node:crypto";
import { Agent, request } from "node:http";
import { throwawayFiles } from "../../cli/certificates/throwaway.ts";
import { Listener } from "../../cli/launcher/listener.ts";
import type { Certificate } from "../../schemas/certificates.ts";
import { toPem } from "../../sdk/keyfiles/index.ts";
import { uploadCertificate } from "../../sdk/upload.ts";
import type { TestFleet } from "../support/fleet.ts";
import { eventually } from "../support/waiting.ts";

export const EU_BUT_FRANCE = "region: EU and not country: FR";

export interface UploadedKey {
  zone: string;
  keyId: string;
  publicKey: KeyObject;
  certificate: Certificate;
}

/** `plain` is the pair as Cloudflare's API takes it. */
export async function newCertificate(host = "www.example.com") {
  const { key, chain } = await throwawayFiles(host);
  const publicKey = createPublicKey({ key: Buffer.from(key.spki), format: "der", type: "spki" });
  return { key, chain, publicKey, plain: { certificate: chain.pem, private_key: toPem("PRIVATE KEY", key.pkcs8) } };
}

/** Uploads a P-256 key, and waits until it is active. */
export async function upload(fleet: TestFleet, policy: string | null, zone = fleet.zoneId): Promise<UploadedKey> {
  const { key, chain, publicKey } = await newCertificate(`${randomBytes(6).toString("hex")}.example.com`);
  const certificate = await uploadCertificate(fleet.admin, { zone, policy, chain, key });
  await until(async () => (await fleet.admin.getCertificate({ zone, id: certificate.id })).status === "active");
  return { zone, keyId: key.keyId, publicKey, certificate };
}

export function until(condition: () => boolean | Promise<boolean>, timeoutMs?: number): Promise<void> {
  return eventually(async () => ok(await condition(), `still not true: ${condition}`), timeoutMs);
}

/** For programs that cannot be told to pick a port and name it. */
export async function freePort(): Promise<number> {
  const listener = await Listener.preferring(0);
  listener.release();
  return listener.port;
}

export interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
  elapsedMs: number;
}

// node:http rather than fetch, which costs several times as much processor as the colo that it calls.
const agent = new Agent({ keepAlive: true, timeout: 3000 });

export function post(url: string, token: string, body: unknown, headers: Record<string, string> = {}): Promise<Reply> {
  const started = performance.now();
  return new Promise((resolve, reject) => {
    const options = { method: "POST", agent, headers: { authorization: `Bearer ${token}`, ...headers } };
    const outgoing = request(url, options, (response) => {
      let text = "";
      response.setEncoding("utf8").on("error", reject);
      response.on("data", (chunk) => {
        text += chunk;
      });
      response.on("end", () => {
        const elapsedMs = performance.now() - started;
        resolve({ status: response.statusCode ?? 0, headers: response.headers, text, elapsedMs });
      });
    });
    outgoing.on("error", reject).end(JSON.stringify(body));
  });
}

/** Sends one signing request, of a fixed message with P-256 unless it says otherwise. */
export async function askToSign(
  coloUrl: string,
  { zoneId, signToken }: { zoneId: string; signToken: string },
  request: object,
  headers?: Record<string, string>,
) {
  const body = { scheme: "ecdsa_secp256r1_sha256", message: btoa("hello"), ...request };
  const reply = await post(`${coloUrl}/v1/zones/${zoneId}/sign`, signToken, body, headers);
  return { ...reply, body: JSON.parse(reply.text) };
}

export interface Signed extends Reply {
  /** Set only if the signature verifies. */
  signedBy?: string;
  error?: { code: string; message: string };
}

/** Has a colo sign a random message, and verifies the answer. */
export async function signAt(
  coloUrl: string,
  token: string,
  key: Omit<UploadedKey, "certificate">,
  headers?: Record<string, string>,
): Promise<Signed> {
  const message = randomBytes(32);
  const request = { key_id: key.keyId, message: message.toString("base64") };
  const { body, ...reply } = await askToSign(coloUrl, { zoneId: key.zone, signToken: token }, request, headers);
  const { signature, signed_by, error } = body;
  if (signature && !verify("sha256", message, key.publicKey, Buffer.from(signature, "base64"))) {
    throw new Error(`${signed_by} made a signature that does not verify`);
  }
  return { ...reply, signedBy: signed_by, error };
}

/** A colo's metrics, by series, such as `geokey_signatures_total{path="local"}`. */
export async function metricsOf(coloUrl: string, token: string): Promise<Record<string, number>> {
  const response = await fetch(`${coloUrl}/metrics`, { headers: { authorization: `Bearer ${token}` } });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  const samples = text.split("\n").filter((line) => line && !line.startsWith("#"));
  return Object.fromEntries(samples.map((line) => line.split(" ")).map(([series, value]) => [series, Number(value)]));
}
