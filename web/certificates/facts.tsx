import type { ReactNode } from "react";
import type { KeyType } from "../../schemas/names.ts";
import { Badge, type Tone } from "../controls/Badge.tsx";
import { fromNow, timestamp } from "../controls/format.ts";

const WARN_WITHIN_MS = 30 * 86_400_000;
const STATUS_TONES: Record<string, Tone> = { active: "good", pending: "warning", expired: "danger" };

export const KEY_TYPES: Record<KeyType, string> = {
  rsa: "RSA",
  p256: "ECDSA P-256",
  p384: "ECDSA P-384",
  p521: "ECDSA P-521",
  ed25519: "Ed25519",
};

export function Expiry({ on }: { on: string | Date }): ReactNode {
  const left = new Date(on).getTime() - Date.now();
  const date = timestamp(on);
  if (left > WARN_WITHIN_MS)
    return (
      <span className="nowrap" title={date}>
        {date.slice(0, 10)}
      </span>
    );
  return (
    <Badge tone={left > 0 ? "warning" : "danger"} title={date}>
      {left > 0 ? "Expires" : "Expired"} {fromNow(on)}
    </Badge>
  );
}

/** Of a certificate or a key. */
export function Standing({ status, exposed_to }: { status: string; exposed_to: string[] }): ReactNode {
  return (
    <span className="row">
      <Badge tone={STATUS_TONES[status]}>{status}</Badge>
      {exposed_to.length > 0 && <Badge tone="danger">exposed</Badge>}
    </span>
  );
}

export function arrival({ arrived_sealed }: { arrived_sealed: boolean }): string {
  return arrived_sealed ? "Sealed by the uploader" : "In the clear; control sealed it";
}

export function certificatePath({ zone_id, id }: { zone_id: string; id: string }): string {
  return `/certificates/${zone_id}/${id}`;
}
