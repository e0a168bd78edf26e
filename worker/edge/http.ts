import { readBodyUpTo } from "../../core/body.ts";
import { EDGE_ERROR_STATUS, type SignFailure } from "../../schemas/edge.ts";
import { EdgeError } from "./errors.ts";

export function readBytes(source: Request | Response, limit: number): Promise<Uint8Array> {
  return (isDeclaredWithin(source, limit) ? source.bytes() : readUpTo(source, limit)).catch(explainReadError);
}

export function readText(source: Request, limit: number): Promise<string> {
  const text = isDeclaredWithin(source, limit) ? source.text() : readUpTo(source, limit).then(decode);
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

export function failureResponse(body: SignFailure): Response {
  const { code } = body.error;
  const headers: Record<string, string> = {};
  if (code === "overloaded") headers["retry-after"] = "1";
  if (code === "unauthenticated") headers["www-authenticate"] = "Bearer";
  return Response.json(body, { status: EDGE_ERROR_STATUS[code], headers });
}

export function urlOf(base: string, path: string): string {
  return base.replace(/\/+$/, "") + path;
}

function isDeclaredWithin({ headers }: Request | Response, limit: number): boolean {
  return Number(headers.get("content-length") ?? Number.POSITIVE_INFINITY) <= limit;
}

async function readUpTo(source: Request | Response, limit: number): Promise<Uint8Array> {
  const body = await readBodyUpTo(source, limit);
  if (!body) throw new EdgeError("too_large", `the body is larger than ${limit} bytes`);
  return body;
}

function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

function explainReadError(error: unknown): never {
  throw error instanceof EdgeError ? error : new EdgeError("bad_request", "the connection ended before the body did");
}
