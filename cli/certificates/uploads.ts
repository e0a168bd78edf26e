// The commands that handle a private key. It is sealed here, and never leaves in the clear.
import { join } from "node:path";
import { canonicalise } from "../../core/policy.ts";
import type { Certificate, Key } from "../../schemas/certificates.ts";
import type { KeyType } from "../../schemas/names.ts";
import { typedDnsName } from "../../sdk/keyfiles/hosts.ts";
import { type Chain, certificateRequest, generateKey, KeyFileError } from "../../sdk/keyfiles/index.ts";
import { renewCertificate, uploadCertificate, uploadKey } from "../../sdk/upload.ts";
import { codeOf, UsageError } from "../errors.ts";
import { note, policyName, printResult } from "../output.ts";
import { type ApiOptions, connectToZone, nameTarget, type ZoneTarget } from "../target.ts";
import { awaitActive } from "./activation.ts";
import { describeCertificate } from "./describe.ts";
import { findCertificate, findRenewed, withHost } from "./find.ts";
import { loadKeyFiles } from "./key-files.ts";
import { chosenPolicy, type PolicyOptions, underPolicy } from "./policy-choice.ts";

interface FileOptions extends ApiOptions {
  passwordFile?: string;
}

export async function upload(paths: string[], options: FileOptions & PolicyOptions): Promise<void> {
  const { chain, key } = await loadKeyFiles(paths, options.passwordFile);
  const policy = key || options.everywhere || options.policy !== undefined ? chosenPolicy(options) : undefined;
  const target = nameTarget(await connectToZone(options));
  const { client, zone } = target;
  const certificate =
    key && policy !== undefined
      ? await underPolicy(policy, uploadCertificate(client, { zone, policy, chain, key }))
      : await uploadChain(target, chain, policy);
  printResult(options, certificate, describeCertificate(certificate));
}

export async function renew(paths: string[], options: FileOptions & { id?: string; timeout?: number }): Promise<void> {
  const files = await loadKeyFiles(paths.length > 0 ? paths : certbotFiles(), options.passwordFile);
  const target = nameTarget(await connectToZone(options));
  const old = await (options.id ? findCertificate(target, options.id) : findRenewed(target, files.chain));
  if (!files.key) await storedPolicy(target, files.chain);
  const renewed = await awaitActive(target.client, await renewCertificate(target.client, old, files), options.timeout);
  printResult(options, renewed, describeCertificate(renewed));
}

export async function request(
  hosts: string[],
  options: ApiOptions & PolicyOptions & { keyType: KeyType },
): Promise<void> {
  const policy = chosenPolicy(options);
  const key = await generateKey(options.keyType);
  const pem = await certificateRequest(key, hosts).catch((error) => Promise.reject(new UsageError(error.message)));
  const target = nameTarget(await connectToZone(options));
  const { client, zone } = target;
  const store = async (): Promise<Key> => {
    // The holder minimum never blocks a renewal, least of all that of an exposed key.
    const [first = ""] = hosts;
    const existing = await withHost(target, typedDnsName(first) ?? first);
    const renewing = existing.find((certificate) => samePolicy(certificate.policy ?? null, policy))?.id;
    return uploadKey(client, { zone, policy, key, renewing });
  };
  const stored = await underPolicy(policy, store());
  note(`Key ${stored.key_id} is ${stored.status}. Give the issued chain to \`geokey cert upload\` or \`cert renew\`.`);
  printResult(options, { ...stored, request: pem }, pem.trimEnd());
}

/** The key came earlier, and keeps the policy that it came with. */
async function uploadChain(target: ZoneTarget, chain: Chain, policy?: string | null): Promise<Certificate> {
  const stored = await storedPolicy(target, chain);
  if (policy !== undefined && !samePolicy(policy, stored)) {
    throw new Error(
      `the key is already stored under "${policyName(stored)}". Upload without a policy, then use \`geokey cert set-policy\``,
    );
  }
  return target.client.createCertificate({ zone: target.zone, certificate: chain.pem });
}

function samePolicy(a: string | null, b: string | null): boolean {
  return a === null || b === null ? a === b : canonicalise(a) === canonicalise(b);
}

async function storedPolicy({ client, zone }: ZoneTarget, chain: Chain): Promise<string | null> {
  try {
    return (await client.getKey({ zone, key_id: chain.keyId })).policy;
  } catch (error) {
    if (codeOf(error) !== "not_found") throw error;
    const message = `the files hold no private key, and the zone lacks the one for ${chain.hosts[0]}; add the key's file`;
    throw new KeyFileError("bad_private_key", message);
  }
}

/** certbot runs a deploy hook with no arguments, and names the renewed files' folder in the environment. */
function certbotFiles(): string[] {
  const folder = process.env.RENEWED_LINEAGE;
  if (!folder) throw new UsageError("give the renewed certificate's files, or run this as certbot's --deploy-hook");
  return [join(folder, "fullchain.pem"), join(folder, "privkey.pem")];
}
