// `POST /v1/forward`: sign for another colo. Nothing is ever passed on from here, so a request takes one hop at most.
import { isAfter } from "../../../core/records.ts";
import { ColoId } from "../../../schemas/names.ts";
import type { SignScope } from "../../../schemas/tokens.ts";
import type { Colo } from "../colo.ts";
import { EdgeError, failure } from "../errors.ts";
import { andThen, type Eventually } from "../sharing.ts";
import type { Span } from "../sight/trace.ts";
import { type Call, isOpen, type Job, readJob } from "../signing/jobs.ts";
import { findKeys, signHeld } from "../signing/local.ts";
import { checkAlive, checkSignToken } from "../signing/tokens.ts";
import { type Forward, type PeerChannel, SENDER_HEADER } from "./wire.ts";

export function serveForward(colo: Colo, request: Request, sealed: Uint8Array, span: Span): Eventually<Response> {
  const { records, channels, activity } = colo;
  const sender = ColoId.safeParse(request.headers.get(SENDER_HEADER)).data;
  if (!sender) throw new EdgeError("unauthenticated", "only colos of this fleet may forward");

  return andThen(channels.peek(sender) ?? records.orCatchUp(() => channels.to(sender)), (channel) => {
    if (!channel) throw new EdgeError("unauthenticated", `${sender} is revoked, or not a colo of this fleet`);
    const forward = openOnce(colo, channel, sender, sealed);
    const { zone, token_hash, position, deadline_ms, items } = forward;
    const call = { zone, tokenHash: token_hash, deadline: span.start + deadline_ms, position, span };

    return andThen(signFor(colo, sender, call, items), (jobs) => {
      const settled = jobs.flatMap(({ outcome }) => outcome ?? []);
      activity.noteRequest("served", Date.now() - span.start, settled, span);
      const outcomes = jobs.map(({ outcome = null }) =>
        outcome && "signature" in outcome ? outcome.signature : outcome,
      );
      return new Response(channel.sealAnswer(forward, { position: records.position, outcomes }));
    });
  });
}

function openOnce({ id, channels }: Colo, channel: PeerChannel, sender: string, sealed: Uint8Array): Forward {
  let forward: Forward;
  try {
    forward = channel.openForward(sealed);
  } catch {
    throw new EdgeError("unauthenticated", `the forward was not sealed by ${sender} for ${id}`);
  }
  if (!channels.isFresh(sender, forward)) throw new EdgeError("forbidden", "the forward is a replay");
  return forward;
}

/** Trusts the sender for nothing but its name: the token is checked again, with the sender as the entry colo. */
function signFor(colo: Colo, sender: string, call: Call, items: unknown[]): Eventually<Job[]> {
  return andThen(colo.tokens.lookUp(call.tokenHash), (token) => {
    let scope: SignScope;
    try {
      scope = checkSignToken(checkAlive(token), call.zone, sender);
    } catch (error) {
      if (!(error instanceof EdgeError)) throw error;
      return items.map(() => ({ outcome: failure(error.code, error.message) }));
    }
    const jobs = items.map((item) => readJob(item, scope));
    const valid = jobs.filter(isOpen);
    const senderIsAhead = isAfter(call.position, colo.records.position);
    const finding = findKeys(colo, call.zone, valid, (job) => senderIsAhead && !job.access?.key);
    return andThen(finding, () => andThen(signHeld(colo, call, valid), () => jobs));
  });
}
