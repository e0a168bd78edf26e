// Each new colo copies every other's record to its KV. Hundreds doing so in one process leave it no time for requests.
import { setTimeout as sleep } from "node:timers/promises";
import type { LocalFleet } from "./fleet.ts";

const HARMLESS_BACKLOG = 100;
const POLL_MS = 500;

/** A colo that is getting requests copies slowest, so one in each process speaks for the rest. */
export async function awaitKvBacklog({ colos, adminToken }: LocalFleet): Promise<void> {
  if (colos.size <= HARMLESS_BACKLOG) return;
  const urlByProcess = new Map([...colos.values()].map(({ process, url }) => [process, url]));
  const waits = [...urlByProcess.values()].map(async (url) => {
    while ((await backlogOf(url, adminToken)) > HARMLESS_BACKLOG) await sleep(POLL_MS);
  });
  await Promise.all(waits);
}

async function backlogOf(url: string, token: string): Promise<number> {
  const response = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
  const text = await response.text();
  const backlog = /^geokey_kv_lag (\d+)$/m.exec(text)?.[1];
  if (backlog === undefined) throw new Error(`${url} gives no metrics: ${text}`);
  return Number(backlog);
}
