import { setTimeout as sleep } from "node:timers/promises";
import { Option } from "commander";
import type { Status } from "../../schemas/progress.ts";
import { ApiError, type Client } from "../../sdk/client.ts";
import { count, listing, note } from "../output.ts";

const POLL_MS = 300;
/** Control resumes its work after a restart, so it may be away this long. */
const OUTAGE_MS = 30_000;

export interface WaitOptions {
  wait?: boolean;
}

export const noWaitOption = (): Option => new Option("--no-wait", "do not follow the work; control finishes it anyway");

/** Reports control's remaining work as it changes, until there is none. */
export async function followProgress(client: Client): Promise<Status> {
  let shown = "";
  for (let answeredAt = Date.now(); ; await sleep(POLL_MS)) {
    let line = "control does not answer; trying again";
    try {
      const status = await client.status();
      if (status.settled) return status;
      answeredAt = Date.now();
      line = describeWork(status);
    } catch (error) {
      if (error instanceof ApiError && error.status < 500) throw error;
      if (Date.now() - answeredAt > OUTAGE_MS) {
        throw new Error(`${(error as Error).message}. The change is stored; follow it with \`geokey status --wait\``);
      }
    }
    if (line !== shown) note(`  ${line}`);
    shown = line;
  }
}

export function describeGenerations({ generations }: Status): string {
  return generations
    .filter(({ state }) => state !== "destroyed")
    .map(({ generation, state }) => `${generation} ${state}`)
    .join(", ");
}

export function describeWork(status: Status): string {
  const { colo_keys, policy_keys, data_keys, waiting_for } = status.work;
  const waiting = status.restoring?.waiting_for ?? waiting_for;
  return [
    status.restoring ? "restoring" : `generation ${describeGenerations(status)}`,
    ...(colo_keys > 0 ? [`${count(colo_keys, "colo key")} to issue`] : []),
    ...(policy_keys > 0 ? [`${count(policy_keys, "policy key")} to wrap`] : []),
    ...(data_keys > 0 ? [`${count(data_keys, "data key")} to re-wrap`] : []),
    ...(waiting.length > 8 ? [`waiting for ${waiting.length} colos`] : listing("waiting for", waiting)),
  ].join("; ");
}
