// Signing with the keys that this colo holds.
import { whyUnsignable } from "../../../core/signing/key.ts";
import type { Colo } from "../colo.ts";
import { EdgeError, failure } from "../errors.ts";
import { andThen, type Eventually } from "../sharing.ts";
import { type Call, costOf, failAll, isOpen, type ValidJob } from "./jobs.ts";

/** A batch takes its turns in slices of about this much work. */
const SLICE_MS = 3;

/**
 * Gives each job its `access`, and fails those whose key is unknown or does not suit them.
 * If any job is `inDoubt`, the colo first catches up with control and looks again.
 */
export function findKeys(
  colo: Colo,
  zone: string,
  jobs: ValidJob[],
  inDoubt: (job: ValidJob) => boolean,
): Eventually<void> {
  return andThen(lookUp(colo, zone, jobs), () => {
    if (!jobs.some((job) => isOpen(job) && inDoubt(job))) return checkKeys(jobs);
    return colo.records.catchUp().then(() => findKeys(colo, zone, jobs, () => false));
  });
}

function lookUp({ keyring }: Colo, zone: string, jobs: ValidJob[]): Promise<unknown> | undefined {
  for (const job of jobs) job.access = keyring.peek(zone, job.request.key_id);
  if (jobs.every((job) => job.access)) return undefined;

  const cold = Map.groupBy(
    jobs.filter((job) => !job.access),
    (job) => job.request.key_id,
  );
  const finds = [...cold].map(async ([keyId, sharing]) => {
    try {
      const access = await keyring.find(zone, keyId);
      for (const job of sharing) job.access = access;
    } catch (error) {
      if (!(error instanceof EdgeError)) throw error;
      failAll(sharing, failure(error.code, error.message));
    }
  });
  return Promise.all(finds);
}

function checkKeys(jobs: ValidJob[]): void {
  for (const job of jobs) {
    const problem = job.access && whyUnsignable(job.access.type, job);
    if (problem) job.outcome ??= failure("bad_request", problem);
    if (!job.access) job.outcome ??= failure("unknown_key", `the zone has no key ${job.request.key_id}`);
  }
}

/** Settles the jobs whose key is open here, and leaves the others. */
export function signHeld(colo: Colo, call: Call, jobs: ValidJob[]): Eventually<void> {
  const held = jobs.filter((job) => isOpen(job) && job.access?.key);
  if (held.length === 0) return;
  const costMs = costOf(held);
  if (costMs <= SLICE_MS && colo.turns.takeNow(costMs)) return signAll(colo, held);
  return signInTurns(colo, call, held, costMs);
}

async function signInTurns(colo: Colo, { zone, deadline }: Call, jobs: ValidJob[], costMs: number): Promise<void> {
  const { id, turns } = colo;
  if (!turns.reserve(zone, costMs)) {
    return failAll(jobs, failure("overloaded", `the zone has too many signatures waiting at ${id}`));
  }
  try {
    for (const slice of slicesOf(jobs)) {
      if (!turns.takeNow(costOf(slice))) await turns.wait(zone, costOf(slice), deadline);
      signAll(colo, slice);
    }
  } catch (error) {
    if (!(error instanceof EdgeError)) throw error;
    failAll(jobs, failure(error.code, error.message));
  } finally {
    turns.release(zone, costMs);
  }
}

function signAll({ id }: Colo, jobs: ValidJob[]): void {
  for (const job of jobs) {
    const signature = job.access?.key?.sign(job).toBase64();
    if (signature) job.outcome = { signature, signed_by: id };
  }
}

function slicesOf(jobs: ValidJob[]): Iterable<ValidJob[]> {
  let elapsedMs = 0;
  const sliceOf = (job: ValidJob): number => {
    elapsedMs += job.access?.costMs ?? 0;
    return Math.floor(elapsedMs / SLICE_MS);
  };
  return Map.groupBy(jobs, sliceOf).values();
}
