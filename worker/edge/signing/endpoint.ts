// `POST /v1/zones/{zone}/sign`: sign here what this colo holds, and forward the rest.
import { BatchRequest, DEADLINE_HEADER, DEADLINE_MS, MAX_BATCH } from "../../../schemas/edge.ts";
import type { Colo } from "../colo.ts";
import { describeIssue, EdgeError, failure } from "../errors.ts";
import { forward } from "../forwarding/sender.ts";
import { failureResponse, parseJson } from "../http.ts";
import { andThen, type Eventually } from "../sharing.ts";
import type { Path } from "../sight/activity.ts";
import type { Span } from "../sight/trace.ts";
import { type Call, isOpen, type Job, type Outcome, readJob, type ValidJob } from "./jobs.ts";
import { findKeys, signHeld } from "./local.ts";
import { checkSignToken } from "./tokens.ts";

export function sign(colo: Colo, request: Request, body: string, span: Span, zone: string): Eventually<Response> {
  const tokenHash = colo.tokens.hashOf(request);
  const deadline = span.start + allowedMs(request);
  const call: Call = { zone, tokenHash, deadline, position: colo.records.position, span };
  return andThen(colo.tokens.find(tokenHash), (token) => {
    const scope = checkSignToken(token, zone, colo.id);
    const json = parseJson(body);
    const batch = readBatch(json);
    const jobs = (batch ?? [json]).map((item) => readJob(item, scope));
    return andThen(settle(colo, call, jobs.filter(isOpen)), (path) =>
      respond(colo, span, path, jobs, batch !== undefined),
    );
  });
}

/** `visited` is set on the second round, which a holder with newer records than this colo's brings about. */
function settle(colo: Colo, call: Call, jobs: ValidJob[], visited?: Set<string>): Eventually<Path> {
  const finding = findKeys(colo, call.zone, jobs, (job) => !visited && !job.access);
  return andThen(finding, () => {
    const remote = jobs.filter((job) => isOpen(job) && !job.access?.key);
    const signing = signHeld(colo, call, jobs);
    if (remote.length === 0) return andThen(signing, (): Path => "local");
    return Promise.all([signing, ...forwardByPolicy(colo, call, remote, visited)]).then((): Path => "forwarded");
  });
}

function forwardByPolicy(colo: Colo, call: Call, remote: ValidJob[], visited?: Set<string>): Promise<void>[] {
  return [...Map.groupBy(remote, (job) => job.access?.abePolicy ?? "")].map(async ([abePolicy, group]) => {
    const colos = new Set(visited);
    await forward(colo, call, { abePolicy, jobs: group, visited: colos, mayStartOver: !visited });
    if (!group.some(isOpen)) return;
    await colo.records.catchUp();
    checkSignToken(await colo.tokens.find(call.tokenHash), call.zone, colo.id);
    await settle(colo, call, group.filter(isOpen), colos);
  });
}

function respond({ activity }: Colo, span: Span, path: Path, jobs: Job[], isBatch: boolean): Response {
  const outcomes = jobs.map((job) => job.outcome ?? UNSETTLED);
  const elapsedMs = Date.now() - span.start;
  activity.noteRequest(path, elapsedMs, outcomes, span);

  const response = isBatch ? batchResponse(outcomes) : singleResponse(outcomes[0] ?? UNSETTLED);
  // Half the cost of giving the constructor its headers.
  response.headers.set("server-timing", `${span.timings}total;dur=${elapsedMs};desc=${path}`);
  return response;
}

function singleResponse(outcome: Outcome): Response {
  return "error" in outcome ? failureResponse(outcome) : Response.json(outcome);
}

function batchResponse(batch: Outcome[]): Response {
  const shed = batch.filter((outcome) => "error" in outcome && outcome.error.code === "overloaded");
  if (shed[0] && shed.length === batch.length) return singleResponse(shed[0]);
  return Response.json({ batch }, shed.length > 0 ? { headers: { "retry-after": "1" } } : undefined);
}

const UNSETTLED = failure("internal", "the request was neither signed nor refused");

function readBatch(json: unknown): unknown[] | undefined {
  if (typeof json !== "object" || json === null || !("batch" in json)) return undefined;
  if (Array.isArray(json.batch) && json.batch.length > MAX_BATCH) {
    throw new EdgeError("too_large", `a batch has at most ${MAX_BATCH} items, and this one has ${json.batch.length}`);
  }
  const parsed = BatchRequest.safeParse(json);
  if (!parsed.success) throw new EdgeError("bad_request", describeIssue(parsed.error));
  return parsed.data.batch;
}

function allowedMs(request: Request): number {
  const asked = request.headers.get(DEADLINE_HEADER);
  if (asked === null) return DEADLINE_MS;
  if (!/^[1-9]\d*$/.test(asked)) throw new EdgeError("bad_request", `${DEADLINE_HEADER} is a number of milliseconds`);
  return Math.min(Number(asked), DEADLINE_MS);
}
