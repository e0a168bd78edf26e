/// <reference lib="esnext.typedarrays" />
// One signature to make, from its request to its outcome.
import * as z from "zod";
import { isServerHandshake } from "../../../core/signing/handshake.ts";
import type { Signable } from "../../../core/signing/key.ts";
import { type SignFailure, SignRequest, type SignResult } from "../../../schemas/edge.ts";
import type { Position } from "../../../schemas/names.ts";
import type { SignScope } from "../../../schemas/tokens.ts";
import { describeIssue, failure } from "../errors.ts";
import type { Span } from "../sight/trace.ts";
import type { KeyAccess } from "./keyring.ts";

/** A Worker may generate code only while it starts. */
const FastSignRequest = z.compile(SignRequest);

export type Outcome = SignResult | SignFailure;

/** What the jobs of one HTTP request have in common. */
export interface Call {
  zone: string;
  tokenHash: string;
  deadline: number;
  /** How far the entry colo had read the feed when the request arrived. */
  position: Position;
  span: Span;
}

/** A job is open until it has an outcome. */
export interface Job {
  outcome?: Outcome;
}

export interface ValidJob extends Job, Signable {
  request: SignRequest;
  access?: KeyAccess;
}

export function readJob(item: unknown, scope: SignScope): Job | ValidJob {
  const parsed = FastSignRequest.safeParse(item);
  if (!parsed.success) return { outcome: failure("bad_request", describeIssue(parsed.error)) };
  const request = parsed.data;
  const text = request.message ?? request.digest;
  if (text === undefined || (request.message !== undefined && request.digest !== undefined)) {
    return { outcome: failure("bad_request", "give either `message` or `digest`") };
  }
  const form = request.message === undefined ? "digest" : "message";
  let bytes: Uint8Array;
  try {
    bytes = Uint8Array.fromBase64(text);
  } catch {
    return { outcome: failure("bad_request", `${form}: not valid base64`) };
  }
  const job: ValidJob = { request, scheme: request.scheme, form, bytes, access: undefined, outcome: undefined };
  if (scope === "handshake" && !isServerHandshake(job)) {
    job.outcome = failure("forbidden", "the token's scope is `handshake`: it signs only TLS server handshake messages");
  }
  return job;
}

export function isOpen(job: Job): job is ValidJob {
  return job.outcome === undefined;
}

export function costOf(jobs: ValidJob[]): number {
  return jobs.reduce((sum, job) => sum + (job.access?.costMs ?? 0), 0);
}

export function failAll(jobs: Job[], outcome: SignFailure): void {
  for (const job of jobs) job.outcome ??= outcome;
}
