// Routes are matched by hand, because the warm signing path has no time to spare for middleware.
import { MAX_SIGN_BODY_BYTES } from "../../schemas/edge.ts";
import { recordName } from "../../schemas/records.ts";
import { listCertificates } from "./certificates.ts";
import type { Colo } from "./colo.ts";
import { EdgeError, failure, messageOf } from "./errors.ts";
import { serveForward } from "./forwarding/receiver.ts";
import { FORWARD_PATH, MAX_FORWARD_BYTES } from "./forwarding/wire.ts";
import { failureResponse, readBytes, readText } from "./http.ts";
import { andThen, type Eventually, inBackground } from "./sharing.ts";
import { metrics } from "./sight/metrics.ts";
import type { Span } from "./sight/trace.ts";
import { sign } from "./signing/endpoint.ts";

const PATH = /^https?:\/\/[^/]*(\/v1\/zones\/([^/?]+)\/(sign|certificates)|[^?]*)(?:\?|$)/;

export function route(colo: Colo, request: Request): Eventually<Response> {
  const [, path, zone = "", resource] = PATH.exec(request.url) ?? [];
  switch (`${request.method} ${resource ?? path}`) {
    case "POST sign":
      return traced(colo, request, "sign", readSignBody, (body, span) => sign(colo, request, body, span, zone));
    case `POST ${FORWARD_PATH}`:
      return traced(colo, request, "serve forward", readForward, (body, span) =>
        serveForward(colo, request, body, span),
      );
    case "GET certificates":
      return plain(colo, () => listCertificates(colo, request, zone));
    case "GET /metrics":
      return plain(colo, () => metrics(colo, request));
    case "GET /readyz":
    case "HEAD /readyz":
      return plain(colo, () => readiness(colo));
    case "GET /healthz":
    case "HEAD /healthz":
      return Response.json({ colo: colo.id });
    default:
      return failureResponse(failure("not_found", "no such endpoint; to sign, POST to /v1/zones/{zone}/sign"));
  }
}

const readSignBody = (request: Request): Promise<string> => readText(request, MAX_SIGN_BODY_BYTES);
const readForward = (request: Request): Promise<Uint8Array> => readBytes(request, MAX_FORWARD_BYTES);

async function traced<Body>(
  colo: Colo,
  request: Request,
  name: string,
  read: (request: Request) => Promise<Body>,
  handle: (body: Body, span: Span) => Eventually<Response>,
): Promise<Response> {
  const { activity, records, tracer } = colo;
  const span = tracer.start(name, request);
  try {
    const body = await read(request);
    const response = andThen(records.ready(span.start), () => handle(body, span));
    if (!(response instanceof Promise)) return response;
    activity.inFlight++;
    // A caller that hangs up would otherwise cancel the request with its places in the queues still taken.
    inBackground(response.finally(() => activity.inFlight--));
    return await response;
  } catch (error) {
    const { code, message } = explain(colo, error);
    activity.noteError({ code, message }, span);
    return failureResponse(failure(code, message));
  } finally {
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

async function readiness({ id, records, keyring }: Colo): Promise<Response> {
  const fleet = await records.get(recordName.fleet());
  for (const generation of fleet ? [fleet.active, fleet.latest] : []) {
    if (!(await records.get(recordName.coloKey(id, generation)))) continue;
    inBackground(keyring.warmUp());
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
