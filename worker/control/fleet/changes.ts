// Relabelling, draining, removing and revoking.
import { governingState, normaliseCountry } from "../../../core/policy.ts";
import type { ParsedInput } from "../../../schemas/api.ts";
import type { FleetEffect } from "../../../schemas/progress.ts";
import { recordName } from "../../../schemas/records.ts";
import type { Token } from "../../../schemas/tokens.ts";
import { describeToken, dropToken, type TokenRow } from "../access/tokens.ts";
import { checkNotMerging } from "../backup/restore-state.ts";
import type { ControlPlane } from "../control.ts";
import { markExposed } from "../keys/exposure.ts";
import { notFound, Refusal } from "../refusal.ts";
import { withdrawColoKeys } from "../rotation/colo-keys.ts";
import type { Actor, Change } from "../store/change.ts";
import { changeFleet } from "./effects.ts";
import { checkedSpec } from "./enrolment.ts";
import { closeAccess, endGrant, regrant, saveColo } from "./grants.ts";
import { type InventoryColo, isEnrolled } from "./inventory.ts";

export function updateColo(
  control: ControlPlane,
  actor: Actor,
  input: ParsedInput<"updateColo">,
): Promise<FleetEffect> {
  const { id, dry_run, draining, labels = {}, ...place } = input;
  const colos = [control.inventory.require(id).id];
  return changeFleet(control, { actor, action: "colo.update", colos, dryRun: dry_run }, (change) => {
    const colo = control.inventory.require(id);
    if (draining !== undefined && !isEnrolled(colo))
      throw new Refusal("conflict", `colo ${colo.id} has not enrolled yet`);
    const given = Object.entries(labels).map(([label, values]) => [label.trim().toLowerCase(), values] as const);
    const merged = Object.entries({ ...colo.spec.labels, ...Object.fromEntries(given) }).filter(
      ([, values]) => values.length > 0,
    );
    const spec = checkedSpec({ ...colo.spec, ...place, labels: Object.fromEntries(merged) });
    const state = draining === undefined ? colo.state : draining ? "draining" : "serving";
    saveColo(control, change, { ...colo, state, spec });
    change.note("colos", { ...spec, state });
    regrant(control, change);
  });
}

export function removeColo(
  control: ControlPlane,
  actor: Actor,
  { id, dry_run }: ParsedInput<"removeColo">,
): Promise<FleetEffect> {
  const colos = [control.inventory.require(id).id];
  return changeFleet(control, { actor, action: "colo.remove", colos, dryRun: dry_run }, (change) => {
    retireColos(control, change, colos, "removed");
  });
}

export function revokeColos(
  control: ControlPlane,
  actor: Actor,
  input: ParsedInput<"revokeColos">,
): Promise<FleetEffect> {
  checkNotMerging(control);
  const named = input.colos.map((id) => control.inventory.find(id) ?? notFound(`colo ${id}`));
  const located = input.country === undefined ? [] : colosIn(control, normaliseCountry(input.country));
  const colos = [...new Set([...named, ...located].map(({ id }) => id))];
  if (colos.length === 0) throw new Refusal("bad_request", "name the colos or the country to revoke");
  return changeFleet(control, { actor, action: "colo.revoke", colos, dryRun: input.dry_run }, (change) => {
    // A colo sees the secret of every token that enters there. One that never enrolled has seen none.
    const entries = control.inventory.all.filter(
      ({ id, state, identity }) => colos.includes(id) && state !== "revoked" && identity,
    );
    retireColos(control, change, colos, "revoked");
    return disableTokens(control, change, entries);
  });
}

function colosIn(control: ControlPlane, country: string): InventoryColo[] {
  const colos = control.inventory.all.filter(
    ({ spec }) => spec.country === country || governingState(spec.country) === country,
  );
  return colos.length > 0 ? colos : notFound(`colo in ${country}`);
}

/** Repeating it changes nothing, so an emergency command can be run again. */
export function retireColos(control: ControlPlane, change: Change, ids: string[], state: "revoked" | "removed"): void {
  const colos = control.inventory.all.filter((colo) => ids.includes(colo.id) && colo.state !== "revoked");
  closeAccess(control, change, colos.filter(isEnrolled));
  for (const colo of colos) {
    saveColo(control, change, { ...colo, state });
    change.publish(recordName.colo(colo.id), null);
    withdrawColoKeys(control, change, "colo", colo.id);
    endGrant(control, change, colo.id);
    change.note(state, colo.id);
  }
  markExposed(
    control,
    colos.map(({ id }) => id),
  );
}

function disableTokens(control: ControlPlane, change: Change, entries: InventoryColo[]): Token[] {
  const tokens = control.db.all<TokenRow>("SELECT * FROM tokens WHERE role = 'sign'").filter((row) => {
    const { colos: allowed } = describeToken(row);
    return entries.some(({ id }) => allowed === "any" || allowed?.includes(id));
  });
  for (const token of tokens) dropToken(control, change, token);
  return tokens.map(describeToken);
}
