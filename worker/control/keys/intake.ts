// Decides whether a key that a caller offers may be stored. Call these within `exclusively`.
import { base64 } from "../../../core/encoding.ts";
import type { SealedKey } from "../../../schemas/certificates.ts";
import type { KeyDescription, PrivateKey } from "../../../sdk/keyfiles/index.ts";
import { sealKey } from "../../../sdk/upload.ts";
import type { ControlPlane } from "../control.ts";
import { Refusal } from "../refusal.ts";
import type { Actor, Change } from "../store/change.ts";
import { type Envelope, findKey, type KeyRow, noteArrivalInClear, saveKey } from "./keys.ts";
import { choosePolicy, type PolicyKey, policyText, quotePolicy } from "./policies.ts";
import { findPolicyKey, openPolicyKey } from "./policy-keys.ts";

export interface OfferedKey extends KeyDescription {
  zone: string;
  spki: Uint8Array;
}

/** What to add to the commit, or undefined if the key is stored as it should be. */
export type KeyWrite = ((change: Change) => void) | undefined;

/** `present` is the policy of a certificate being renewed, to which the holder minimum does not apply. */
export async function admitSealedKey(
  control: ControlPlane,
  offered: OfferedKey,
  sealed: SealedKey | undefined,
  present?: string,
): Promise<KeyWrite> {
  const stored = findKey(control, { zone: offered.zone, key_id: offered.keyId });
  if (!sealed) {
    if (!stored)
      throw new Refusal(
        "bad_private_key",
        `this zone has no key ${offered.keyId} for the certificate; send its private key too`,
      );
    checkRenewalPolicy(stored.policy, present);
    return undefined;
  }
  const policyKey = findPolicyKey(control, sealed.policy_key);
  if (!policyKey || policyKey.closed) {
    throw new Refusal(
      "policy_key_closed",
      "that policy key is closed or unknown; ask for the policy's key again and reseal",
    );
  }
  checkRenewalPolicy(policyKey.policy, present);
  checkSamePolicy(stored, policyKey.policy);
  if (stored?.proved) return undefined;

  choosePolicy(control, policyText(policyKey.policy), stored?.policy ?? present);
  const envelope = envelopeOf(offered, policyKey, sealed, true);
  if (!(await control.authority.dataKeyOpens(policyKey, envelope))) {
    throw new Refusal("bad_private_key", "the data key was not sealed to this policy key, zone and key id");
  }
  return (change) => saveKey(control, change, envelope);
}

/** Seals the key in memory. */
export async function admitPlainKey(
  control: ControlPlane,
  actor: Actor,
  key: PrivateKey & { zone: string },
  text: string | null,
  present?: string,
): Promise<KeyWrite> {
  const stored = findKey(control, { zone: key.zone, key_id: key.keyId });
  const policy = choosePolicy(control, text, stored?.policy ?? present);
  checkSamePolicy(stored, policy.policy);
  // Control made the envelope of a key that arrived in the clear, so a pending one is sound too.
  if (stored && !stored.arrived_sealed) return undefined;
  if (stored?.proved) return (change) => noteArrivalInClear(control, change, stored);

  const policyKey = await openPolicyKey(control, actor, policy);
  const envelope = envelopeOf(key, policyKey, sealKey(key.zone, policyKey, key), false);
  return (change) => {
    if (stored) noteArrivalInClear(control, change, stored);
    saveKey(control, change, envelope);
  };
}

function envelopeOf(key: OfferedKey, { policy }: PolicyKey, sealed: SealedKey, arrivedSealed: boolean): Envelope {
  const { zone, keyId, keyType, spki } = key;
  return {
    ...sealed,
    zone,
    policy,
    key_id: keyId,
    key_type: keyType,
    public_key: base64.encode(spki),
    arrived_sealed: Number(arrivedSealed),
  };
}

function checkSamePolicy(stored: KeyRow | undefined, policy: string): void {
  if (!stored || stored.policy === policy) return;
  throw new Refusal(
    "conflict",
    `this key is stored under ${quotePolicy(stored.policy)}, and a key has one policy; change that with PATCH or \`geokey cert set-policy\``,
  );
}

function checkRenewalPolicy(policy: string, present: string | undefined): void {
  if (present === undefined || policy === present) return;
  throw new Refusal(
    "conflict",
    `a renewal keeps the policy ${quotePolicy(present)}, but the new key is under ${quotePolicy(policy)}`,
  );
}
