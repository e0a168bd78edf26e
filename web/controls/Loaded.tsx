import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ApiError } from "../../sdk/client.ts";
import { Button } from "./Button.tsx";
import { Notice } from "./Notice.tsx";

export interface Query<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): unknown;
}

/** Shows the last good data while a refresh fails, unless control says that the thing is gone. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children(data: Data): ReactNode }): ReactNode {
  const gone = query.error instanceof ApiError && query.error.code === "not_found";
  if (query.data !== undefined && !gone) return children(query.data);
  if (!query.error) return <Loading />;
  return (
    <Notice tone="danger" title="This could not be loaded">
      <p>{query.error.message}</p>
      <Button onClick={() => query.refetch()}>Try again</Button>
    </Notice>
  );
}

/** The same query, without what was cached before this component appeared. */
export function fresh<Data>({ data, error, refetch, isFetchedAfterMount }: UseQueryResult<Data>): Query<Data> {
  return { data: isFetchedAfterMount ? data : undefined, error, refetch };
}

export function Loading(): ReactNode {
  return (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <div className="muted">{children}</div>}
    </div>
  );
}
