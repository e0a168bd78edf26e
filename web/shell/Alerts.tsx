import type { ReactNode } from "react";
import { Link } from "wouter";
import { ColoIds } from "../controls/Facts.tsx";
import { count } from "../controls/format.ts";
import { Notice } from "../controls/Notice.tsx";
import { useStatus } from "../session/queries.ts";

/** What needs attention on every page. */
export function Alerts(): ReactNode {
  const { data: status, isRefetchError } = useStatus();
  if (!status) return null;
  return (
    <div className="alerts">
      {isRefetchError && (
        <Notice tone="warning" title="Control is not answering">
          What you see may be out of date. Colos keep signing without it.
        </Notice>
      )}
      {status.restoring && (
        <Notice tone="warning" title="Control is being restored">
          It publishes nothing until it has merged the records of <ColoIds ids={status.restoring.waiting_for} />.
        </Notice>
      )}
      {status.exposed_keys > 0 && (
        <Notice tone="danger">
          {count(status.exposed_keys, "key")} could have been opened by a colo that should no longer have access.{" "}
          <Link href="/keys/exposed">See exposed keys</Link>
        </Notice>
      )}
    </div>
  );
}
