import type * as z from "zod";
import { readBodyUpTo } from "../../../core/body.ts";
import { Refusal } from "../refusal.ts";

export const MAX_BODY_BYTES = 1024 * 1024;

export function bearerOf(request: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
}

/** An empty body counts as an empty object. */
export async function readJson(request: Request, maxBytes = MAX_BODY_BYTES): Promise<Record<string, unknown>> {
  const bytes = await readBodyUpTo(request, maxBytes);
  if (!bytes) throw new Refusal("too_large", `the body is larger than ${maxBytes} bytes`);
  const text = new TextDecoder().decode(bytes);
  let body: unknown;
  try {
    body = JSON.parse(text || "{}");
  } catch {
    // The parser's own message quotes the text, which may hold a private key.
    throw new Refusal("bad_request", "the body is not valid JSON");
  }
  if (typeof body !== "object" || body === null || Array.isArray(body))
    throw new Refusal("bad_request", "the body must be a JSON object");
  return body as Record<string, unknown>;
}

export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 3).map((issue) => {
    const cause =
      issue.code === "unrecognized_keys"
        ? `unknown field ${issue.keys.slice(0, 3).map(quoteField).join(", ")}`
        : issue.message;
    return issue.path.length > 0 ? `${issue.path.map((part) => String(part).slice(0, 64)).join(".")}: ${cause}` : cause;
  });
  throw new Refusal("bad_request", faults.join("; "));
}

/** A badly quoted script can turn a private key into a field's name. */
function quoteField(name: string): string {
  return /^[\w .-]{1,40}$/.test(name) ? `"${name}"` : "(name not shown)";
}
