// Looks for a private key in any of the forms in which it could leak.
import { createPrivateKey } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Short enough to fit within one line of PEM wherever it starts, and too long to occur by chance. */
const PIECE_BYTES = 15;

/** Every form of a key contains its secret numbers, so pieces of those are what is sought. */
export function tracesOf(pem: string): Buffer[] {
  const { d, p, q, dp, dq, qi } = createPrivateKey(pem).export({ format: "jwk" });
  return [d, p, q, dp, dq, qi].flatMap((number) => (number ? spellings(Buffer.from(number, "base64url")) : []));
}

function spellings(number: Buffer): Buffer[] {
  // Base64 spells bytes in three ways, by their offset; a line break spoils at most one of the two ends.
  const pieces = [1, 2, 3, 15, 16, 17].map((start) => number.subarray(start, start + PIECE_BYTES));
  const texts = pieces.flatMap((piece) => [
    piece.toString("hex"),
    piece.toString("hex").toUpperCase(),
    piece.toString("base64"),
    piece.toString("base64url"),
    piece.join(","),
  ]);
  const decimal = BigInt(`0x${number.toString("hex")}`).toString();
  const littleEndian = pieces.map((piece) => Buffer.from(piece).reverse());
  return [...pieces, ...littleEndian, ...[...texts, decimal].map((text) => Buffer.from(text))];
}

export function filesUnder(folder: string): Map<string, Buffer> {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return new Map(paths.map((path) => [path, readFileSync(path)]));
}

export function placesWith(traces: (Buffer | string)[], places: Map<string, Buffer>): string[] {
  return [...places].filter(([, content]) => traces.some((trace) => content.includes(trace))).map(([name]) => name);
}
