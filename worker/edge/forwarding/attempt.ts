// One forward to one holder, and what it shows about the link.
import type { Colo } from "../colo.ts";
import { readBytes, urlOf } from "../http.ts";
import { type Call, costOf, type ValidJob } from "../signing/jobs.ts";
import type { Peer } from "./peers.ts";
import { patienceFor } from "./routing.ts";
import { type Answer, FORWARD_PATH, MAX_FORWARD_BYTES, SENDER_HEADER } from "./wire.ts";

/** An answer that took more signing than this says little about the link. */
const MAX_MEASURED_WORK_MS = 1;

/** `dropped` is set if the connection failed, which a second try may get past. */
export type AttemptResult = { answer: Answer } | { problem: string; dropped?: boolean };

/**
 * `onLate` is called when the answer is late, and again when the holder seems to have stalled.
 * The attempt goes on until the deadline either way: its answer may still be the first, and is a measurement.
 */
export async function attempt(
  colo: Colo,
  call: Call,
  peer: Peer,
  jobs: ValidJob[],
  onLate: (stalled: boolean) => void,
): Promise<AttemptResult> {
  const { peers } = colo;
  const started = Date.now();
  const workMs = costOf(jobs);
  const { hedgeMs, stallMs } = patienceFor(peer, { workMs, remainingMs: call.deadline - started, now: started });
  const outcome = Promise.withResolvers<AttemptResult>();
  let stalled = false;
  let timer = setTimeout(() => {
    timer = setTimeout(() => {
      // The fetch needs no signal, which is dear: the runtime cancels it when the request has nothing left to do.
      timer = setTimeout(() => outcome.resolve({ problem: "did not answer in time" }), call.deadline - Date.now());
      stalled = true;
      // A deadline that the caller cut short is not the holder's fault.
      if (stallMs > hedgeMs) peers.noteFailure(peer);
      onLate(true);
    }, stallMs - hedgeMs);
    onLate(false);
  }, hedgeMs);

  peers.occupy(peer, call.zone);
  const span = call.span.child("forward", { "geokey.holder": peer.id });
  exchange(colo, call, peer, jobs, span.traceparent).then(outcome.resolve);
  const result = await outcome.promise;
  clearTimeout(timer);
  peers.vacate(peer, call.zone);

  const now = Date.now();
  const elapsedMs = now - started;
  if ("answer" in result) {
    const measuredMs = workMs <= MAX_MEASURED_WORK_MS ? elapsedMs : undefined;
    const signed = result.answer.outcomes.filter((outcome) => typeof outcome === "string").length;
    peers.note(peer, now, (link) => link.answered(measuredMs, now), signed);
    call.span.timings += `forward;dur=${elapsedMs};desc=${peer.id}, `;
  } else {
    if (!stalled) peers.noteFailure(peer);
    span.error = result.problem;
  }
  span.end();
  return result;
}

async function exchange(
  { id, channels, records }: Colo,
  call: Call,
  peer: Peer,
  jobs: ValidJob[],
  traceparent: string | undefined,
): Promise<AttemptResult> {
  let body: Uint8Array;
  let openAnswer: (sealed: Uint8Array) => Answer;
  try {
    const channel = channels.peek(peer.id) ?? (await channels.to(peer.id));
    if (!channel) return { problem: "has left the fleet" };
    const now = Date.now();
    const forward = channel.sealForward({
      zone: call.zone,
      token_hash: call.tokenHash,
      position: records.position,
      deadline_ms: Math.max(0, Math.floor(call.deadline - now - (peer.link.rttMs(now) ?? peer.modelledMs))),
      items: jobs.map((job) => job.request),
    });
    openAnswer = forward.openAnswer;
    const response = await fetch(urlOf(peer.url, FORWARD_PATH), {
      method: "POST",
      headers: traceparent ? { [SENDER_HEADER]: id, traceparent } : { [SENDER_HEADER]: id },
      body: forward.sealed,
      redirect: "manual",
    });
    body = await readBytes(response, MAX_FORWARD_BYTES);
    if (!response.ok) return { problem: `answered ${response.status}` };
  } catch {
    return { problem: "could not be reached", dropped: true };
  }
  try {
    return { answer: openAnswer(body) };
  } catch {
    return { problem: "sent an answer that is not sealed for this request" };
  }
}
