// `POST /v1/zones/{zone}/sign`: sign here what this colo holds, and forward the rest.
import { BatchRequest, DEADLINE_HEADER, DEADLINE_MS, MAX_BATCH, MAX_SIGN_BODY_BYTES } from "../../../schemas/edge.ts";
import type { Colo } from "../colo.ts";
import { describeIssue, EdgeError, failure } from "../errors.ts";
import { forward } from "../forwarding/sender.ts";
import { failureResponse, parseJson, readBody } from "../http.ts";
import type { Path } from "../sight/activity.ts";
import type { Span } from "../sight/trace.ts";
import { type Call, isOpen, type Job, readJob, type ValidJob } from "./jobs.ts";
import { checkKeys, findKeys, signHeld } from "./local.ts";
import { checkSignToken, findToken, tokenHashOf } from "./tokens.ts";

export async function sign(colo: Colo, request: Request, span: Span, zone: string): Promise<Response> {
  const tokenHash = tokenHashOf(request);
  const body = await readBody(request, MAX_SIGN_BODY_BYTES);
  const call: Call = {
    zone,
    tokenHash,
    deadline: span.start + allowedMs(request),
    position: colo.records.position,
    span,
  };
  const scope = checkSignToken(await findToken(colo, tokenHash), zone, colo.id);

  const json = parseJson(body);
  const batch = readBatch(json);
  const jobs = (batch ?? [json]).map((item) => readJob(item, scope));
  const path = await settle(colo, call, jobs.filter(isOpen));
  return respond(colo, span, path, jobs, batch !== undefined);
}

/** `visited` is set on the second round, which a holder with newer records than this colo's brings about. */
async function settle(colo: Colo, call: Call, jobs: ValidJob[], visited?: Set<string>): Promise<Path> {
  const finding = findKeys(colo, call.zone, jobs);
  if (finding) {
    await finding;
    if (!visited && jobs.some((job) => isOpen(job) && !job.access)) {
      await colo.records.catchUp();
      await findKeys(colo, call.zone, jobs);
    }
  }
  checkKeys(jobs);

  const remote = jobs.filter((job) => isOpen(job) && !job.access?.key);
  if (remote.length === 0) {
    await signHeld(colo, call, jobs);
    return "local";
  }
  const forwards = [...Map.groupBy(remote, (job) => job.access?.abePolicy ?? "")].map(async ([abePolicy, group]) => {
    const colos = new Set(visited);
    await forward(colo, call, { abePolicy, jobs: group, visited: colos, mayStartOver: !visited });
    if (!group.some(isOpen)) return;
    await colo.records.catchUp();
    checkSignToken(await findToken(colo, call.tokenHash), call.zone, colo.id);
    await settle(colo, call, group.filter(isOpen), colos);
  });
  await Promise.all([signHeld(colo, call, jobs), ...forwards]);
  return "forwarded";
}

function respond({ activity }: Colo, span: Span, path: Path, jobs: Job[], isBatch: boolean): Response {
  const outcomes = jobs.map((job) => job.outcome ?? UNSETTLED);
  const elapsedMs = Date.now() - span.start;
  activity.noteRequest(path, elapsedMs, outcomes, span);

  const headers: Record<string, string> = { "server-timing": `${span.timings}total;dur=${elapsedMs};desc=${path}` };
  const [first = UNSETTLED] = outcomes;
  if (!isBatch) return "error" in first ? failureResponse(first, headers) : Response.json(first, { headers });

  const shed = outcomes.filter((outcome) => "error" in outcome && outcome.error.code === "overloaded");
  if (shed.length === outcomes.length && "error" in first) return failureResponse(first, headers);
  if (shed.length > 0) headers["retry-after"] = "1";
  return Response.json({ batch: outcomes }, { headers });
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
