// W3C trace context, and export as OTLP/HTTP JSON.
import { hex, randomBytes } from "../../../core/encoding.ts";
import { urlOf } from "../http.ts";
import { inBackground } from "../sharing.ts";

const TRACEPARENT = /^(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})(?:-|$)/;
const SPAN_KIND = { server: 2, client: 3 };
const STATUS_ERROR = 2;
/** Spans beyond `maxSpans` in one interval are dropped, so tracing costs a busy colo a bounded amount. */
const EXPORT = { intervalMs: 250, maxSpans: 512, timeoutMs: 5000 };

type Attributes = Record<string, string>;

/** One request, or one forward. Without a collector it records nothing, and passes the caller's context on as it is. */
export class Span {
  readonly start = Date.now();
  readonly traceId: string | undefined;
  readonly traceparent: string | undefined;
  /** Entries for `Server-Timing`, each followed by a comma. */
  timings = "";
  error: string | undefined;
  readonly #tracer: Tracer;
  readonly #recorded: object | undefined;

  constructor(
    tracer: Tracer,
    name: string,
    kind: keyof typeof SPAN_KIND,
    parent: string | null,
    attributes?: Attributes,
  ) {
    this.#tracer = tracer;
    const [context, traceId, parentSpanId, flags = "01"] = (parent && TRACEPARENT.exec(parent)) || [];
    const sampled = (Number.parseInt(flags, 16) & 1) === 1;
    if (!tracer.endpoint || !sampled) {
      this.traceId = traceId;
      this.traceparent = context && `00-${traceId}-${parentSpanId}-${flags}`;
      return;
    }
    const spanId = hex.encode(randomBytes(8));
    this.traceId = traceId ?? hex.encode(randomBytes(16));
    this.traceparent = `00-${this.traceId}-${spanId}-01`;
    this.#recorded = {
      traceId: this.traceId,
      spanId,
      parentSpanId,
      name,
      kind: SPAN_KIND[kind],
      attributes: otlpAttributes(attributes ?? {}),
    };
  }

  child(name: string, attributes: Attributes): Span {
    return new Span(this.#tracer, name, "client", this.traceparent ?? null, attributes);
  }

  end(): void {
    if (!this.#recorded) return;
    this.#tracer.export({
      ...this.#recorded,
      startTimeUnixNano: `${this.start}000000`,
      endTimeUnixNano: `${Date.now()}000000`,
      status: this.error ? { code: STATUS_ERROR, message: this.error } : {},
    });
  }
}

export class Tracer {
  readonly endpoint: string | undefined;
  readonly #colo: string;
  #pending: object[] = [];
  droppedSpans = 0;

  constructor(colo: string, endpoint: string | undefined) {
    this.#colo = colo;
    this.endpoint = endpoint;
  }

  start(name: string, request: Request): Span {
    return new Span(this, name, "server", request.headers.get("traceparent"));
  }

  export(span: object): void {
    if (this.#pending.length >= EXPORT.maxSpans) this.droppedSpans++;
    else if (this.#pending.push(span) === 1) inBackground(this.#flush());
  }

  async #flush(): Promise<void> {
    await scheduler.wait(EXPORT.intervalMs);
    const spans = this.#pending;
    this.#pending = [];
    const resource = { attributes: otlpAttributes({ "service.name": "geokey-edge", "geokey.colo": this.#colo }) };
    const response = await fetch(urlOf(this.endpoint ?? "", "/v1/traces"), {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ resourceSpans: [{ resource, scopeSpans: [{ scope: { name: "geokey" }, spans }] }] }),
      signal: AbortSignal.timeout(EXPORT.timeoutMs),
    }).catch(() => undefined);
    if (!response?.ok) this.droppedSpans += spans.length;
    await response?.body?.cancel();
  }
}

function otlpAttributes(attributes: Attributes): object[] {
  return Object.entries(attributes).map(([key, stringValue]) => ({ key, value: { stringValue } }));
}
