import type { Certificate } from "../../schemas/certificates.ts";
import type { Client } from "../../sdk/client.ts";
import { generateKey, type KeyFiles, readKeyFiles, selfSignedCertificate } from "../../sdk/keyfiles/index.ts";
import { uploadCertificate } from "../../sdk/upload.ts";
import { awaitActive } from "./activation.ts";

export const DEMO_POLICY = "region: EU and not country: FR";

export async function throwawayFiles(host: string): Promise<Required<KeyFiles>> {
  const key = await generateKey("p256");
  const { chain } = await readKeyFiles([{ name: host, content: await selfSignedCertificate(key, [host]) }]);
  return { key, chain };
}

/** A self-signed certificate whose key exists only in geokey. */
export async function uploadThrowaway(
  client: Client,
  { zone, host, policy }: { zone: string; host: string; policy: string | null },
): Promise<Certificate> {
  return awaitActive(client, await uploadCertificate(client, { zone, policy, ...(await throwawayFiles(host)) }));
}
