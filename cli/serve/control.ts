import { fstatSync } from "node:fs";
import { checkControl } from "../launcher/readiness.ts";
import { controlSite } from "../launcher/sites.ts";
import { note, printResult } from "../output.ts";
import { lockFolder } from "../state/lock.ts";
import { newSecret, recoveryClient } from "../state/secrets.ts";
import { DEFAULT_LISTENING, readControlState, writeControlState } from "./control-state.ts";
import { prepareHost } from "./host.ts";
import { runUntilStopped } from "./lifetime.ts";
import { chooseListening, type ListenOptions } from "./listen-options.ts";

export function serveControl(options: ListenOptions): Promise<never> {
  return runUntilStopped(async (lifetime) => {
    const { state: folder } = options;
    lifetime.onStop(await lockFolder(folder, lifetime.fail));
    const saved = readControlState(folder);
    const host = await prepareHost(chooseListening(options, saved?.listening ?? DEFAULT_LISTENING), lifetime);
    const { rootSecret = newSecret(), adminTokenShown = false } = saved ?? {};
    const state = { rootSecret, adminTokenShown, listening: host.listening, localUrl: host.localUrl };
    // A new root secret is on disk before anything is sealed under it. An old folder is left as it is if refused.
    if (!saved) writeControlState(folder, state);
    await host.start((ports) => [controlSite({ folder, rootSecret, ...ports })]);
    await checkControl(host.localUrl);

    const wanted = !adminTokenShown && !stdoutIsJournal();
    const adminToken = wanted ? (await recoveryClient(host.localUrl, rootSecret).recoverAdmin()).token : undefined;
    writeControlState(folder, { ...state, adminTokenShown: true });
    printResult(options, { api: host.url, adminToken }, [
      `Control is listening on ${host.url}`,
      ...(adminToken ? [`The first admin token, shown only this once: ${adminToken}`] : []),
    ]);
    if (!adminTokenShown && !wanted) note(`For an admin token, run \`geokey control admin-token --state ${folder}\``);
  });
}

/** A token must not go into systemd's log. systemd.exec(5) defines this test. */
function stdoutIsJournal(): boolean {
  const { dev, ino } = fstatSync(process.stdout.fd);
  return process.env.JOURNAL_STREAM === `${dev}:${ino}`;
}
