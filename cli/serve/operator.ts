// Acting on control with the root secret, when no admin token will do.
import { parseEnv } from "node:util";
import type { Client } from "../../sdk/client.ts";
import { UsageError } from "../errors.ts";
import { readText } from "../input.ts";
import { checkControl } from "../launcher/readiness.ts";
import { createFetch, secureUrl } from "../network.ts";
import { note } from "../output.ts";
import { isLocked, lockFolder } from "../state/lock.ts";
import { recoveryClient, Secret } from "../state/secrets.ts";
import { readControlState, withBriefControl } from "./control-state.ts";

const MAX_SECRETS_FILE_BYTES = 64 * 1024;

export interface OperatorTarget {
  state?: string;
  api?: string;
  rootSecretFile?: string;
  caFile?: string;
}

type Work<Result> = (recovery: Client) => Promise<Result>;

export async function asOperator<Result>(target: OperatorTarget, work: Work<Result>): Promise<Result> {
  const { state, api, rootSecretFile, caFile } = target;
  if (state) return onThisHost(state, work);
  if (!api || !rootSecretFile) throw new UsageError("give --state, or else --api and --root-secret-file");
  const variables = parseEnv(await readText(rootSecretFile, MAX_SECRETS_FILE_BYTES)) as NodeJS.Dict<string>;
  const rootSecret = Secret.safeParse(variables.ROOT_SECRET).data;
  if (!rootSecret) throw new UsageError(`${rootSecretFile} has no line ROOT_SECRET= with 32 bytes in base64`);
  const url = secureUrl(api, "--api");
  note(`Target: ${url}`);
  return work(recoveryClient(url, rootSecret, await createFetch(caFile)));
}

/** Whether or not control is running. */
async function onThisHost<Result>(folder: string, work: Work<Result>): Promise<Result> {
  const state = readControlState(folder);
  if (!state) throw new UsageError(`${folder} is not the state folder of \`geokey control serve\``);
  note(`Target: control in ${folder}`);
  if (state.localUrl && (await isLocked(folder)) && (await answers(state.localUrl))) {
    return work(recoveryClient(state.localUrl, state.rootSecret));
  }
  const unlock = await lockFolder(folder);
  return withBriefControl(folder, state.rootSecret, work).finally(unlock);
}

/** A lock outlives a killed control by a moment. */
function answers(url: string): Promise<boolean> {
  return checkControl(url).then(
    () => true,
    () => false,
  );
}
