// Control's state folder: `control.json`, which holds the root secret, and `database/`.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Client } from "../../sdk/client.ts";
import { Listener, LOOPBACK } from "../launcher/listener.ts";
import { checkControl } from "../launcher/readiness.ts";
import { controlSite } from "../launcher/sites.ts";
import { Workerd } from "../launcher/workerd.ts";
import { note } from "../output.ts";
import { recoveryClient, Secret } from "../state/secrets.ts";
import { readStored, writeStored } from "../state/stored.ts";
import { Listening } from "./listen-options.ts";

export const DEFAULT_LISTENING: Listening = { host: LOOPBACK, port: 7400 };

const ControlState = z.object({
  rootSecret: Secret,
  listening: Listening,
  adminTokenShown: z.boolean(),
  /** Where commands on this host reach control while it holds the folder's lock. */
  localUrl: z.string().optional(),
});
export type ControlState = z.infer<typeof ControlState>;

export function readControlState(folder: string): ControlState | undefined {
  const state = readStored(join(folder, "control.json"), ControlState);
  if (!state && existsSync(join(folder, "database"))) {
    throw new Error(
      `${folder} has a database but no control.json: it is a colo's, or a restore into it did not finish`,
    );
  }
  return state;
}

export function writeControlState(folder: string, state: ControlState): void {
  writeStored(join(folder, "control.json"), state);
}

/** Runs control on a port that no colo knows, for as long as `work` takes. The caller holds the folder's lock. */
export async function withBriefControl<Result>(
  folder: string,
  rootSecret: string,
  work: (recovery: Client) => Promise<Result>,
): Promise<Result> {
  const listener = await Listener.preferring(0);
  const workerd = new Workerd([controlSite({ folder, rootSecret, listener })], { log: note });
  try {
    await workerd.start();
    await checkControl(listener.url());
    return await work(recoveryClient(listener.url(), rootSecret));
  } finally {
    await workerd.kill();
  }
}
