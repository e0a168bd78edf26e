import { type EndpointName, endpoints, type Input, type Output, routeOf } from "../schemas/api.ts";
import type { ErrorBody } from "../schemas/errors.ts";

/** One method for each endpoint in `schemas/api.ts`. */
export type Client = {
  [Name in EndpointName]: (
    ...input: Record<string, never> extends Input<Name> ? [input?: Input<Name>] : [input: Input<Name>]
  ) => Promise<Output<Name>>;
};

export interface ClientOptions {
  /** Control's address, such as `https://geokey.example.com`. */
  api: string;
  token: string;
  fetch?: (url: URL, init: Outgoing) => Promise<Incoming>;
}

/** What the client uses of `RequestInit`. */
export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** What the client uses of `Response`. */
export interface Incoming {
  status: number;
  headers: { get(name: string): string | null };
  text(): Promise<string>;
}

export class ApiError extends Error {
  override name = "ApiError";
  readonly status: number;
  readonly code: string;
  readonly detail: ErrorBody["error"];

  constructor(status: number, detail: ErrorBody["error"]) {
    super(detail.message);
    this.status = status;
    this.code = detail.code;
    this.detail = detail;
  }
}

export function createClient(options: ClientOptions): Client {
  const methods = Object.keys(endpoints).map((name) => [
    name,
    (input = {}) => call(options, name as EndpointName, input),
  ]);
  return Object.fromEntries(methods);
}

/** Every item of a paged list: `for await (const zone of paged((cursor) => client.listZones({ cursor })))`. */
export async function* paged<Item>(
  list: (cursor?: string) => Promise<{ items: Item[]; cursor: string | null }>,
): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await list(cursor);
    yield* page.items;
    cursor = page.cursor ?? undefined;
  } while (cursor !== undefined);
}

export async function everyItem<Item>(
  list: (page: { cursor?: string; limit: number }) => Promise<{ items: Item[]; cursor: string | null }>,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of paged((cursor) => list({ cursor, limit: 1000 }))) items.push(item);
  return items;
}

async function call(
  { api, token, fetch: send = fetch }: ClientOptions,
  name: EndpointName,
  input: Record<string, unknown>,
): Promise<unknown> {
  const { method, path, pathFields, hasBody } = routeOf(endpoints[name]);
  const filledPath = path.replace(/\{(\w+)\}/g, (_, field: string) => encodeURIComponent(String(input[field])));
  const url = new URL(api.replace(/\/+$/, "") + filledPath);
  const rest = Object.entries(input).filter(([field, value]) => value !== undefined && !pathFields.includes(field));
  if (!hasBody) for (const [field, value] of rest) url.searchParams.set(field, String(value));

  const response = await send(url, {
    method,
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: hasBody ? JSON.stringify(Object.fromEntries(rest)) : undefined,
  });
  const isJson = response.headers.get("content-type")?.includes("application/json");
  const body = isJson ? (JSON.parse(await response.text()) as Partial<ErrorBody>) : undefined;
  if (response.status === 200 && body) return body;
  const message = `${url.origin} answered ${response.status}, and not as geokey's control does`;
  throw new ApiError(response.status, body?.error?.code ? body.error : { code: "unexpected_response", message });
}
