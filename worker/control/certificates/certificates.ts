// The stored certificates. Colos get a chain only once its key is proved, so a bad renewal leaves the old one serving.
import { sha256Hex } from "../../../core/encoding.ts";
import type { CloudflareCertificate, GeoLabel } from "../../../schemas/certificates.ts";
import { recordName } from "../../../schemas/records.ts";
import type { Chain } from "../../../sdk/keyfiles/index.ts";
import { type ControlPlane, isoTime } from "../control.ts";
import { dropKey, isInUse, requireKey, setGrace, THE_KEY } from "../keys/keys.ts";
import { notFound, Refusal } from "../refusal.ts";
import { readSettings } from "../settings.ts";
import type { Change } from "../store/change.ts";

export interface CertificateRow {
  /** Orders a zone's list. Null until stored. */
  serial: number | null;
  id: string;
  zone: string;
  key_id: string;
  /** The key of the chain that colos have, which during a renewal is the one before. */
  served_key_id: string | null;
  fingerprint: string;
  chain: string;
  hosts: string;
  issuer: string;
  signature: string;
  priority: number;
  bundle_method: CloudflareCertificate["bundle_method"];
  /** The policy as a Cloudflare client spelt it. Terraform would see the canonical text as drift. */
  policy_text: string | null;
  geo_label: GeoLabel | null;
  expires_on: number;
  uploaded_on: number;
  modified_on: number;
}

export type ChainFacts = Pick<Chain, "pem" | "keyId" | "hosts" | "issuer" | "signature" | "notAfter">;

export function chainColumns(
  chain: ChainFacts,
): Pick<CertificateRow, "key_id" | "fingerprint" | "chain" | "hosts" | "issuer" | "signature" | "expires_on"> {
  const { pem, keyId, hosts, issuer, signature, notAfter } = chain;
  return {
    key_id: keyId,
    fingerprint: sha256Hex(pem),
    chain: pem,
    hosts: JSON.stringify(hosts),
    issuer,
    signature,
    expires_on: notAfter.getTime(),
  };
}

export function newCertificate(zone: string, id: string, chain: ChainFacts, time: number): CertificateRow {
  const defaults = { priority: 0, bundle_method: "ubiquitous", policy_text: null, geo_label: null } as const;
  return {
    ...chainColumns(chain),
    ...defaults,
    serial: null,
    id,
    zone,
    served_key_id: null,
    uploaded_on: time,
    modified_on: time,
  };
}

export function findCertificate(control: ControlPlane, zone: string, id: string): CertificateRow | undefined {
  return control.db.first("SELECT * FROM certificates WHERE id = ? AND zone = ?", id, zone);
}

export function requireCertificate(control: ControlPlane, zone: string, id: string): CertificateRow {
  return findCertificate(control, zone, id) ?? notFound(`certificate ${id} in this zone`);
}

export function checkHostsAreFree(control: ControlPlane, zone: string, hosts: string[]): void {
  // All of a host's rows have one zone, so the first speaks for them.
  const taken = hosts.find(
    (host) => (control.db.value("SELECT zone FROM hosts WHERE host = ? LIMIT 1", host) ?? zone) !== zone,
  );
  if (taken) throw new Refusal("conflict", `the hostname ${taken} belongs to another zone`);
}

/** Its key must be stored. */
export function saveCertificate(control: ControlPlane, change: Change, row: CertificateRow): void {
  const { db } = control;
  const { id, zone, key_id, fingerprint } = row;
  const stored = findCertificate(control, zone, id);
  db.put("certificates", { ...row, modified_on: change.time });
  if (!stored) db.run("UPDATE zones SET certificates = certificates + 1 WHERE id = ?", zone);
  claimHosts(control, row);
  setGrace(control, change, row, { retires_at: null, replaced_in: null });
  db.run(`UPDATE key_periods SET hosts = ? WHERE ${THE_KEY} AND until_entry IS NULL`, row.hosts, zone, key_id);
  if (requireKey(control, row).proved) serve(control, change, row);
  if (stored) startGrace(control, change, row, stored.key_id);
  change.note("certificates", { zone, id, key_id, fingerprint, hosts: JSON.parse(row.hosts), priority: row.priority });
}

export function serve(control: ControlPlane, change: Change, row: CertificateRow): void {
  const { zone, id, key_id, chain, issuer, signature, priority, served_key_id } = row;
  const facts = {
    hosts: JSON.parse(row.hosts),
    key_type: requireKey(control, row).key_type,
    expires_on: isoTime(row.expires_on),
  };
  change.publish<"certificate">(recordName.certificate(zone, id), {
    zone,
    id,
    key_id,
    chain,
    issuer,
    signature,
    priority,
    ...facts,
  });
  control.db.run("UPDATE certificates SET served_key_id = key_id WHERE id = ?", id);
  control.db.run("DELETE FROM hosts WHERE certificate = ?", id);
  claimHosts(control, row);
  if (served_key_id) startGrace(control, change, row, served_key_id);
}

function claimHosts(control: ControlPlane, { id, zone, hosts }: CertificateRow): void {
  control.db.run("INSERT OR IGNORE INTO hosts SELECT value, ?, ? FROM json_each(?)", id, zone, hosts);
}

/** A terminator may still be using the old chain, so a replaced key goes on signing for a while. */
function startGrace(control: ControlPlane, change: Change, { id, zone }: CertificateRow, key_id: string): void {
  if (isInUse(control, { zone, key_id })) return;
  const retiresAt = change.time + readSettings(control)["renewal-grace-minutes"] * 60_000;
  setGrace(control, change, { zone, key_id }, { retires_at: Math.round(retiresAt), replaced_in: id });
}

export function dropCertificate(
  control: ControlPlane,
  change: Change,
  { zone, id }: Pick<CertificateRow, "zone" | "id">,
): void {
  const row = findCertificate(control, zone, id);
  change.publish(recordName.certificate(zone, id), null);
  if (!row) return;
  control.db.run("DELETE FROM certificates WHERE id = ?", id);
  control.db.run("DELETE FROM hosts WHERE certificate = ?", id);
  control.db.run("UPDATE zones SET certificates = certificates - 1 WHERE id = ?", zone);
  const replaced = control.db.column<string>("SELECT key_id FROM keys WHERE replaced_in = ?", id);
  for (const key_id of new Set([row.key_id, row.served_key_id ?? row.key_id, ...replaced])) {
    if (!isInUse(control, { zone, key_id })) dropKey(control, change, { zone, key_id });
  }
  change.note("certificates_deleted", { zone, id });
}
