import { hex } from "@scure/base";
import type { AsnType, OctetString } from "asn1js";
import {
  type AltName,
  type AuthorityKeyIdentifier,
  id_AuthorityKeyIdentifier,
  id_SubjectAltName,
  id_SubjectKeyIdentifier,
  type RelativeDistinguishedNames,
  Certificate as X509,
} from "pkijs";
import { childrenOf, shapeOf } from "./asn1.ts";
import { KeyFileError } from "./error.ts";
import { dnsName, ipBytes, ipText } from "./hosts.ts";

/** What ordering a chain and describing its leaf need from one certificate. */
export interface Certificate {
  file: string;
  der: Uint8Array;
  spki: Uint8Array;
  /** For messages. */
  title: string;
  subject: Identity;
  issuer: Identity;
  issuerTitle: string;
  /** As written; `hostsOf` checks them. */
  names: string[];
  signature: string;
  notBefore: Date;
  notAfter: Date;
}

interface Identity {
  name: string;
  keyIdentifier?: string;
}

export const COMMON_NAME = "2.5.4.3";
export const ORGANISATION = "2.5.4.10";
export const DNS_NAME = 2;
export const IP_ADDRESS = 7;

/** Signature algorithms under the names that Cloudflare's API reports. */
export const SIGNATURE_OIDS = {
  SHA1WithRSA: "1.2.840.113549.1.1.5",
  RSAPSS: "1.2.840.113549.1.1.10",
  SHA256WithRSA: "1.2.840.113549.1.1.11",
  SHA384WithRSA: "1.2.840.113549.1.1.12",
  SHA512WithRSA: "1.2.840.113549.1.1.13",
  ECDSAWithSHA1: "1.2.840.10045.4.1",
  ECDSAWithSHA256: "1.2.840.10045.4.3.2",
  ECDSAWithSHA384: "1.2.840.10045.4.3.3",
  ECDSAWithSHA512: "1.2.840.10045.4.3.4",
  Ed25519: "1.3.101.112",
} as const;

export function isCertificate(node: AsnType): boolean {
  return shapeOf(node) === "seq seq bits" && /^(\[0\] )?int seq seq seq seq seq/.test(shapeOf(childrenOf(node)[0]));
}

export function readCertificate(file: string, node: AsnType): Certificate {
  const der = node.valueBeforeDecodeView;
  const fields = childrenOf(childrenOf(node)[0]).filter((field) => field.idBlock.tagClass === 1);
  const x509 = new X509({ schema: node });
  const extension = <T>(id: string): T | undefined =>
    x509.extensions?.find(({ extnID }) => extnID === id)?.parsedValue as T | undefined;
  const identity = (name: RelativeDistinguishedNames, key?: OctetString): Identity => ({
    name: comparableName(name),
    keyIdentifier: key && hex.encode(key.valueBlock.valueHexView),
  });
  const commonName = attribute(x509.subject, COMMON_NAME);
  const signatureOid = x509.signatureAlgorithm.algorithmId;
  return {
    file,
    der,
    spki: new Uint8Array(fields[5]?.valueBeforeDecodeView ?? []),
    title: commonName ?? attribute(x509.subject, ORGANISATION) ?? "unnamed",
    subject: identity(x509.subject, extension<OctetString>(id_SubjectKeyIdentifier)),
    issuer: identity(x509.issuer, extension<AuthorityKeyIdentifier>(id_AuthorityKeyIdentifier)?.keyIdentifier),
    issuerTitle: attribute(x509.issuer, ORGANISATION) ?? attribute(x509.issuer, COMMON_NAME) ?? "unnamed",
    names: serverNames(extension<AltName>(id_SubjectAltName), commonName),
    signature: Object.entries(SIGNATURE_OIDS).find(([, oid]) => oid === signatureOid)?.[0] ?? signatureOid,
    notBefore: x509.notBefore.value,
    notAfter: x509.notAfter.value,
  };
}

/** Whether `child` names `parent` as its issuer. Signatures and trust are for the TLS client to check. */
export function issued(parent: Certificate, child: Certificate): boolean {
  const [has, wanted] = [parent.subject.keyIdentifier, child.issuer.keyIdentifier];
  return parent.subject.name === child.issuer.name && (!has || !wanted || has === wanted);
}

export function hostsOf({ file, names }: Certificate): string[] {
  const hosts = names.map((name) => {
    const host = ipBytes(name) ? name : dnsName(name);
    if (host) return host;
    throw new KeyFileError(
      "bad_certificate",
      `${file}: the certificate names "${printable(name)}", which is not a DNS name or an IP address`,
    );
  });
  return [...new Set(hosts)];
}

/** The alternative names or, in a certificate too old to have any, a common name that looks like a host. */
function serverNames(alternatives: AltName | undefined, commonName = ""): string[] {
  if (!alternatives) return dnsName(commonName) && /\.|^localhost$/.test(commonName) ? [commonName] : [];
  return alternatives.altNames.flatMap(({ type, value }) => {
    if (type === IP_ADDRESS) return [ipText((value as OctetString).valueBlock.valueHexView) ?? "a damaged address"];
    return type === DNS_NAME ? [value as string] : [];
  });
}

/** Names match whatever their string type, letter case and spacing (RFC 5280, section 7.1). */
function comparableName({ typesAndValues }: RelativeDistinguishedNames): string {
  return JSON.stringify(
    typesAndValues.map(({ type, value }) => [
      type,
      String(value.valueBlock.value).trim().replace(/\s+/g, " ").toLowerCase(),
    ]),
  );
}

function attribute({ typesAndValues }: RelativeDistinguishedNames, oid: string): string | undefined {
  const value: unknown = typesAndValues.findLast(({ type }) => type === oid)?.value.valueBlock.value;
  return typeof value === "string" ? printable(value) : undefined;
}

/** A certificate's text reaches terminals and logs, so it loses control characters and excess length. */
function printable(text: string): string {
  return text.slice(0, 256).replace(/\p{C}/gu, "?");
}
