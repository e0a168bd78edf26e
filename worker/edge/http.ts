import { Buffer } from "node:buffer";
import { EDGE_ERROR_STATUS, type SignFailure } from "../../schemas/edge.ts";
import { EdgeError } from "./errors.ts";

export async function readBody(source: Request | Response, limit: number): Promise<Uint8Array> {
  const declared = source.headers.get("content-length");
  if (declared !== null) {
    if (Number(declared) > limit) throw tooLarge(limit);
    return source.bytes();
  }
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of source.body ?? []) {
    length += chunk.length;
    if (length > limit) throw tooLarge(limit);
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

function tooLarge(limit: number): EdgeError {
  return new EdgeError("too_large", `the body is larger than ${limit} bytes`);
}
