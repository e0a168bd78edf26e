import { base64 } from "../../../core/encoding.ts";
import { proofMessage } from "../../../core/enrolment.ts";
import { defaultScheme } from "../../../core/signing/schemes.ts";
import { verifySignature } from "../../../core/signing/verify.ts";
import type { KeyName, Proof } from "../../../schemas/feed.ts";
import { type CertificateRow, serve } from "../certificates/certificates.ts";
import type { ControlPlane } from "../control.ts";
import { Refusal } from "../refusal.ts";
import { noteOpening } from "./history.ts";
import { findKey, THE_KEY } from "./keys.ts";

const PROOF_WAIT_MS = 5000;

/** Makes a key active, and publishes the certificates that waited for it. A late or repeated proof is not an error. */
export function receiveProof(control: ControlPlane, colo: string, proof: Proof): Promise<void> {
  return control.exclusively(async () => {
    const key = findKey(control, proof);
    if (!key) return;
    const { zone, key_id, key_type, public_key } = key;
    if (
      !(await verifySignature(
        base64.decode(public_key),
        defaultScheme(key_type),
        proofMessage(key),
        base64.decode(proof.signature),
      ))
    ) {
      throw new Refusal("bad_request", "the signature does not verify under the key's public half");
    }
    noteOpening(control, colo, key);
    if (key.proved) return;
    control.commit({ actor: `colo:${colo}`, owner: null }, "key.prove", (change) => {
      control.db.run(`UPDATE keys SET proved = 1 WHERE ${THE_KEY}`, zone, key_id);
      for (const row of control.db.all<CertificateRow>(`SELECT * FROM certificates WHERE ${THE_KEY}`, zone, key_id))
        serve(control, change, row);
      Object.assign(change.details, { zone, key_id });
    });
    control.challenges.forget(key);
  });
}

export function awaitProof(control: ControlPlane, { zone, key_id }: KeyName): Promise<void> {
  const isOver = (): boolean => !control.db.exists(`keys WHERE ${THE_KEY} AND NOT proved`, zone, key_id);
  return control.presence.until(isOver, PROOF_WAIT_MS);
}
