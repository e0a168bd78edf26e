import type * as z from "zod";
import type { EdgeErrorCode, SignFailure } from "../../schemas/edge.ts";

/** An error whose message is meant for the caller. */
export class EdgeError extends Error {
  override name = "EdgeError";
  readonly code: EdgeErrorCode;

  constructor(code: EdgeErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function failure(code: EdgeErrorCode, message: string): SignFailure {
  return { error: { code, message } };
}

export function describeIssue({ issues: [issue] }: z.ZodError): string {
  return [issue?.path.join("."), issue?.message.slice(0, 400)].filter(Boolean).join(": ");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
