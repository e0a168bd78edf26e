// The listener's own certificate. It has nothing to do with the keys that geokey protects.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../errors.ts";
import { readText } from "../input.ts";
import type { TlsFiles } from "../launcher/workerd.ts";
import { note } from "../output.ts";

const MAX_PEM_BYTES = 1024 * 1024;
const WATCH_INTERVAL_MS = 2000;

/** Returns the chain, once it is known to match the key. */
export async function checkTlsFiles(files: TlsFiles): Promise<string> {
  const chain = await readText(files.certificate, MAX_PEM_BYTES);
  const key = await readText(files.key, MAX_PEM_BYTES);
  const leaf = parsed(() => new X509Certificate(chain), `${files.certificate} is not a PEM certificate`);
  if (!leaf.checkPrivateKey(parsed(() => createPrivateKey(key), `${files.key} is not an unencrypted PEM key`))) {
    throw new UsageError(`${files.key} is not the key of the first certificate in ${files.certificate}`);
  }
  return chain;
}

/** Calls `reload` when the files hold a new pair. Half of a renewal, or a damaged one, changes nothing. */
export async function watchTlsFiles(files: TlsFiles, serving: string, reload: () => Promise<void>): Promise<never> {
  let current = serving;
  let complaint = "";
  for (;;) {
    await sleep(WATCH_INTERVAL_MS);
    const chain = await checkTlsFiles(files).catch(({ message }: Error) => {
      if (message !== complaint) note(`Keeping the present TLS certificate: ${message}`);
      complaint = message;
      return current;
    });
    if (chain === current) continue;
    await reload();
    note(`Now serving the new certificate in ${files.certificate}`);
    current = chain;
    complaint = "";
  }
}

function parsed<Value>(parse: () => Value, otherwise: string): Value {
  try {
    return parse();
  } catch {
    throw new UsageError(otherwise);
  }
}
