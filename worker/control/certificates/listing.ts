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
  const source =
    host === undefined
      ? "certificates"
      : "(SELECT certificate FROM hosts WHERE host = ?) CROSS JOIN certificates ON id = certificate";
  const from = `${source} WHERE zone = ? AND serial < ? AND instr(hosts, ?) ORDER BY serial DESC`;
  const bindings = [
    ...(host === undefined ? [] : [host.trim().toLowerCase()]),
    zone,
    Number(cursor) || Number.MAX_SAFE_INTEGER,
    search.trim().toLowerCase(),
  ];
  // The serials first, because a search may read the whole zone and so must run only once.
  const serials = control.db.column(`SELECT serial FROM ${from} LIMIT ?`, ...bindings, limit + 1);
  const [found, list] = [
    "certificates WHERE serial IN (SELECT value FROM json_each(?)) ORDER BY serial DESC",
    JSON.stringify(serials),
  ];
  const size = control.db.rowsThatFit(limit, "chain", found, list);
  return pageOf(
    control.db.all<CertificateRow>(`SELECT * FROM ${found} LIMIT ?`, list, size + 1),
    size,
    (row) => String(row.serial),
    (row) => describeCertificate(control, row),
  );
}
