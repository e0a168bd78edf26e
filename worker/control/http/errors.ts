import { PolicyError } from "../../../core/policy.ts";
import { RecordError } from "../../../core/records.ts";
import type { ErrorBody } from "../../../schemas/errors.ts";
import { TrafficError } from "../../../sdk/estimate/index.ts";
import { KeyFileError } from "../../../sdk/keyfiles/index.ts";
import { Refusal } from "../refusal.ts";

/** Anything that is not the caller's fault is logged, and reaches the caller without its text. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof PolicyError) {
    const { message, start, end, suggestion } = error;
    return new Refusal("bad_policy", message, { start, end, suggestion });
  }
  if (error instanceof KeyFileError) {
    const { code, message } = error;
    return new Refusal(code === "bad_certificate" || code === "no_leaf" ? code : "bad_private_key", message);
  }
  if (error instanceof TrafficError || error instanceof RecordError) return new Refusal("bad_request", error.message);
  logFailure("request_failed", error);
  return new Refusal("internal", "control failed; its log has the cause");
}

export function errorResponse(error: unknown): Response {
  const { code, message, location, status } = asRefusal(error);
  const headers: HeadersInit = status === 401 ? { "www-authenticate": "Bearer" } : {};
  return Response.json({ error: { code, message, ...location } } satisfies ErrorBody, { status, headers });
}

export function logFailure(event: string, error: unknown): void {
  console.error(JSON.stringify({ level: "error", event, cause: error instanceof Error ? error.stack : String(error) }));
}
