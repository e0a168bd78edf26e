import { Buffer } from "node:buffer";
import { EDGE_ERROR_STATUS, type SignFailure } from "../../schemas/edge.ts";
import { EdgeError } from "./errors.ts";

export async function readBody(source: Request | Response, limit: number): Promise<Uint8Array> {
  const declared = source.headers.get("content-length");
  try {
    const body = Number(declared) > limit ? null : await (declared ? source.bytes() : readUpTo(source.body, limit));
    if (body) return body;
  } catch {
    throw new EdgeError("bad_request", "the connection ended before the body did");
  }
  throw new EdgeError("too_large", `the body is larger than ${limit} bytes`);
}

async function readUpTo(stream: ReadableStream<Uint8Array> | null, limit: number): Promise<Uint8Array | null> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of stream ?? []) {
    length += chunk.length;
    if (length > limit) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const decoder = new TextDecoder();

export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(decoder.decode(bytes));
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
