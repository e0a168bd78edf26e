/** The command was used wrongly, or its input cannot be read: exit status 2. Any other error is a refusal: 1. */
export class UsageError extends Error {
  override name = "UsageError";
}

/** Node's `code`, such as `ENOENT`, or the API's, such as `not_found`. */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}
