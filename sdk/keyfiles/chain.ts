import { hex } from "@scure/base";
import { type Certificate, hostsOf, issued } from "./certificate.ts";
import { inFile, KeyFileError } from "./error.ts";
import { KEY_FILE_LIMITS } from "./limits.ts";
import { toPem } from "./pem.ts";
import { describePublicKey, type KeyDescription } from "./public-key.ts";

export interface Chain extends KeyDescription {
  /** The leaf, then each issuer in turn, without the root. */
  pem: string;
  spki: Uint8Array;
  /** DNS names in lower case, and IP addresses. */
  hosts: string[];
  issuer: string;
  /** The algorithm that signed the leaf, as Cloudflare's API names it. */
  signature: string;
  notBefore: Date;
  notAfter: Date;
}

/** A certificate issued a moment ago must not be refused because this machine's clock is slow. */
const CLOCK_SKEW_MS = 5 * 60_000;

/** Without repeats, best first, in an order that does not depend on how the files were arranged. */
export function ranked(certificates: Certificate[], now: Date): Certificate[] {
  const faulty = (certificate: Certificate): number => Number(Boolean(dateFault(certificate, now)));
  return [...new Map(certificates.map((certificate) => [hex.encode(certificate.der), certificate]))]
    .sort(([aDer, a], [bDer, b]) => faulty(a) - faulty(b) || +b.notAfter - +a.notAfter || (aDer < bDer ? -1 : 1))
    .map(([, certificate]) => certificate);
}

/** Those that name a host and issued none of the others. The CA flag is no guide: `openssl req -x509` sets it on all. */
export function leavesAmong(certificates: Certificate[]): Certificate[] {
  const children = withoutRoots(certificates);
  return certificates.filter((one) => one.names.length > 0 && !children.some((child) => issued(one, child)));
}

/** The chain of the first of `leaves`. Any others must be issues of the same certificate that it outlasts. */
export async function chainOf(leaves: Certificate[], all: Certificate[], now: Date): Promise<Chain> {
  const [leaf] = leaves;
  if (!leaf) {
    throw new KeyFileError(
      "no_leaf",
      `${filesOf(all)}: no server certificate, only a CA's or one that names no host; add the one issued for your host`,
    );
  }
  const purpose = ({ spki, names }: Certificate): string => `${hex.encode(spki)} ${names.toSorted()}`;
  const rival = leaves.find((other) => !dateFault(other, now) && purpose(other) !== purpose(leaf));
  if (rival) {
    throw new KeyFileError(
      "bad_certificate",
      `${filesOf([leaf, rival])}: two server certificates, for "${leaf.title}" and "${rival.title}"; give one at a time`,
    );
  }
  const path = pathFrom(leaf, all, now);
  const { spki, signature, notBefore, notAfter } = leaf;
  const damaged = new KeyFileError("bad_certificate", "the certificate is damaged");
  return {
    ...(await inFile(leaf.file, damaged, () => describePublicKey(spki))),
    pem: path.map(({ der }) => toPem("CERTIFICATE", der)).join(""),
    spki,
    hosts: hostsOf(leaf),
    issuer: leaf.issuerTitle,
    signature,
    notBefore,
    notAfter,
  };
}

export function filesOf(found: { file: string }[]): string {
  return [...new Set(found.map(({ file }) => file))].join(", ");
}

function pathFrom(leaf: Certificate, all: Certificate[], now: Date): Certificate[] {
  const intermediates = withoutRoots(all);
  const path: Certificate[] = [];
  for (let next: Certificate | undefined = leaf; next; ) {
    const last: Certificate = next;
    const fault = dateFault(last, now);
    // An expired cross-signature above the leaf's own issuer only harms clients, which have the newer root.
    if (fault && path.length >= 2) break;
    if (fault) {
      const which = last === leaf ? "certificate" : "intermediate certificate";
      throw new KeyFileError("bad_certificate", `${last.file}: the ${which} for "${last.title}" ${fault}`);
    }
    if (path.push(last) > KEY_FILE_LIMITS.chainLength) {
      const limit = KEY_FILE_LIMITS.chainLength;
      throw new KeyFileError("bad_certificate", `${last.file}: the chain has more than ${limit} certificates`);
    }
    next = intermediates.find((parent) => issued(parent, last) && !path.includes(parent));
  }
  return path;
}

function withoutRoots(certificates: Certificate[]): Certificate[] {
  return certificates.filter((certificate) => !issued(certificate, certificate));
}

function dateFault({ notBefore, notAfter }: Certificate, now: Date): string | undefined {
  if (Number.isNaN(+notBefore + +notAfter)) return "has damaged dates";
  if (notAfter < now) return `expired on ${notAfter.toISOString()}`;
  if (+notBefore > +now + CLOCK_SKEW_MS) return `is not valid until ${notBefore.toISOString()}`;
  return undefined;
}
