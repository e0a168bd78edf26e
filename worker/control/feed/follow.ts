import { isAfter } from "../../../core/records.ts";
import type { ParsedInput } from "../../../schemas/api.ts";
import type { FeedPage } from "../../../schemas/feed.ts";
import { restoreState } from "../backup/restore-state.ts";
import type { ControlPlane } from "../control.ts";
import { Refusal } from "../refusal.ts";
import { readPage } from "./page.ts";

const SHORT_POLL_MS = 1000;

export async function followFeed(
  control: ControlPlane,
  colo: string,
  { after, wait_ms }: ParsedInput<"followFeed">,
): Promise<FeedPage> {
  const restore = restoreState(control);
  if (restore) {
    const wanted = restore.phase === "merging" && !restore.heard.includes(colo);
    if (!wanted) await control.presence.until(() => !restoreState(control), Math.min(wait_ms, SHORT_POLL_MS));
    // The head lies ahead, so that no colo, least of all a revoked one, takes this for having caught up.
    const head = { ...after, number: after.number + 1 };
    const send_records_after = wanted ? (restore.received?.[colo] ?? restore.backup) : null;
    return { records: [], through: after, head, challenges: [], send_records_after };
  }
  if (isAfter(after, control.head)) {
    throw new Refusal(
      "conflict",
      "this colo is ahead of control, whose database was rolled back; restore it from a backup instead",
    );
  }

  control.presence.sight(colo, after);
  const page = readPage(control, colo, after);
  // Only a colo that has just called is known to be alive, so one that wakes from waiting gets no challenge.
  if (isAfter(page.head, page.through)) return page;
  const { challenges, deferred } = control.challenges.assign(control, colo);
  if (page.records.length > 0 || challenges.length > 0 || after.epoch !== page.head.epoch)
    return { ...page, challenges };

  control.presence.sight(colo, page.through);
  await control.presence.park(colo, deferred ? Math.min(wait_ms, SHORT_POLL_MS) : wait_ms);
  // The colo may have been revoked while it waited.
  if (!control.inventory.isEnrolled(colo)) throw new Refusal("forbidden", "this colo was revoked or removed");
  return readPage(control, colo, page.through);
}
