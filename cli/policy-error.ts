const CONTEXT = 60;

/** Adds the policy's line, and marks under the fault, to an error that has a place in `text`. */
export function pointAt<Failure>(text: string, error: Failure): Failure {
  if (!(error instanceof Error)) return error;
  const { start = 0, end = 0 } = ("detail" in error ? error.detail : error) as { start?: number; end?: number };
  if (end === 0) return error;
  const from = Math.max(0, start - CONTEXT);
  const width = Math.min(CONTEXT, Math.max(1, end - start));
  const excerpt = text.slice(from, start + width + CONTEXT).replace(/\s/g, " ");
  error.message += `\n  ${excerpt}\n  ${" ".repeat(start - from)}${"^".repeat(width)}`;
  return error;
}
