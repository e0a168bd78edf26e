import { type AsnType, BitString, Constructed, fromBER, Integer, ObjectIdentifier, OctetString } from "asn1js";

export type Bytes = Uint8Array<ArrayBuffer>;

/** The first element in `bytes`. What follows it, such as OpenSSL's trust settings or a newline, is ignored. */
export function tryDecode(bytes: Uint8Array | ArrayBuffer): AsnType | undefined {
  try {
    const { offset, result } = fromBER(bytes as Bytes, { maxDepth: 32, maxNodes: 50_000, parseEmbedded: false });
    return offset === -1 ? undefined : result;
  } catch {
    return undefined;
  }
}

export function decode(bytes: Uint8Array | ArrayBuffer): AsnType {
  const node = tryDecode(bytes);
  if (!node) throw new TypeError("not ASN.1");
  return node;
}

export function encode(node: { toBER(): ArrayBuffer }): Bytes {
  return new Uint8Array(node.toBER());
}

export function childrenOf(node: AsnType | undefined): AsnType[] {
  return expectType(node, Constructed).valueBlock.value as AsnType[];
}

export function oidOf(node: AsnType | undefined): string {
  return expectType(node, ObjectIdentifier).getValue();
}

export function octetsOf(node: AsnType | undefined): Bytes {
  return new Uint8Array(expectType(node, OctetString).getValue());
}

export function bitsOf(node: AsnType | undefined): Uint8Array {
  return expectType(node, BitString).valueBlock.valueHexView;
}

export function integerOf(node: AsnType | undefined): bigint {
  return expectType(node, Integer).toBigInt();
}

const TAG_NAMES: Record<number, string> = { 2: "int", 3: "bits", 4: "octets", 6: "oid", 16: "seq", 17: "set" };

/** The tags of a sequence's members, such as `int seq octets [0]`: enough to tell every format here from the others. */
export function shapeOf(node: AsnType | undefined): string {
  if (!(node instanceof Constructed)) return "";
  return childrenOf(node)
    .map(({ idBlock }) => (idBlock.tagClass === 1 ? (TAG_NAMES[idBlock.tagNumber] ?? "?") : `[${idBlock.tagNumber}]`))
    .join(" ");
}

function expectType<T>(node: unknown, type: new () => T): T {
  if (!(node instanceof type)) throw new TypeError("unexpected ASN.1 type");
  return node;
}
