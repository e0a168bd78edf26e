import { setTimeout as sleep } from "node:timers/promises";

/** The first result of `attempt` that is not an error. After the timeout, its last error is thrown. */
export async function eventually<Result>(attempt: () => Result | Promise<Result>, timeoutMs = 60_000): Promise<Result> {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(25)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
