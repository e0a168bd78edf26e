import * as z from "zod";

export const ERROR_STATUS = {
  bad_request: 400,
  bad_policy: 400,
  bad_certificate: 400,
  no_leaf: 400,
  bad_private_key: 400,
  too_few_holders: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  wrong_method: 405,
  conflict: 409,
  /** The client asks for the policy's key again and reseals. */
  policy_key_closed: 409,
  too_large: 413,
  internal: 500,
  colo_failed: 502,
  restoring: 503,
} as const;
export type ErrorCode = keyof typeof ERROR_STATUS;

export const ErrorBody = z.object({
  error: z.object({
    code: z.string(),
    message: z.string(),
    /** For `bad_policy`: where in the text, in UTF-16 units. */
    start: z.int().optional(),
    end: z.int().optional(),
    suggestion: z.string().optional(),
  }),
});
export type ErrorBody = z.infer<typeof ErrorBody>;
