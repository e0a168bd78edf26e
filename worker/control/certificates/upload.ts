// Creating, renewing and deleting certificates, whichever API the request came through.
import { base64 } from "../../../core/encoding.ts";
import type { Output, ParsedInput } from "../../../schemas/api.ts";
import type { Certificate, Key } from "../../../schemas/certificates.ts";
import { Time } from "../../../schemas/names.ts";
import { type Chain, describePublicKey, readKeyFiles } from "../../../sdk/keyfiles/index.ts";
import { requireZone } from "../access/zones.ts";
import { type ControlPlane, newId } from "../control.ts";
import { admitSealedKey, type KeyWrite } from "../keys/intake.ts";
import { describeKey, requireKey, THE_KEY } from "../keys/keys.ts";
import { choosePolicy, policyText } from "../keys/policies.ts";
import { openPolicyKey } from "../keys/policy-keys.ts";
import { awaitProof } from "../keys/proofs.ts";
import { Refusal } from "../refusal.ts";
import type { Actor } from "../store/change.ts";
import {
  type CertificateRow,
  chainColumns,
  checkHostsAreFree,
  dropCertificate,
  newCertificate,
  requireCertificate,
  saveCertificate,
} from "./certificates.ts";
import { describeCertificate } from "./listing.ts";

export interface Upload {
  zone: string;
  /** The certificate to change; without it, one is created. */
  id?: string;
  chain?: Chain;
  options?: Partial<Pick<CertificateRow, "bundle_method" | "policy_text" | "geo_label">>;
  /** `present` is the policy of the certificate to change, and `keyId` the key that it will have. */
  admitKey(keyId: string, present?: string): Promise<KeyWrite>;
}

/** Repeating an upload finds the same certificate, and commits nothing. */
export async function storeUpload(control: ControlPlane, actor: Actor, upload: Upload): Promise<Certificate> {
  const { zone, id, chain } = upload;
  // Checked here, because the record is published only later, when the key is proved.
  if (chain && !Time.safeParse(chain.notAfter.toISOString()).success) {
    throw new Refusal("bad_certificate", "certificate: it expires after the year 9999");
  }
  const saved = await control.exclusively(async () => {
    requireZone(control, zone);
    const stored = id === undefined ? findTwin(control, zone, chain as Chain) : requireCertificate(control, zone, id);
    const base = stored ?? newCertificate(zone, newId(), chain as Chain, control.now());
    const row = { ...base, ...(chain && chainColumns(chain)), ...((id !== undefined || !stored) && upload.options) };
    checkHostsAreFree(control, zone, chain?.hosts ?? []);
    const writeKey = await upload.admitKey(row.key_id, id === undefined ? undefined : requireKey(control, base).policy);
    if (writeKey || JSON.stringify(row) !== JSON.stringify(stored)) {
      control.commit(actor, id === undefined ? "certificate.create" : "certificate.update", (change) => {
        writeKey?.(change);
        saveCertificate(control, change, row);
      });
    }
    return row;
  });
  await awaitProof(control, saved);
  return describeCertificate(control, requireCertificate(control, zone, saved.id));
}

function findTwin(control: ControlPlane, zone: string, chain: Chain): CertificateRow | undefined {
  const { key_id, fingerprint } = chainColumns(chain);
  return control.db.first(`SELECT * FROM certificates WHERE ${THE_KEY} AND fingerprint = ?`, zone, key_id, fingerprint);
}

export async function storeSealedUpload(
  control: ControlPlane,
  actor: Actor,
  input: ParsedInput<"createCertificate"> & { id?: string },
): Promise<Certificate> {
  const { zone, id } = input;
  const { chain, key } = await readKeyFiles([{ name: "certificate", content: input.certificate }]);
  if (key)
    throw new Refusal("bad_certificate", "certificate: it holds a private key in the clear; send the chain alone");
  return storeUpload(control, actor, {
    zone,
    id,
    chain,
    admitKey: (_, present) => admitSealedKey(control, { ...chain, zone }, input.key, present),
  });
}

function policyOfCertificate(control: ControlPlane, zone: string, id: string | undefined): string | undefined {
  return id === undefined ? undefined : requireKey(control, requireCertificate(control, zone, id)).policy;
}

export function offerPolicyKey(
  control: ControlPlane,
  actor: Actor,
  input: ParsedInput<"getPolicyKey">,
): Promise<Output<"getPolicyKey">> {
  return control.exclusively(async () => {
    const chosen = choosePolicy(control, input.policy, policyOfCertificate(control, input.zone, input.renewing));
    const { id, policy, public_key } = await openPolicyKey(control, actor, chosen);
    return { id, policy: policyText(policy), public_key };
  });
}

/** Stores a key ahead of its certificate. */
export async function storeKey(control: ControlPlane, actor: Actor, input: ParsedInput<"createKey">): Promise<Key> {
  const { zone } = input;
  const spki = base64.decode(input.public_key);
  const offered = { ...describePublicKey(spki), zone, spki };
  await control.exclusively(async () => {
    requireZone(control, zone);
    const writeKey = await admitSealedKey(
      control,
      offered,
      input.key,
      policyOfCertificate(control, zone, input.renewing),
    );
    if (writeKey) control.commit(actor, "key.create", writeKey);
  });
  const name = { zone, key_id: offered.keyId };
  await awaitProof(control, name);
  return describeKey(control, requireKey(control, name));
}

export function deleteCertificate(control: ControlPlane, actor: Actor, zone: string, id: string): Promise<void> {
  return control.exclusively(() => {
    const row = requireCertificate(control, zone, id);
    control.commit(actor, "certificate.delete", (change) => dropCertificate(control, change, row));
  });
}
