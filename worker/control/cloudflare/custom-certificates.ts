// Cloudflare's custom certificates API, in terms of geokey's certificates and keys.
import * as z from "zod";
import type { Certificate, CloudflareUpload, GeoLabel, Priorities } from "../../../schemas/certificates.ts";
import { type KeyFiles, readKeyFiles } from "../../../sdk/keyfiles/index.ts";
import { type CertificateRow, requireCertificate, saveCertificate } from "../certificates/certificates.ts";
import { describeCertificate } from "../certificates/listing.ts";
import { storeUpload } from "../certificates/upload.ts";
import type { ControlPlane } from "../control.ts";
import { admitPlainKey, type KeyWrite } from "../keys/intake.ts";
import { findKey, noteArrivalInClear } from "../keys/keys.ts";
import { canonicalOf, choosePolicy, policyText } from "../keys/policies.ts";
import { keysSigningFor, preparePolicyChange, withPredecessors } from "../keys/rewrap.ts";
import { Refusal } from "../refusal.ts";
import { readSettings } from "../settings.ts";
import type { Actor } from "../store/change.ts";

const GEO_POLICIES: Record<GeoLabel, string> = {
  us: "country: US",
  eu: "region: EU",
  highest_security: "security: high",
};

export const ListQuery = z.strictObject({
  page: z.coerce.number().int().min(1).max(1e9).default(1),
  per_page: z.coerce.number().int().min(1).max(1000).default(20),
  status: z.enum(["active", "expired", "deleted", "pending", "initializing"]).optional(),
  match: z.enum(["any", "all"]).optional(),
});

interface RequestedPolicy {
  text: string;
  spelling: Pick<CertificateRow, "policy_text" | "geo_label">;
}

function requestedPolicy({
  policy,
  policy_restrictions,
  geo_restrictions,
}: CloudflareUpload): RequestedPolicy | undefined {
  const text = policy ?? policy_restrictions ?? undefined;
  if (
    typeof policy === "string" &&
    typeof policy_restrictions === "string" &&
    canonicalOf(policy) !== canonicalOf(policy_restrictions)
  ) {
    throw new Refusal("bad_request", "policy and policy_restrictions differ; send one of them");
  }
  const label = geo_restrictions?.label;
  if (label && text) throw new Refusal("bad_request", "send a policy or geo_restrictions, not both");
  if (label) return { text: GEO_POLICIES[label], spelling: { policy_text: null, geo_label: label } };
  return text === undefined ? undefined : { text, spelling: { policy_text: text, geo_label: null } };
}

async function readFiles(
  control: ControlPlane,
  body: CloudflareUpload,
  storedChain?: string,
): Promise<KeyFiles | undefined> {
  if (body.certificate === undefined && body.private_key === undefined) return undefined;
  const files = [{ name: "certificate", content: body.certificate ?? storedChain ?? "" }];
  if (body.private_key !== undefined) files.push({ name: "private_key", content: body.private_key });
  const read = await readKeyFiles(files);
  if (body.private_key !== undefined && !read.key)
    throw new Refusal("bad_private_key", "private_key: no private key in it");
  if (read.key && !readSettings(control)["plaintext-uploads"]) {
    throw new Refusal(
      "forbidden",
      "the setting plaintext-uploads is off; `geokey cert upload` and the console seal the key before sending it",
    );
  }
  return read;
}

/** Creates a certificate, or with `id` changes one. */
export async function upload(
  control: ControlPlane,
  actor: Actor,
  zone: string,
  id: string | undefined,
  body: CloudflareUpload,
): Promise<Certificate> {
  if (body.deploy === "staging")
    throw new Refusal("bad_request", "geokey has no staging network; deploy must be production");
  if (id === undefined && body.certificate === undefined)
    throw new Refusal("bad_certificate", "certificate is missing");
  const requested = requestedPolicy(body);
  const fields = Object.values(body);
  if (id !== undefined && fields.length > 0 && fields.every((value) => value === null)) {
    throw new Refusal("bad_request", "null does not lift a policy; use `geokey cert set-policy --everywhere`");
  }
  const files = await readFiles(control, body, id && requireCertificate(control, zone, id).chain);

  async function admitKey(key_id: string, present?: string): Promise<KeyWrite> {
    const stored = findKey(control, { zone, key_id });
    // No policy keeps a certificate's present one, and means everywhere for a new one, as on Cloudflare.
    const text = requested?.text ?? policyText(present ?? "");
    if (id === undefined || !requested) {
      if (files?.key) return admitPlainKey(control, actor, { ...files.key, zone }, text, present);
      if (!stored || id === undefined) throw new Refusal("bad_private_key", "private_key is missing");
      if (stored.policy !== present)
        throw new Refusal("conflict", "the new certificate's key is stored under another policy");
      return undefined;
    }

    if (!stored && !files?.key) throw new Refusal("bad_private_key", "private_key is missing");
    const policy = choosePolicy(control, text, present);
    const affected = [...keysSigningFor(control, zone, [id]), ...(stored ? withPredecessors(control, stored) : [])];
    let writeKey: KeyWrite;
    if (files?.key && (!stored || stored.policy === policy.policy)) {
      writeKey = await admitPlainKey(control, actor, { ...files.key, zone }, text, present);
    } else if (files?.key && stored?.arrived_sealed) writeKey = (change) => noteArrivalInClear(control, change, stored);
    const writes = [writeKey, await preparePolicyChange(control, actor, affected, policy)];
    if (!writes.some(Boolean)) return undefined;
    return (change) => {
      for (const write of writes) write?.(change);
    };
  }

  const options = { ...requested?.spelling, ...(body.bundle_method && { bundle_method: body.bundle_method }) };
  return storeUpload(control, actor, { zone, id, chain: files?.chain, options, admitKey });
}

export function list(
  control: ControlPlane,
  zone: string,
  { page, per_page, status }: z.infer<typeof ListQuery>,
): { result: Certificate[]; total: number } {
  const { db } = control;
  const proved = "(SELECT proved FROM keys WHERE keys.zone = certificates.zone AND keys.key_id = certificates.key_id)";
  const hasStatus = `AND ? = CASE WHEN expires_on <= ? THEN 'expired' WHEN ${proved} THEN 'active' ELSE 'pending' END`;
  const from = `certificates WHERE zone = ? ${status ? hasStatus : ""}`;
  const bindings = status ? [zone, status, control.now()] : [zone];
  const serials = db.column<number>(
    `SELECT serial FROM ${from} ORDER BY serial LIMIT ? OFFSET ?`,
    ...bindings,
    per_page,
    (page - 1) * per_page,
  );
  const onPage = "certificates WHERE serial IN (SELECT value FROM json_each(?)) ORDER BY serial";
  // A numbered page cannot be cut short, or the next would skip what was left out.
  const fitting = db.rowsThatFit(per_page, "hosts", onPage, JSON.stringify(serials));
  if (fitting < per_page)
    throw new Refusal("bad_request", `this page lists too many hostnames; ask for a per_page of ${fitting} or fewer`);
  const total = status
    ? db.count(from, ...bindings)
    : (db.value<number>("SELECT certificates FROM zones WHERE id = ?", zone) ?? 0);
  // One row at a time, so that the page's chains are never all in memory.
  const rowAt = (serial: number): CertificateRow =>
    db.first("SELECT * FROM certificates WHERE serial = ?", serial) as CertificateRow;
  return { result: serials.map((serial) => describeCertificate(control, rowAt(serial))), total };
}

export function prioritise(
  control: ControlPlane,
  actor: Actor,
  zone: string,
  { certificates }: z.infer<typeof Priorities>,
): Promise<Certificate[]> {
  return control.exclusively(() => {
    control.commit(actor, "certificate.prioritise", (change) => {
      for (const { id, priority } of certificates)
        saveCertificate(control, change, { ...requireCertificate(control, zone, id), priority });
    });
    return certificates.map(({ id }) => describeCertificate(control, requireCertificate(control, zone, id)));
  });
}
