import * as z from "zod";
import { Base64, ColoId, Id, KeyId, KeyType, Time } from "./names.ts";

/** Null means everywhere. It is never a default: the field must be present. */
export const PolicyText = z.string().nullable();

const Pem = z.string().max(64 * 1024);

export const SealedKey = z.strictObject({
  policy_key: Id,
  wrapped_data_key: Base64.max(256),
  sealed_key: Base64.max(8192),
});
export type SealedKey = z.infer<typeof SealedKey>;

export const KeyStatus = z.enum(["pending", "active"]);

export const Key = z.object({
  zone: Id,
  key_id: KeyId,
  key_type: KeyType,
  public_key: Base64,
  policy: PolicyText,
  status: KeyStatus,
  arrived_sealed: z.boolean(),
  /** Revoked or removed colos that could have opened it. Only replacing the key clears this. */
  exposed_to: z.array(ColoId),
  created_at: Time,
  /** When a key that a renewal replaced stops signing. */
  retires_at: Time.nullable(),
});
export type Key = z.infer<typeof Key>;

const BundleMethod = z.enum(["ubiquitous", "optimal", "force"]);
const GeoLabel = z.enum(["us", "eu", "highest_security"]);
export type GeoLabel = z.infer<typeof GeoLabel>;

/** Cloudflare's result for a custom certificate. */
export const CloudflareCertificate = z.object({
  id: Id,
  zone_id: Id,
  hosts: z.array(z.string()),
  issuer: z.string(),
  signature: z.string(),
  status: z.enum(["pending", "active", "expired"]),
  priority: z.number(),
  bundle_method: BundleMethod,
  expires_on: Time,
  uploaded_on: Time,
  modified_on: Time,
  /** Absent for a key that every colo holds. */
  policy: z.string().optional(),
  policy_restrictions: z.string().optional(),
  geo_restrictions: z.object({ label: GeoLabel }).optional(),
});
export type CloudflareCertificate = z.infer<typeof CloudflareCertificate>;

export const Certificate = CloudflareCertificate.extend({
  key_id: KeyId,
  key_type: KeyType,
  arrived_sealed: z.boolean(),
  exposed_to: z.array(ColoId),
});
export type Certificate = z.infer<typeof Certificate>;

export const CertificateDetail = Certificate.extend({ chain: z.string(), public_key: Base64 });
export type CertificateDetail = z.infer<typeof CertificateDetail>;

/** `key` may be left out when the zone already has the certificate's key. */
export const CertificateUpload = z.strictObject({ certificate: Pem, key: SealedKey.optional() });

export const CloudflareUpload = z
  .strictObject({
    certificate: Pem,
    private_key: Pem,
    // Terraform sends null for an attribute that was removed. It counts as absent.
    policy: z.string().nullable(),
    policy_restrictions: z.string().nullable(),
    geo_restrictions: z.strictObject({ label: z.union([GeoLabel, z.literal("")]).nullish() }).nullable(),
    type: z.enum(["legacy_custom", "sni_custom"]),
    bundle_method: BundleMethod,
    deploy: z.enum(["production", "staging"]),
  })
  .partial();
export type CloudflareUpload = z.infer<typeof CloudflareUpload>;

export const Priorities = z.strictObject({
  certificates: z.array(z.strictObject({ id: Id, priority: z.int().min(0).max(1_000_000) })).max(1000),
});

/** What changing a key's policy does, or with `dry_run` would do. */
export const PolicyEffect = z.object({
  policy: PolicyText,
  gained: z.array(ColoId),
  /** Colos outside the new policy that could already have opened the key. */
  could_have_opened: z.array(ColoId),
  /** Every certificate that shares the key, and so the policy. */
  certificates: z.array(Id),
  unacknowledged: z.array(ColoId),
});
export type PolicyEffect = z.infer<typeof PolicyEffect>;
