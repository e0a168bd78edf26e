import type { ParsedInput } from "../../../schemas/api.ts";
import type { Certificate, CertificateDetail } from "../../../schemas/certificates.ts";
import { type ControlPlane, isoTime } from "../control.ts";
import { describeKey, requireKey } from "../keys/keys.ts";
import { type Page, pageOf } from "../store/database.ts";
import { type CertificateRow, requireCertificate } from "./certificates.ts";

export function describeCertificate(control: ControlPlane, row: CertificateRow): Certificate {
  const { id, issuer, signature, priority, bundle_method } = row;
  const { key_id, key_type, arrived_sealed, exposed_to, ...key } = describeKey(control, requireKey(control, row));
  const policy = row.policy_text ?? key.policy ?? undefined;
  return {
    id,
    zone_id: row.zone,
    hosts: JSON.parse(row.hosts),
    issuer,
    signature,
    status: row.expires_on <= control.now() ? "expired" : key.status,
    priority,
    bundle_method,
    expires_on: isoTime(row.expires_on),
    uploaded_on: isoTime(row.uploaded_on),
    modified_on: isoTime(row.modified_on),
    policy,
    policy_restrictions: policy,
    geo_restrictions: row.geo_label ? { label: row.geo_label } : undefined,
    key_id,
    key_type,
    arrived_sealed,
    exposed_to,
  };
}

export function getCertificate(control: ControlPlane, zone: string, id: string): CertificateDetail {
  const row = requireCertificate(control, zone, id);
  return { ...describeCertificate(control, row), chain: row.chain, public_key: requireKey(control, row).public_key };
}

export function listCertificates(control: ControlPlane, input: ParsedInput<"listCertificates">): Page<Certificate> {
  const { zone, search = "", host, cursor, limit } = input;
  // CROSS JOIN makes SQLite start from the host's few rows, not from the zone's many.
  const from =
    host === undefined
      ? "certificates"
      : "(SELECT certificate FROM hosts WHERE host = ?) CROSS JOIN certificates ON id = certificate";
  const rows = control.db.all<CertificateRow>(
    `SELECT certificates.* FROM ${from} WHERE zone = ? AND serial < ? AND instr(hosts, ?) ORDER BY serial DESC LIMIT ?`,
    ...(host === undefined ? [] : [host.trim().toLowerCase()]),
    zone,
    Number(cursor) || Number.MAX_SAFE_INTEGER,
    search.trim().toLowerCase(),
    limit + 1,
  );
  return pageOf(
    rows,
    limit,
    (row) => String(row.serial),
    (row) => describeCertificate(control, row),
  );
}
