import { hex } from "@scure/base";
import type { Certificate } from "./certificate.ts";
import { type Chain, chainOf, filesOf, leavesAmong, ranked } from "./chain.ts";
import { Contents, type InputFile } from "./contents.ts";
import { KeyFileError } from "./error.ts";
import { KEY_FILE_LIMITS } from "./limits.ts";
import { type PrivateKey, pair, type Secret } from "./private-key.ts";

export interface ReadOptions {
  password?: string;
  /** When the chain must be valid. */
  now?: Date;
}

export interface KeyFiles {
  chain: Chain;
  /** Absent if the files hold no private key. */
  key?: PrivateKey;
}

/** Finds one server certificate, its issuers and its private key in files of any usual format, in any order. */
export async function readKeyFiles(files: InputFile[], options: ReadOptions = {}): Promise<KeyFiles> {
  const { password, now = new Date() } = options;
  checkSize(files);
  const contents = new Contents(password);
  for (const file of files) await contents.add(file);
  checkComplete(contents);

  const certificates = ranked(contents.certificates, now);
  const leaves = leavesAmong(certificates);
  const secret = onlySecret(contents);
  if (!secret || leaves.length === 0) return { chain: await chainOf(leaves, certificates, now) };

  const key = await firstPairing(secret, leaves);
  if (!key) throw await mismatch(secret, leaves, certificates);
  const own = leaves.filter(({ spki }) => hex.encode(spki) === hex.encode(key.spki));
  return { chain: await chainOf(own, certificates, now), key };
}

function checkSize(files: InputFile[]): void {
  let total = 0;
  for (const { name, content } of files) {
    total += content.length;
    if (total > KEY_FILE_LIMITS.bytes) {
      throw new KeyFileError("bad_certificate", `${name}: key files may total at most ${KEY_FILE_LIMITS.bytes} bytes`);
    }
  }
}

function checkComplete({ certificates, secrets, mistakes, unrecognised }: Contents): void {
  if (unrecognised.length > 0) {
    throw new KeyFileError(
      certificates.length > 0 && secrets.length === 0 ? "bad_private_key" : "bad_certificate",
      `${unrecognised[0]}: no certificate or private key in it; expected PEM, DER, PKCS#7 or PKCS#12`,
    );
  }
  if (mistakes[0] && (certificates.length === 0 || secrets.length === 0)) throw mistakes[0];
  if (certificates.length === 0) {
    const given = secrets.length > 0 ? `${filesOf(secrets)}: a private key but no certificate` : "no files were given";
    throw new KeyFileError("bad_certificate", `${given}; add the certificate and its chain`);
  }
}

function onlySecret({ secrets }: Contents): Contents["secrets"][number] | undefined {
  if (new Set(secrets.map(({ bytes }) => hex.encode(bytes))).size > 1) {
    throw new KeyFileError("bad_private_key", `${filesOf(secrets)}: more than one private key; give one at a time`);
  }
  return secrets[0];
}

async function firstPairing(secret: Secret, certificates: Certificate[]): Promise<PrivateKey | undefined> {
  for (const { spki } of certificates) {
    const key = await pair(secret, spki);
    if (key) return key;
  }
  return undefined;
}

async function mismatch(
  secret: Secret & { file: string },
  leaves: Certificate[],
  all: Certificate[],
): Promise<KeyFileError> {
  const authorities = all.filter((certificate) => !leaves.includes(certificate));
  const whose = (await firstPairing(secret, authorities)) ? "is a CA's, and " : "";
  return new KeyFileError(
    "key_mismatch",
    `${secret.file}: the private key ${whose}does not match the certificate for "${leaves[0]?.title}" in ${filesOf(leaves)}`,
  );
}
