import { randomBytes, X509Certificate } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { modelledRtt } from "../../core/latency/index.ts";
import { verifySignature } from "../../core/signing/verify.ts";
import type { Colo } from "../../schemas/fleet.ts";
import { DEMO_POLICY, uploadThrowaway } from "../certificates/throwaway.ts";
import { printResult, table } from "../output.ts";
import { isSigning, requestSignature, temporarySignToken } from "../signing/colo-client.ts";
import { type ApiOptions, addZoneCommand, connectToZone, nameTarget } from "../target.ts";

const SCHEME = "ecdsa_secp256r1_sha256";
const FRANKFURT_PARIS_TOKYO = [
  { id: "FRA", country: "DE", lat: 50.11, lon: 8.68 },
  { id: "CDG", country: "FR", lat: 48.86, lon: 2.35 },
  { id: "NRT", country: "JP", lat: 35.68, lon: 139.69 },
];

export function registerDemo(program: Command): void {
  addZoneCommand(
    program,
    "demo",
    "upload a throwaway key, and sign from Frankfurt, Paris and Tokyo",
    "geokey demo",
  ).action(demo);
}

async function demo(options: ApiOptions): Promise<void> {
  const target = nameTarget(await connectToZone(options));
  const { client, zone, fetch } = target;
  const colos = (await client.getFleet()).colos.filter(isSigning);
  const host = `demo-${randomBytes(3).toString("hex")}.example`;
  const { id, key_id } = await uploadThrowaway(client, { zone, host, policy: DEMO_POLICY });
  const entries = nearestToEachCity(colos);
  const token = await temporarySignToken(
    target,
    entries.map((colo) => colo.id),
  );

  // Only public things are written: the private key exists nowhere but in geokey.
  const folder = mkdtempSync(join(tmpdir(), "geokey-demo-"));
  const message = Buffer.from(`A message for ${host}\n`);
  const { chain } = await client.getCertificate({ zone, id });
  const { publicKey } = new X509Certificate(chain);
  writeFileSync(join(folder, "certificate.pem"), chain);
  writeFileSync(join(folder, "public.pem"), publicKey.export({ type: "spki", format: "pem" }));
  writeFileSync(join(folder, "message.txt"), message);

  const signatures = [];
  for (const { id: colo, url } of entries) {
    const request = { key_id, scheme: SCHEME, message: message.toString("base64") } as const;
    const result = await requestSignature({ url, zone, token, fetch }, request);
    const signature = Buffer.from(result.signature, "base64");
    if (!(await verifySignature(publicKey.export({ type: "spki", format: "der" }), SCHEME, message, signature))) {
      throw new Error(`the signature from ${colo} does not verify`);
    }
    const file = join(folder, `${colo}.sig`);
    writeFileSync(file, signature);
    signatures.push({ colo, ...result, file });
  }

  const place = (wanted: string): string => {
    const colo = colos.find((each) => each.id === wanted);
    return colo ? `${colo.city}, ${colo.country} (${colo.id})` : wanted;
  };
  const rows = signatures.map(({ colo, signed_by }) => [
    `  ${place(colo)}`,
    place(signed_by),
    colo === signed_by ? "holds the key" : "forwarded",
  ]);
  const check = `openssl dgst -sha256 -verify ${folder}/public.pem -signature ${signatures.at(-1)?.file} ${folder}/message.txt`;
  printResult(options, { id, host, key_id, policy: DEMO_POLICY, scheme: SCHEME, folder, signatures }, [
    `Uploaded a throwaway certificate for ${host} under: ${DEMO_POLICY}\n`,
    ...table([["  ASKED AT", "SIGNED BY"], ...rows]),
    `\nEvery signature verifies. To check the last one yourself:\n\n  ${check}\n`,
  ]);
}

/** The fleet may not be the demo fleet. */
function nearestToEachCity<Entry extends Colo>(colos: Entry[]): Entry[] {
  const nearest = FRANKFURT_PARIS_TOKYO.flatMap(
    (city) => colos.toSorted((a, b) => modelledRtt(city, a) - modelledRtt(city, b))[0] ?? [],
  );
  return [...new Set(nearest)];
}
