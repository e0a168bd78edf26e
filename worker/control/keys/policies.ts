import { canonicalise } from "../../../core/policy.ts";
import type { EscrowedPolicyKey } from "../../authority/authority.ts";
import type { ControlPlane } from "../control.ts";
import { Refusal } from "../refusal.ts";
import { readSettings } from "../settings.ts";

export interface Policy {
  /** Canonical text; empty for everywhere. */
  policy: string;
  abe_policy: string;
}

export interface PolicyKey extends Policy, EscrowedPolicyKey {
  closed: number;
}

export const POLICY_KEYS = "policy_keys JOIN policies USING (policy)";

/** The API writes "everywhere" as null, so that an empty string can never mean it. */
export const policyText = (canonical: string): string | null => canonical || null;

export const canonicalOf = (text: string | null): string => (text === null ? "" : canonicalise(text));

export const quotePolicy = (canonical: string): string => (canonical ? `\`${canonical}\`` : "everywhere");

export function policiesInUse(control: ControlPlane): (Policy & { serial: number })[] {
  return control.db.all(
    `SELECT DISTINCT policies.rowid AS serial, policy, abe_policy FROM ${POLICY_KEYS} WHERE remove_after IS NULL`,
  );
}

/** A policy that a key has, or once had. It stays usable when the fleet shrinks or loses a value that it names. */
export function storedPolicy(control: ControlPlane, canonical: string): Policy {
  const stored = control.db.first<Policy>("SELECT * FROM policies WHERE policy = ?", canonical);
  if (!stored) throw new Error("a key names a policy that is not stored");
  return stored;
}

/** A policy that a user chooses must fit the inventory and have enough holders. `present` is exempt from both. */
export function choosePolicy(control: ControlPlane, text: string | null, present?: string): Policy {
  if (present !== undefined && canonicalOf(text) === present) return storedPolicy(control, present);
  const { judge } = control.inventory;
  const { refusal } = judge.verdict(text, readSettings(control)["min-holders"]);
  if (refusal) throw new Refusal("too_few_holders", refusal.message);
  const { canonical, abe } = judge.vocabulary.compile(text);
  return { policy: canonical, abe_policy: abe };
}
