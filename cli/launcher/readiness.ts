import { setTimeout as sleep } from "node:timers/promises";
import type { ErrorBody } from "../../schemas/errors.ts";
import { parseJson } from "../state/stored.ts";

/** Polls slow down, since dozens of colos may be starting on the same cores. */
const POLL_MS = { first: 50, last: 800 };

export interface ReadinessOptions {
  signal?: AbortSignal;
  /** Told why the colo is not ready, each time that it says so. */
  onWaiting?(reason: string): void;
}

/** Has control open its database, which it refuses if that is newer or was made with another root secret. */
export async function checkControl(url: string): Promise<void> {
  const response = await fetch(`${url}/healthz`);
  const text = await response.text();
  if (response.ok) return;
  throw new Error(
    `control cannot start: ${(parseJson(text) as Partial<ErrorBody> | undefined)?.error?.message ?? text}`,
  );
}

/** Starts a colo's follower and waits for it. Returns control's refusal, if that is final. */
export async function awaitColo(
  url: string,
  { signal, onWaiting }: ReadinessOptions = {},
): Promise<ErrorBody["error"] | undefined> {
  for (let pause = POLL_MS.first; ; pause = Math.min(2 * pause, POLL_MS.last)) {
    const response = await fetch(`${url}/readyz`, { signal });
    const { error } = (await response.json()) as Partial<ErrorBody>;
    if (error?.code !== "not_ready") return error;
    onWaiting?.(error.message);
    await sleep(pause, undefined, { signal });
  }
}
