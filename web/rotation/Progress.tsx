import { type ReactNode, useState } from "react";
import type { Status } from "../../schemas/progress.ts";
import { ColoIds } from "../controls/Facts.tsx";
import { count } from "../controls/format.ts";
import { fresh, Loaded } from "../controls/Loaded.tsx";
import { Notice } from "../controls/Notice.tsx";
import { useStatus } from "../session/queries.ts";

/** What control has left to do after a rotation, revocation or join. */
export function Progress(): ReactNode {
  // A status from before the change would call it finished.
  const query = fresh(useStatus());
  return (
    <Loaded query={query}>
      {({ settled, work }) =>
        settled ? <Notice tone="good" title="Settled: control has no work left" /> : <Remaining work={work} />
      }
    </Loaded>
  );
}

function Remaining({ work }: { work: Status["work"] }): ReactNode {
  const left = work.colo_keys + work.policy_keys + work.data_keys + work.waiting_for.length;
  const [most, setMost] = useState(left);
  if (left > most) setMost(left);
  return (
    <Notice title="In progress">
      <progress aria-label="Work done" max={most + 1} value={most - left} />
      <ul>
        {work.colo_keys > 0 && <li>{count(work.colo_keys, "colo key")} to issue</li>}
        {work.policy_keys > 0 && <li>{count(work.policy_keys, "policy key")} to re-wrap</li>}
        {work.data_keys > 0 && <li>{count(work.data_keys, "data key")} to re-wrap</li>}
        {work.waiting_for.length > 0 && (
          <li>
            Waiting for <ColoIds ids={work.waiting_for} />
          </li>
        )}
      </ul>
      Control carries on if you leave this page.
    </Notice>
  );
}
