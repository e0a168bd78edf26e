// A restore loads a backup, merges what colos saw after it, makes new keys, and only then publishes, in a new epoch.
import { sha256Hex } from "../../../core/encoding.ts";
import { isAfter, verifyRecord } from "../../../core/records.ts";
import { openUnverified, Verifier } from "../../../core/signed.ts";
import type { ParsedInput } from "../../../schemas/api.ts";
import type { Position } from "../../../schemas/names.ts";
import type { RecordName } from "../../../schemas/records.ts";
import { OPERATOR } from "../access/sessions.ts";
import type { ControlPlane } from "../control.ts";
import { Refusal } from "../refusal.ts";
import { type Actor, CONTROL_ITSELF, FIRST_POSITION } from "../store/change.ts";
import { FORMAT_VERSION } from "../store/schema.ts";
import { mergeHeldRecords } from "./merge.ts";
import { colosStillToMerge, restoreState } from "./restore-state.ts";
import { BACKED_UP, backedUpColumns } from "./snapshot.ts";

const REPUBLISH_BATCH = 500;
/** Longer than a colo waits between tries at a control that is down. */
const LISTEN_MS = 8000;

export function loadBackup(control: ControlPlane, { version, rows, last }: ParsedInput<"loadBackup">): void {
  const { db } = control;
  if (version !== FORMAT_VERSION)
    throw new Refusal(
      "bad_request",
      `the backup has format version ${version}, and this geokey reads ${FORMAT_VERSION}`,
    );
  if (restoreState(control)?.phase !== "loading" && db.exists("audit")) {
    throw new Refusal("conflict", "this control already has state; restore into an empty one");
  }
  const columns = new Map(Object.keys(BACKED_UP).map((table) => [table, backedUpColumns(control, table)]));
  db.transaction(() => {
    for (const { table, row } of rows) {
      const known = columns.get(table) ?? [];
      const whole = known.length > 0 && Object.keys(row).sort().join() === known.toSorted().join();
      if (!whole) throw new Refusal("bad_request", "the backup has a table or row that this geokey does not know");
      db.put(table, row);
    }
    if (db.getMeta("signing_key") !== control.signingKey)
      throw new Refusal("conflict", "the backup was made with another root secret");
    db.setMeta(
      "restore",
      last ? { phase: "merging", backup: db.getMeta("head") ?? FIRST_POSITION, heard: [] } : { phase: "loading" },
    );
    if (last) db.run("UPDATE generations SET state = 'destroyed', public_key = NULL, awaits = NULL");
  });
  control.head = db.getMeta("head") ?? FIRST_POSITION;
  control.inventoryChanged();
  control.startedAt = control.now();
  if (last) control.runtime.wake();
}

export function receiveHeldRecords(
  control: ControlPlane,
  colo: string,
  { records, last }: ParsedInput<"sendRecords">,
): void {
  const state = restoreState(control);
  if (state?.phase !== "merging") return;
  const { db } = control;
  const verifier = new Verifier(control.signer.publicKey);
  db.transaction(() => {
    for (const signed of records) {
      // Every colo sends much the same records, and only the first copy of each needs verifying.
      if (db.exists("held_records WHERE digest = ?", sha256Hex(signed))) continue;
      const { name, epoch, number } = verifyRecord(verifier, signed);
      const newest = db.first<Position>("SELECT epoch, number FROM held_records WHERE name = ?", name) ?? state.backup;
      if (isAfter({ epoch, number }, newest))
        db.put("held_records", { name, epoch, number, signed, digest: sha256Hex(signed) });
    }
    const final = records.at(-1);
    if (last) db.setMeta("restore", { ...state, heard: [...new Set(state.heard).add(colo)] });
    else if (final) {
      const { epoch, number } = openUnverified(final) as Position;
      db.setMeta("restore", { ...state, received: { ...state.received, [colo]: { epoch, number } } });
    }
  });
}

export function acceptGap(control: ControlPlane): string[] {
  if (restoreState(control)?.phase !== "merging")
    throw new Refusal("conflict", "control is not waiting for any colo's records");
  return startNewEpoch(control, OPERATOR);
}

/** Listens for a while first, because every colo that the backup knows may have been revoked and replaced since. */
export function mergeIfAllHeard(control: ControlPlane): boolean {
  const ready = control.now() >= control.startedAt + LISTEN_MS && colosStillToMerge(control).length === 0;
  if (ready) startNewEpoch(control, CONTROL_ITSELF);
  return ready;
}

function startNewEpoch(control: ControlPlane, actor: Actor): string[] {
  const { db } = control;
  const skipped = colosStillToMerge(control);
  control.commit(actor, "restore.merge", (change) => {
    const backup = change.head;
    // From the clock, so that it also exceeds that of an earlier restore which no colo that answered has seen.
    const seen = Math.max(backup.epoch, db.value<number>("SELECT max(epoch) FROM held_records") ?? 0);
    change.head = { epoch: Math.max(seen + 1, Math.floor(change.time / 1000)), number: 0 };
    Object.assign(change.details, {
      backup,
      epoch: change.head.epoch,
      merged_records: db.count("held_records"),
      skipped,
    });

    db.run("UPDATE policy_keys SET closed = 1, generations = '', awaits = NULL");
    db.run("UPDATE colos SET invitation_expires_at = 0");
    mergeHeldRecords(control, change);
    db.run("DELETE FROM held_records");
    db.setMeta("restore", { phase: "rekeying" });
  });
  return skipped;
}

/** A step of `reconcile`, reached once every colo key and data key is new. When it has nothing left, the feed opens. */
export function republishEarlierEpochs(control: ControlPlane): boolean {
  if (restoreState(control)?.phase !== "rekeying") return false;
  const earlier = control.db.all<{ name: RecordName; signed: string }>(
    "SELECT name, signed FROM records WHERE epoch < ? LIMIT ?",
    control.head.epoch,
    REPUBLISH_BATCH,
  );
  control.commit(CONTROL_ITSELF, earlier.length > 0 ? "restore.republish" : "restore.finish", (change) => {
    for (const { name, signed } of earlier) change.publish(name, (openUnverified(signed) as { body: null }).body);
    if (earlier.length === 0) control.db.setMeta("restore", undefined);
  });
  return true;
}
