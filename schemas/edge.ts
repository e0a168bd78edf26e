// A colo's API. Every call takes a sign token as its bearer, and errors have the shape of `ErrorBody`.
import * as z from "zod";
import { Base64, ColoId, Id, KeyId, Position } from "./names.ts";
import { recordBodies } from "./records.ts";

export const MAX_BATCH = 256;
export const MAX_SIGN_BODY_BYTES = 1024 * 1024;

/** How long a colo works on a signing request. A caller may ask for less in `DEADLINE_HEADER`. */
export const DEADLINE_MS = 5000;
export const DEADLINE_HEADER = "geokey-deadline-ms";

export const EDGE_ERROR_STATUS = {
  bad_request: 400,
  unauthenticated: 401,
  /** The token is for another zone, colo or scope. */
  forbidden: 403,
  unknown_key: 404,
  not_found: 404,
  too_large: 413,
  /** Comes with `Retry-After`. */
  overloaded: 429,
  internal: 500,
  no_holder_reachable: 503,
  not_ready: 503,
  enrolment_refused: 503,
  revoked: 503,
} as const;
export type EdgeErrorCode = keyof typeof EDGE_ERROR_STATUS;

export const SchemeName = z.enum([
  "ecdsa_secp256r1_sha256",
  "ecdsa_secp384r1_sha384",
  "ecdsa_secp521r1_sha512",
  "ecdsa_sha256",
  "ecdsa_sha384",
  "ecdsa_sha512",
  "ed25519",
  "rsa_pss_rsae_sha256",
  "rsa_pss_rsae_sha384",
  "rsa_pss_rsae_sha512",
  "rsa_pkcs1_sha256",
  "rsa_pkcs1_sha384",
  "rsa_pkcs1_sha512",
]);
export type SchemeName = z.infer<typeof SchemeName>;

/** `POST /v1/zones/{zone}/sign`, with either `message` or `digest`, in base64. */
export const SignRequest = z.strictObject({
  key_id: KeyId,
  scheme: SchemeName,
  message: z.string().optional(),
  digest: z.string().optional(),
});
export type SignRequest = z.infer<typeof SignRequest>;

/** Each item is a `SignRequest`. One that is not gets its own error, and the others are still signed. */
export const BatchRequest = z.strictObject({ batch: z.array(z.unknown()).min(1) });

export const SignResult = z.object({ signature: Base64, signed_by: ColoId });
export type SignResult = z.infer<typeof SignResult>;

export const SignFailure = z.object({
  error: z.object({ code: z.enum(Object.keys(EDGE_ERROR_STATUS) as EdgeErrorCode[]), message: z.string() }),
});
export type SignFailure = z.infer<typeof SignFailure>;

export const BatchResult = z.object({ batch: z.array(z.union([SignResult, SignFailure])) });
export type BatchResult = z.infer<typeof BatchResult>;

export const MAX_CERTIFICATES_WAIT_MS = 20_000;

/** The query of `GET /v1/zones/{zone}/certificates`. With `wait_ms`, an empty answer is held back for that long. */
export const CertificatesQuery = z.strictObject({
  cursor: z.string().max(100).optional(),
  wait_ms: z.coerce.number().int().min(0).max(MAX_CERTIFICATES_WAIT_MS).default(0),
});
export type CertificatesQuery = z.infer<typeof CertificatesQuery>;

/** What changed in a zone's certificates since the cursor. */
export const CertificateChanges = z.object({
  /** The cursor was absent or another colo's: this page and those that follow replace all that the caller has. */
  reset: z.boolean(),
  certificates: z.array(recordBodies.certificate),
  deleted: z.array(Id),
  cursor: z.string(),
  /** Another page is ready. */
  more: z.boolean(),
  /** How far this colo has read the feed, by which a caller can tell that one colo lags another. */
  position: Position,
});
export type CertificateChanges = z.infer<typeof CertificateChanges>;
