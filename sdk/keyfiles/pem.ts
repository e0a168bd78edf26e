import { base64, base64nopad } from "@scure/base";
import { KeyFileError, type KeyFileErrorCode } from "./error.ts";

export interface PemBlock {
  label: string;
  bytes: Uint8Array;
  /** The `DEK-Info` header of a key in OpenSSL's traditional encryption. */
  encryption?: { cipher: string; iv: string };
}

// Word processors and blogs turn runs of hyphens into dashes.
const BOUNDARY = /[-–—] ?(BEGIN|END)\s{1,4}([A-Z0-9#][A-Z0-9#.\s]{0,40})[-–—]/g;
// The length of the IV follows from the cipher, which matters once the newline after it is lost.
const DEK_INFO = /DEK-Info:\s*(?:((?:AES|ARIA|CAMELLIA|SM4)[\w-]*),\s*([\dA-F]{32})|([\w-]+),\s*([\dA-F]{16}))/i;

export function toPem(label: string, der: Uint8Array): string {
  return `-----BEGIN ${label}-----\n${base64.encode(der).replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;
}

/** Every block in `text`. Base64 with no boundaries, as some key stores hand out, counts as one block. */
export function* pemBlocks(raw: string): Generator<PemBlock> {
  const text = undoEscapes(raw);
  let open: { label: string; from: number } | undefined;
  let found = false;
  for (const boundary of text.matchAll(BOUNDARY)) {
    const label = (boundary[2] ?? "").trim().replace(/\s+/g, " ");
    if (boundary[1] === "BEGIN") {
      if (open) break;
      open = { label, from: boundary.index + boundary[0].length };
    } else if (open) {
      yield readBlock(open.label, text.slice(open.from, boundary.index));
      open = undefined;
      found = true;
    } else {
      throw damagedBlock(label, "has no BEGIN line");
    }
  }
  if (open) throw damagedBlock(open.label, "has no END line; it was cut short");
  const bare = found ? undefined : decodeBase64(text);
  if (bare) yield { label: "", bytes: bare };
}

export function damagedBlock(label: string, fault: string): KeyFileError {
  const isKey = label.includes("KEY");
  const code: KeyFileErrorCode = isKey ? "bad_private_key" : "bad_certificate";
  return new KeyFileError(code, `a ${isKey ? "key" : "certificate"} block ${fault}`);
}

/** PEM has no backslash or NUL, so any that are here came from JSON, a shell or UTF-16. */
function undoEscapes(text: string): string {
  return text
    .replaceAll("\0", "")
    .replace(/\\{1,8}(?:u00([\da-fA-F]{2})|(\/)|[nrt\r\n])/g, (_, code?: string, slash?: string) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (slash ?? "\n"),
    );
}

function readBlock(label: string, body: string): PemBlock {
  const header = DEK_INFO.exec(body);
  const bytes = decodeBase64(header ? body.slice(header.index + header[0].length) : body);
  if (bytes && header) {
    const [, cipher = "", iv = ""] = header.filter(Boolean);
    return { label, bytes, encryption: { cipher: cipher.toUpperCase(), iv } };
  }
  if (bytes) return { label, bytes };
  // SSH's own armour has headers; the caller names the format.
  if (label.includes("SSH")) return { label, bytes: new Uint8Array() };
  throw damagedBlock(label, "is not valid base64; it was changed on the way");
}

function decodeBase64(body: string): Uint8Array | undefined {
  try {
    return base64nopad.decode(body.replace(/[\s=>\u200b–—-]/g, ""));
  } catch {
    return undefined;
  }
}
