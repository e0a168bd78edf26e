// The ways to get a token without being handed one: the console's sign-in, and recovery with the root secret.
import type { Output, ParsedInput } from "../../../schemas/api.ts";
import type { IssuedToken } from "../../../schemas/tokens.ts";
import { checkNotMerging } from "../backup/restore-state.ts";
import { type ControlPlane, isoTime } from "../control.ts";
import { Refusal } from "../refusal.ts";
import type { Actor } from "../store/change.ts";
import { actorOf, dropToken, issueToken, PLAIN_TOKEN, type TokenRow, type TokenTerms } from "./tokens.ts";

const CODE_MS = 60 * 60_000;
const SESSION_MS = 12 * 60 * 60_000;

export const OPERATOR: Actor = { actor: "recovery", owner: null };

function standIn(parent: TokenRow, kind: TokenRow["kind"], until: number): TokenTerms & { expires_at: number } {
  const { role, zone, owner } = parent;
  return {
    ...PLAIN_TOKEN,
    kind,
    parent: parent.id,
    role,
    zone,
    owner,
    expires_at: Math.min(until, parent.expires_at ?? until),
  };
}

export function createSignInCode(control: ControlPlane, caller: TokenRow): Output<"createSignInCode"> {
  const terms = standIn(caller, "code", control.now() + CODE_MS);
  const { token } = control.commit(actorOf(caller), "session.invite", (change) => issueToken(control, change, terms));
  return { code: token, expires_at: isoTime(terms.expires_at) };
}

export function signIn(control: ControlPlane, code: TokenRow): IssuedToken {
  // Looked up again, because two requests may have passed authentication with the same code.
  const parent = control.db.first<TokenRow>(
    "SELECT * FROM tokens WHERE id = (SELECT parent FROM tokens WHERE id = ?)",
    code.id,
  );
  if (!parent) throw new Refusal("unauthenticated", "this sign-in code has been used");
  return control.commit(actorOf(parent), "session.start", (change) => {
    dropToken(control, change, code);
    return issueToken(control, change, standIn(parent, "token", change.time + SESSION_MS));
  });
}

export function recoverAdmin(control: ControlPlane, { replace, owner }: ParsedInput<"recoverAdmin">): IssuedToken {
  if (replace) checkNotMerging(control);
  return control.commit(OPERATOR, "token.recover", (change) => {
    const admins = control.db.all<TokenRow>(
      "SELECT * FROM tokens WHERE role = 'admin' AND zone IS NULL AND parent IS NULL",
    );
    if (replace) for (const admin of admins) dropToken(control, change, admin);
    return issueToken(control, change, { ...PLAIN_TOKEN, role: "admin", zone: null, owner });
  });
}
