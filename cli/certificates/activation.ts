import { setTimeout as sleep } from "node:timers/promises";
import type { Certificate } from "../../schemas/certificates.ts";
import type { Client } from "../../sdk/client.ts";
import { note } from "../output.ts";

export const ACTIVATION_TIMEOUT_MS = 60_000;
const POLL_MS = 500;

export async function awaitActive(
  client: Client,
  certificate: Certificate,
  timeoutMs = ACTIVATION_TIMEOUT_MS,
): Promise<Certificate> {
  const { zone_id: zone, id } = certificate;
  const deadline = Date.now() + timeoutMs;
  let { status } = certificate;
  if (status === "pending") note("Waiting for a holder to open the key");
  while (status === "pending" && Date.now() < deadline) {
    await sleep(POLL_MS);
    ({ status } = await client.getCertificate({ zone, id }));
  }
  if (status === "active") return { ...certificate, status };
  throw new Error(
    `certificate ${id} is stored, but still ${status}: no holder has opened its key. See \`geokey status\``,
  );
}
