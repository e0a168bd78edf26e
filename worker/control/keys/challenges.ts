import type { KeyName } from "../../../schemas/feed.ts";
import type { ControlPlane } from "../control.ts";

/** Enough that one slow holder does not delay an upload, and few enough that most holders never open the key. */
const PROVERS_AT_ONCE = 2;
const LEASE_MS = 1500;
const RETRY_MS = 30_000;
const MAX_PENDING_CONSIDERED = 1000;
const MAX_PER_POLL = 50;

const nameOf = ({ zone, key_id }: KeyName): string => `${zone}/${key_id}`;

/** Spreads the proving of pending keys over their holders. Forgetting all of it only causes some repeats. */
export class Challenges {
  /** For each pending key, when each colo was last asked. */
  readonly #asked = new Map<string, Map<string, number>>();

  /** `deferred` says that other holders were asked, and this one should call again soon in case they fail. */
  assign(control: ControlPlane, colo: string): { challenges: KeyName[]; deferred: boolean } {
    const now = control.now();
    const challenges: KeyName[] = [];
    let deferred = false;
    for (const key of pendingKeysHeldBy(control, colo)) {
      const asked = this.#asked.get(nameOf(key)) ?? new Map<string, number>();
      if (now - (asked.get(colo) ?? 0) < RETRY_MS) continue;
      const busy = [...asked.values()].filter((time) => now - time < LEASE_MS).length >= PROVERS_AT_ONCE;
      if (busy || challenges.length === MAX_PER_POLL) {
        deferred = true;
        continue;
      }
      this.#asked.set(nameOf(key), asked.set(colo, now));
      challenges.push(key);
    }
    return { challenges, deferred };
  }

  forget(key: KeyName): void {
    this.#asked.delete(nameOf(key));
  }
}

function pendingKeysHeldBy(control: ControlPlane, colo: string): KeyName[] {
  return control.db
    .all<KeyName & { abe_policy: string }>(
      "SELECT zone, key_id, abe_policy FROM keys JOIN policies USING (policy) WHERE NOT proved ORDER BY created_at DESC LIMIT ?",
      MAX_PENDING_CONSIDERED,
    )
    .filter(({ abe_policy }) =>
      control.inventory.satisfying(abe_policy).some(({ id, spec }) => id === colo && !spec.relay),
    )
    .map(({ zone, key_id }) => ({ zone, key_id }));
}
