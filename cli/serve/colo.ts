import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { readEnrolmentToken } from "../../core/enrolment.ts";
import { UsageError } from "../errors.ts";
import { awaitColo } from "../launcher/readiness.ts";
import { coloSite, spreadColo } from "../launcher/sites.ts";
import { secureUrl } from "../network.ts";
import { note, printResult } from "../output.ts";
import { lockFolder } from "../state/lock.ts";
import { newSecret, Secret } from "../state/secrets.ts";
import { readStored, writeStored } from "../state/stored.ts";
import { readTokenFile } from "../token-file.ts";
import { prepareHost } from "./host.ts";
import { type Lifetime, runUntilStopped } from "./lifetime.ts";
import { chooseListening, Listening, type ListenOptions } from "./listen-options.ts";

const Tuning = z.object({ workers: z.int(), peerLimit: z.int(), zoneLimit: z.int() }).partial();

interface ColoOptions extends ListenOptions, z.infer<typeof Tuning> {
  api?: string;
  tokenFile?: string;
}

const ColoState = z.object({
  api: z.string(),
  /** Kept for good, because it pins control's signing key. */
  enrolmentToken: z.string(),
  secret: Secret,
  enrolled: z.boolean(),
  listening: Listening,
  ...Tuning.shape,
});
type ColoState = z.infer<typeof ColoState>;

export function serveColo(options: ColoOptions): Promise<never> {
  return runUntilStopped(async (lifetime) => {
    const { state: folder } = options;
    const path = join(folder, "colo.json");
    lifetime.onStop(await lockFolder(folder, lifetime.fail));
    const chosen = await chooseState(options, readStored(path, ColoState));
    const { colo: id } = readEnrolmentToken(chosen.enrolmentToken);
    const host = await prepareHost(chosen.listening, lifetime);
    const state = { ...chosen, listening: host.listening };
    writeStored(path, state);
    // All that a colo has stored before it enrols is an earlier refusal, which may no longer hold.
    if (!state.enrolled) rmSync(join(folder, "database"), { recursive: true, force: true });
    const { workers = 1, peerLimit, zoneLimit } = state;
    const colo = {
      id,
      folder,
      ...state,
      vars: { PEER_LIMIT: peerLimit?.toString(), ZONE_LIMIT: zoneLimit?.toString() },
    };
    const bridge = workers > 1 ? privateSocketPath(lifetime) : undefined;
    await host.start((ports) =>
      bridge ? spreadColo({ ...colo, ...ports }, workers, bridge) : [coloSite({ ...colo, ...ports })],
    );

    const reasons = new Set<string>();
    const refusal = await awaitColo(host.localUrl, {
      onWaiting(reason) {
        if (!reasons.has(reason)) note(`Waiting: ${reason}`);
        reasons.add(reason);
      },
    });
    if (refusal) throw new Error(`${id} cannot serve: ${refusal.message}`);
    writeStored(path, { ...state, enrolled: true });
    printResult(options, { id, url: host.url, api: state.api }, `Colo ${id} is serving on ${host.url}`);
  });
}

/** Not in the state folder, whose path may be too long for a socket. */
function privateSocketPath(lifetime: Lifetime): string {
  const folder = mkdtempSync(join(tmpdir(), "geokey-"));
  lifetime.onStop(() => rmSync(folder, { recursive: true }));
  return join(folder, "bridge");
}

async function chooseState(options: ColoOptions, saved?: ColoState): Promise<ColoState> {
  const { state: folder, tokenFile } = options;
  if (!saved && existsSync(join(folder, "database"))) {
    throw new Error(`${folder} has a database but no colo.json; give a colo's own folder, or an empty one`);
  }
  const api = options.api ?? saved?.api;
  // A service keeps its options, and an operator may well delete a token that has been used.
  const spent = saved?.enrolled && tokenFile !== "-" && !existsSync(tokenFile ?? "");
  const enrolmentToken = tokenFile && !spent ? await readTokenFile(tokenFile) : saved?.enrolmentToken;
  const listening = saved?.listening ?? options.listen;
  if (!api || !enrolmentToken || !listening) {
    throw new UsageError("a colo's first start needs --api, --token-file and --listen");
  }
  if (saved?.enrolled && enrolmentToken !== saved.enrolmentToken) {
    const { colo } = readEnrolmentToken(saved.enrolmentToken);
    throw new UsageError(`${folder} belongs to colo ${colo}, which enrolled with another token; give an empty folder`);
  }
  return {
    ...saved,
    ...Tuning.parse(options),
    api: secureUrl(api, "--api"),
    enrolmentToken,
    secret: saved?.secret ?? newSecret(),
    enrolled: saved?.enrolled ?? false,
    listening: chooseListening(options, listening),
  };
}
