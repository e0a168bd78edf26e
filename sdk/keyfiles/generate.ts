import { type AsnType, BitString, Integer, Null, OctetString, Utf8String } from "asn1js";
import * as pkijs from "pkijs";
import type { KeyType } from "../../schemas/names.ts";
import { type Bytes, childrenOf, decode, encode } from "./asn1.ts";
import { COMMON_NAME, DNS_NAME, IP_ADDRESS, ORGANISATION, SIGNATURE_OIDS } from "./certificate.ts";
import { KeyFileError } from "./error.ts";
import { ipBytes, typedDnsName } from "./hosts.ts";
import { toPem } from "./pem.ts";
import { ALGORITHMS, type PrivateKey, sign } from "./private-key.ts";
import { CURVES, describePublicKey } from "./public-key.ts";

const SIGNED_WITH = {
  rsa: SIGNATURE_OIDS.SHA256WithRSA,
  p256: SIGNATURE_OIDS.ECDSAWithSHA256,
  p384: SIGNATURE_OIDS.ECDSAWithSHA384,
  p521: SIGNATURE_OIDS.ECDSAWithSHA512,
  ed25519: SIGNATURE_OIDS.Ed25519,
};
const RSA_PARAMETERS = { modulusLength: 2048, publicExponent: Uint8Array.of(1, 0, 1) };
const EXTENSION_REQUEST = "1.2.840.113549.1.9.14";
const SERVER_AUTHENTICATION = "1.3.6.1.5.5.7.3.1";
const MAX_COMMON_NAME = 64;
const HOUR_MS = 3_600_000;
const SELF_SIGNED_DAYS = 90;

export async function generateKey(keyType: KeyType): Promise<PrivateKey> {
  const algorithm = { ...ALGORITHMS[keyType], ...(keyType === "rsa" && RSA_PARAMETERS) };
  const keys = (await crypto.subtle.generateKey(algorithm, true, ["sign", "verify"])) as CryptoKeyPair;
  const pkcs8 = new Uint8Array((await crypto.subtle.exportKey("pkcs8", keys.privateKey)) as ArrayBuffer);
  const spki = new Uint8Array((await crypto.subtle.exportKey("spki", keys.publicKey)) as ArrayBuffer);
  return { ...describePublicKey(spki), pkcs8, spki };
}

/** A PKCS#10 request, in PEM. */
export async function certificateRequest(key: PrivateKey, hosts: string[]): Promise<string> {
  const { subject, alternativeNames } = naming(hosts);
  const wanted = new pkijs.Extensions({ extensions: [alternativeNames] });
  const request = new pkijs.CertificationRequest({
    subject,
    subjectPublicKeyInfo: new pkijs.PublicKeyInfo({ schema: decode(key.spki) }),
    attributes: [new pkijs.Attribute({ type: EXTENSION_REQUEST, values: [wanted.toSchema()] })],
  });
  return toPem("CERTIFICATE REQUEST", await signed(request, key));
}

/** A certificate for trials, in PEM, that lasts 90 days. */
export async function selfSignedCertificate(key: PrivateKey, hosts: string[]): Promise<string> {
  const { subject, alternativeNames } = naming(hosts);
  const hoursFromNow = (hours: number): pkijs.Time =>
    new pkijs.Time({ value: new Date(Math.floor(Date.now() / 1000) * 1000 + hours * HOUR_MS) });
  const certificate = new pkijs.Certificate({
    version: 2,
    // The leading 1 keeps the number positive and its encoding minimal.
    serialNumber: new Integer({ valueHex: Uint8Array.of(1, ...crypto.getRandomValues(new Uint8Array(15))) }),
    signature: signatureAlgorithm(key),
    issuer: subject,
    subject,
    notBefore: hoursFromNow(-1),
    notAfter: hoursFromNow(24 * SELF_SIGNED_DAYS),
    subjectPublicKeyInfo: new pkijs.PublicKeyInfo({ schema: decode(key.spki) }),
    extensions: [
      alternativeNames,
      extension(pkijs.id_BasicConstraints, new pkijs.BasicConstraints({ cA: false })),
      extension(pkijs.id_ExtKeyUsage, new pkijs.ExtKeyUsage({ keyPurposes: [SERVER_AUTHENTICATION] })),
    ],
  });
  return toPem("CERTIFICATE", await signed(certificate, key));
}

function naming(hosts: string[]): { subject: pkijs.RelativeDistinguishedNames; alternativeNames: pkijs.Extension } {
  if (hosts.length === 0) throw new KeyFileError("bad_certificate", "name at least one host");
  const altNames = hosts.map(generalName);
  // CAs want the common name to repeat one of the hosts. Where none fits, an organisation keeps the subject from being empty.
  const host = altNames.find(({ type, value }) => type === DNS_NAME && value.length <= MAX_COMMON_NAME)?.value;
  const attribute = new pkijs.AttributeTypeAndValue({
    type: host ? COMMON_NAME : ORGANISATION,
    value: new Utf8String({ value: host ?? "geokey" }),
  });
  return {
    subject: new pkijs.RelativeDistinguishedNames({ typesAndValues: [attribute] }),
    alternativeNames: extension(pkijs.id_SubjectAltName, new pkijs.GeneralNames({ names: altNames })),
  };
}

function generalName(host: string): pkijs.GeneralName {
  const address = ipBytes(host);
  if (address)
    return new pkijs.GeneralName({ type: IP_ADDRESS, value: new OctetString({ valueHex: address as Bytes }) });
  const name = typedDnsName(host);
  if (name) return new pkijs.GeneralName({ type: DNS_NAME, value: name });
  throw new KeyFileError("bad_certificate", `${JSON.stringify(host)} is not a DNS name or an IP address`);
}

function extension(extnID: string, value: pkijs.PkiObject): pkijs.Extension {
  return new pkijs.Extension({ extnID, extnValue: value.toSchema().toBER() });
}

function signatureAlgorithm({ keyType }: PrivateKey): pkijs.AlgorithmIdentifier {
  const parameters = keyType === "rsa" && { algorithmParams: new Null() };
  return new pkijs.AlgorithmIdentifier({ algorithmId: SIGNED_WITH[keyType], ...parameters });
}

/** pkijs's own `sign` knows no Ed25519. */
async function signed(unsigned: pkijs.Certificate | pkijs.CertificationRequest, key: PrivateKey): Promise<Bytes> {
  unsigned.signatureAlgorithm = signatureAlgorithm(key);
  const [body] = childrenOf(unsigned.toSchema(true));
  unsigned.tbsView = encode(body as AsnType);
  const signature = await sign(key, unsigned.tbsView as Bytes);
  const valueHex = key.keyType in CURVES ? pkijs.createCMSECDSASignature(signature) : signature;
  unsigned.signatureValue = new BitString({ valueHex });
  return encode(unsigned.toSchema());
}
