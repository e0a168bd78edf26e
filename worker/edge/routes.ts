// Routes are matched by hand, because the warm signing path has no time to spare for middleware.
import { recordName } from "../../schemas/records.ts";
import { listCertificates } from "./certificates.ts";
import type { Colo } from "./colo.ts";
import { EdgeError, failure, messageOf } from "./errors.ts";
import { serveForward } from "./forwarding/receiver.ts";
import { FORWARD_PATH } from "./forwarding/wire.ts";
import { failureResponse } from "./http.ts";
import { metrics } from "./sight/metrics.ts";
import type { Span } from "./sight/trace.ts";
import { sign } from "./signing/endpoint.ts";

const PATH = /^https?:\/\/[^/]*(\/v1\/zones\/([^/?]+)\/(sign|certificates)|[^?]*)(?:\?|$)/;

export function route(colo: Colo, request: Request): Response | Promise<Response> {
  const [, path, zone = "", resource] = PATH.exec(request.url) ?? [];
  switch (`${request.method} ${resource ?? path}`) {
    case "POST sign":
      return traced(colo, request, "sign", (span) => sign(colo, request, span, zone));
    case `POST ${FORWARD_PATH}`:
      return traced(colo, request, "serve forward", (span) => serveForward(colo, request, span));
    case "GET certificates":
      return plain(colo, () => listCertificates(colo, request, zone));
    case "GET /metrics":
      return plain(colo, () => metrics(colo, request));
    case "GET /readyz":
      return plain(colo, () => readiness(colo));
    case "GET /healthz":
      return Response.json({ colo: colo.id });
    default:
      return failureResponse(failure("not_found", "no such endpoint; to sign, POST to /v1/zones/{zone}/sign"));
  }
}

async function traced(
  colo: Colo,
  request: Request,
  name: string,
  handle: (span: Span) => Promise<Response>,
): Promise<Response> {
  const { activity, records, tracer } = colo;
  const span = tracer.start(name, request);
  activity.inFlight++;
  try {
    const waiting = records.ready(span.start);
    if (waiting) await waiting;
    return await handle(span);
  } catch (error) {
    const { code, message } = explain(colo, error);
    activity.noteError({ code, message }, span);
    return failureResponse(failure(code, message));
  } finally {
    activity.inFlight--;
    span.end();
  }
}

async function plain(colo: Colo, handle: () => Promise<Response>): Promise<Response> {
  try {
    await colo.records.ready(Date.now());
    return await handle();
  } catch (error) {
    const { code, message } = explain(colo, error);
    return failureResponse(failure(code, message));
  }
}

async function readiness({ id, records }: Colo): Promise<Response> {
  const fleet = await records.get(recordName.fleet());
  for (const generation of fleet ? [fleet.active, fleet.latest] : []) {
    if (!(await records.get(recordName.coloKey(id, generation)))) continue;
    // `geokey doctor` compares clocks by this header, which workerd does not add.
    return Response.json({ colo: id, generation }, { headers: { date: new Date().toUTCString() } });
  }
  throw new EdgeError("not_ready", `${id} is waiting for its colo key`);
}

function explain({ activity }: Colo, error: unknown): EdgeError {
  if (error instanceof EdgeError) return error;
  activity.log("error", "exception", { problem: messageOf(error) });
  return new EdgeError("internal", "this colo failed; its log has the cause");
}
