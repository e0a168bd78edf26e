// All background work. Each step compares what is stored with what should be and commits one small piece of the
// difference, so there is no job to resume after a crash: the next run finds the same difference.
import { dropToken, type TokenRow } from "./access/tokens.ts";
import { mergeIfAllHeard, republishEarlierEpochs } from "./backup/restore.ts";
import { restoreState } from "./backup/restore-state.ts";
import { dropStaleSnapshot, snapshotExpiry } from "./backup/snapshot.ts";
import type { ControlPlane } from "./control.ts";
import { outdatedGrants, regrant } from "./fleet/grants.ts";
import { retireReplacedKeys } from "./keys/keys.ts";
import { removeUnusedPolicyKeys } from "./keys/policy-keys.ts";
import { moveKeysOffClosedPolicyKeys } from "./keys/rewrap.ts";
import { issueColoKeys, missingColoKeys } from "./rotation/colo-keys.ts";
import { ensureActiveGeneration } from "./rotation/generations.ts";
import { advanceGenerations, announceGenerations, rotateOnSchedule, scheduledRotationTime } from "./rotation/rotate.ts";
import { policyKeysToWrap, rewrapPolicyKeys } from "./rotation/wraps.ts";
import { CONTROL_ITSELF } from "./store/change.ts";

/** Pairing work per step, which bounds how long a request waits for the lock. */
const ABE_BATCH = 4;
const ACKNOWLEDGEMENT_POLL_MS = 200;
const RESTORE_POLL_MS = 1000;

/** In order: what a record depends on is published before the record. Each returns whether it changed anything. */
const STEPS: ((control: ControlPlane) => boolean | Promise<boolean>)[] = [
  (control) => control.db.exists("generations") && ensureActiveGeneration(control),
  (control) => issueColoKeys(control, missingColoKeys(control).slice(0, ABE_BATCH)),
  announceGenerations,
  (control) => rewrapPolicyKeys(control, policyKeysToWrap(control, ABE_BATCH)),
  moveKeysOffClosedPolicyKeys,
  republishEarlierEpochs,
  retireReplacedKeys,
  dropExpiredTokens,
  removeUnusedPolicyKeys,
  advanceGenerations,
  rotateOnSchedule,
  dropStaleSnapshot,
];

const isPaused = (control: ControlPlane): boolean =>
  ["loading", "merging"].includes(restoreState(control)?.phase ?? "");

/** Takes one step, and says whether there was one to take. */
export function reconcile(control: ControlPlane): Promise<boolean> {
  return control.exclusively(async () => {
    if (isPaused(control)) return restoreState(control)?.phase === "merging" && mergeIfAllHeard(control);
    for (const step of STEPS) if (await step(control)) return true;
    return false;
  });
}

/** When `reconcile` may next find work, if nothing is committed before then. */
export function nextReconcileTime(control: ControlPlane): number {
  if (isPaused(control)) return control.now() + RESTORE_POLL_MS;
  const earliest = (table: string, column: string): number =>
    control.db.value<number>(`SELECT min(${column}) FROM ${table} WHERE ${column} IS NOT NULL`) ?? Infinity;
  const due = Math.min(
    control.db.exists("generations WHERE awaits IS NOT NULL") ? 0 : Infinity,
    earliest("policy_keys", "remove_after"),
    earliest("keys", "retires_at"),
    earliest("tokens", "expires_at"),
    scheduledRotationTime(control),
    snapshotExpiry(control),
  );
  return Math.max(due, control.now() + ACKNOWLEDGEMENT_POLL_MS);
}

/** Run at start: a new release may define a region differently. */
export function adoptRegionDefinitions(control: ControlPlane): void {
  if (isPaused(control) || outdatedGrants(control).length === 0) return;
  control.commit(CONTROL_ITSELF, "colo.regrant", (change) => regrant(control, change));
}

function dropExpiredTokens(control: ControlPlane): boolean {
  const expired = control.db.all<TokenRow>("SELECT * FROM tokens WHERE expires_at <= ? LIMIT 100", control.now());
  if (expired.length === 0) return false;
  control.commit(CONTROL_ITSELF, "token.expire", (change) => {
    for (const token of expired) dropToken(control, change, token);
  });
  return true;
}
