import { sha256Hex } from "../../../core/encoding.ts";
import type { Access } from "../../../schemas/api.ts";
import { MAX_COLOS } from "../../../schemas/fleet.ts";
import { colosAfterMerge, restoreState } from "../backup/restore-state.ts";
import type { ControlPlane } from "../control.ts";
import { type InventoryColo, isRetired } from "../fleet/inventory.ts";
import { Refusal } from "../refusal.ts";
import type { TokenRow } from "./tokens.ts";
import { requireZone } from "./zones.ts";

/** What each kind of credential proves. */
export interface Callers {
  read: TokenRow;
  write: TokenRow;
  "zone-admin": TokenRow;
  admin: TokenRow;
  "sign-in": TokenRow;
  colo: string;
  enrolment: InventoryColo;
  recovery: null;
}

const RANK = { sign: 0, read: 1, write: 2, "zone-admin": 3, admin: 3 };

export function authenticate(control: ControlPlane, access: Access, bearer: string | undefined): Callers[Access] {
  if (!bearer) throw new Refusal("unauthenticated", "no token was sent; use the header `Authorization: Bearer TOKEN`");
  const hash = sha256Hex(bearer);
  switch (access) {
    case "recovery":
      return hash === control.recoveryHash
        ? null
        : refuse("this recovery token does not come from control's root secret");
    case "enrolment":
      return (
        control.inventory.byInvitation(hash) ??
        refuse("the enrolment token is unknown, or its colo was revoked or removed")
      );
    case "colo":
      return coloWith(control, hash);
    case "sign-in":
      return tokenWith(control, hash, "code") ?? refuse("the sign-in code is unknown, used or expired");
    default:
      return authorise(tokenWith(control, hash, "token") ?? refuse("the token is unknown, deleted or expired"), access);
  }
}

/** Checked before the zone's existence, so that a token learns nothing of other zones. */
export function authoriseZone(control: ControlPlane, token: TokenRow, zone: string): void {
  if (token.zone !== null && token.zone !== zone) throw new Refusal("forbidden", "the token belongs to another zone");
  requireZone(control, zone);
}

function authorise(token: TokenRow, access: keyof typeof RANK): TokenRow {
  if (RANK[token.role] < RANK[access]) {
    throw new Refusal(
      "forbidden",
      `this needs the ${access.replace("zone-", "")} role, and the token has the ${token.role} role`,
    );
  }
  if (access === "admin" && token.zone !== null)
    throw new Refusal("forbidden", "this needs an admin token that is not tied to a zone");
  return token;
}

function tokenWith(control: ControlPlane, hash: string, kind: TokenRow["kind"]): TokenRow | undefined {
  const query = "SELECT * FROM tokens WHERE hash = ? AND kind = ? AND (expires_at IS NULL OR expires_at > ?)";
  return control.db.first<TokenRow>(query, hash, kind, control.now());
}

function coloWith(control: ControlPlane, hash: string): string {
  if (restoreState(control)?.phase !== "merging") {
    const colo = control.inventory.byCredential(hash) ?? refuse("this colo is not enrolled");
    // A colo stops signing on 403, but not on 401, which a control started on the wrong folder would give to all.
    if (isRetired(colo)) throw new Refusal("forbidden", `this colo was ${colo.state}`);
    return colo.id;
  }
  // A colo that joined after the backup becomes known once another colo has sent its record.
  const known = [...colosAfterMerge(control)].find(([, credentialHash]) => credentialHash === hash);
  if (known) return known[0];
  if (!control.inventory.byCredential(hash) && control.strangers.size < MAX_COLOS) control.strangers.add(hash);
  throw new Refusal("restoring", "control is being restored and does not know this colo yet");
}

function refuse(message: string): never {
  throw new Refusal("unauthenticated", message);
}
