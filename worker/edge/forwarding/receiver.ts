// `POST /v1/forward`: sign for another colo. Nothing is ever passed on from here, so a request takes one hop at most.
import { isAfter } from "../../../core/records.ts";
import { ColoId } from "../../../schemas/names.ts";
import type { Colo } from "../colo.ts";
import { EdgeError, failure } from "../errors.ts";
import type { Span } from "../sight/trace.ts";
import { type Call, isOpen, type Job, readJob } from "../signing/jobs.ts";
import { checkKeys, findKeys, signHeld } from "../signing/local.ts";
import { checkSignToken } from "../signing/tokens.ts";
import { type Forward, SENDER_HEADER } from "./wire.ts";

export async function serveForward(colo: Colo, request: Request, sealed: Uint8Array, span: Span): Promise<Response> {
  const { records, channels, activity } = colo;
  const sender = ColoId.safeParse(request.headers.get(SENDER_HEADER)).data;
  if (!sender) throw new EdgeError("unauthenticated", "only colos of this fleet may forward");
  const channel = channels.peek(sender) ?? (await records.orCatchUp(() => channels.to(sender)));
  if (!channel) throw new EdgeError("unauthenticated", `${sender} is revoked, or not a colo of this fleet`);

  let forward: Forward;
  try {
    forward = channel.openForward(sealed);
  } catch {
    throw new EdgeError("unauthenticated", `the forward was not sealed by ${sender} for ${colo.id}`);
  }
  if (!channels.isFresh(sender, forward)) throw new EdgeError("forbidden", "the forward is a replay");

  const { zone, token_hash, position, deadline_ms, items } = forward;
  const call = { zone, tokenHash: token_hash, deadline: span.start + deadline_ms, position, span };
  const jobs = await signFor(colo, sender, call, items);
  const outcomes = jobs.map(({ outcome }) => outcome ?? null);
  activity.noteRequest(
    "served",
    Date.now() - span.start,
    outcomes.filter((outcome) => outcome !== null),
    span,
  );
  return new Response(
    channel.sealAnswer(forward, {
      position: records.position,
      outcomes: outcomes.map((outcome) => (outcome && "signature" in outcome ? outcome.signature : outcome)),
    }),
  );
}

/** Trusts the sender for nothing but its name: the token is checked again, with the sender as the entry colo. */
async function signFor(colo: Colo, sender: string, call: Call, items: unknown[]): Promise<Job[]> {
  let jobs: Job[];
  try {
    const scope = checkSignToken(await colo.tokens.find(call.tokenHash), call.zone, sender);
    jobs = items.map((item) => readJob(item, scope));
  } catch (error) {
    if (!(error instanceof EdgeError)) throw error;
    return items.map(() => ({ outcome: failure(error.code, error.message) }));
  }

  const valid = jobs.filter(isOpen);
  const behind = isAfter(call.position, colo.records.position);
  await findKeys(colo, call.zone, valid);
  if (behind && valid.some((job) => !job.access?.key)) {
    await colo.records.catchUp();
    await findKeys(colo, call.zone, valid);
  }
  checkKeys(valid);
  await signHeld(colo, call, valid);
  return jobs;
}
