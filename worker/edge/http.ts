import { Buffer } from "node:buffer";
import { EDGE_ERROR_STATUS, type SignFailure } from "../../schemas/edge.ts";
import { EdgeError } from "./errors.ts";

export function readBytes(source: Request | Response, limit: number): Promise<Uint8Array> {
  return (isDeclaredWithin(source, limit) ? source.bytes() : readUpTo(source.body, limit)).catch(explainReadError);
}

export function readText(source: Request, limit: number): Promise<string> {
  const text = isDeclaredWithin(source, limit) ? source.text() : readUpTo(source.body, limit).then(decode);
  return text.catch(explainReadError);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text.
    throw new EdgeError("bad_request", "the body is not valid JSON");
  }
}

export function failureResponse(body: SignFailure, headers: Record<string, string> = {}): Response {
  const { code } = body.error;
  if (code === "overloaded") headers["retry-after"] = "1";
  if (code === "unauthenticated") headers["www-authenticate"] = "Bearer";
  return Response.json(body, { status: EDGE_ERROR_STATUS[code], headers });
}

export function urlOf(base: string, path: string): string {
  return base.replace(/\/+$/, "") + path;
}

/** False if no length is declared. */
function isDeclaredWithin({ headers }: Request | Response, limit: number): boolean {
  const declared = headers.get("content-length");
  if (Number(declared) > limit) throw tooLarge(limit);
  return declared !== null;
}

async function readUpTo(stream: ReadableStream<Uint8Array> | null, limit: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of stream ?? []) {
    length += chunk.length;
    if (length > limit) throw tooLarge(limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

function explainReadError(error: unknown): never {
  throw error instanceof EdgeError ? error : new EdgeError("bad_request", "the connection ended before the body did");
}

function tooLarge(limit: number): EdgeError {
  return new EdgeError("too_large", `the body is larger than ${limit} bytes`);
}
