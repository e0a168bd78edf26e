// Uploads in which the private key is sealed here and never leaves in the clear.
import { sealTlsKey } from "#wasm";
import { base64 } from "../core/encoding.ts";
import type { Input } from "../schemas/api.ts";
import type { Certificate, Key, SealedKey } from "../schemas/certificates.ts";
import { ApiError, type Client } from "./client.ts";
import type { Chain, PrivateKey } from "./keyfiles/index.ts";

const SEAL_ATTEMPTS = 3;

/** A null policy means everywhere. */
export function uploadCertificate(
  client: Client,
  upload: { zone: string; policy: string | null; chain: Chain; key: PrivateKey },
): Promise<Certificate> {
  const { zone, policy, chain, key } = upload;
  return sendSealed(client, { zone, policy }, key, (sealed) =>
    client.createCertificate({ zone, certificate: chain.pem, key: sealed }),
  );
}

/** Without `key`, the zone must already have the chain's key. */
export function renewCertificate(
  client: Client,
  certificate: Certificate,
  { chain, key }: { chain: Chain; key?: PrivateKey },
): Promise<Certificate> {
  const { zone_id: zone, id, policy = null } = certificate;
  const send = (sealed?: SealedKey): Promise<Certificate> =>
    client.renewCertificate({ zone, id, certificate: chain.pem, key: sealed });
  return key ? sendSealed(client, { zone, policy, renewing: id }, key, send) : send();
}

/** Stores a key whose certificate has yet to be issued. */
export function uploadKey(
  client: Client,
  { key, ...choice }: Input<"getPolicyKey"> & { key: PrivateKey },
): Promise<Key> {
  const { zone, renewing } = choice;
  return sendSealed(client, choice, key, (sealed) =>
    client.createKey({ zone, renewing, public_key: base64.encode(key.spki), key: sealed }),
  );
}

export function sealKey(zone: string, policyKey: { id: string; public_key: string }, key: PrivateKey): SealedKey {
  const { wrappedDataKey, sealedKey } = sealTlsKey(
    base64.decode(policyKey.public_key),
    zone,
    key.keyId,
    policyKey.id,
    key.pkcs8,
  );
  return {
    policy_key: policyKey.id,
    wrapped_data_key: base64.encode(wrappedDataKey),
    sealed_key: base64.encode(sealedKey),
  };
}

async function sendSealed<Result>(
  client: Client,
  choice: Input<"getPolicyKey">,
  key: PrivateKey,
  send: (sealed: SealedKey) => Promise<Result>,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    const policyKey = await client.getPolicyKey(choice);
    try {
      return await send(sealKey(choice.zone, policyKey, key));
    } catch (error) {
      // A revocation closed the policy key between the two calls.
      const closed = error instanceof ApiError && error.code === "policy_key_closed";
      if (!closed || attempt === SEAL_ATTEMPTS) throw error;
    }
  }
}
