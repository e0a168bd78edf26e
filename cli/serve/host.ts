// What `control serve` and `colo serve` have in common: ports, TLS, and a workerd that drains on the way out.
import { Listener } from "../launcher/listener.ts";
import type { Ports } from "../launcher/sites.ts";
import { type Site, Workerd } from "../launcher/workerd.ts";
import { readCaFile } from "../network.ts";
import { note } from "../output.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Listening } from "./listen-options.ts";
import { checkTlsFiles, watchTlsFiles } from "./tls-files.ts";

/** Short, because nothing accepts connections meanwhile, and long polls would use any time allowed. */
const RELOAD_DRAIN_MS = 1000;

export interface Host {
  url: string;
  localUrl: string;
  /** With the port that was picked, if 0 was asked for. */
  listening: Listening;
  /** Runs each site in a process of its own. */
  start(sites: (ports: Ports) => Site[]): Promise<void>;
}

/** Checks the files and takes the ports, so that a mistake shows before anything is stored. */
export async function prepareHost(listening: Listening, lifetime: Lifetime): Promise<Host> {
  const { tls, caFile } = listening;
  if (caFile) await readCaFile(caFile);
  const chain = tls && (await checkTlsFiles(tls));
  const listener = await Listener.open(listening);
  const local = await Listener.preferring(0);
  return {
    url: listener.url(tls ? "https" : "http"),
    localUrl: local.url(),
    listening: { ...listening, port: listener.port },
    async start(sites): Promise<void> {
      const options = { log: note, onCrash: lifetime.fail, caFile };
      const processes = sites({ listener, local, tls }).map((site) => new Workerd([site], options));
      const startAll = (): Promise<unknown> => Promise.all(processes.map((workerd) => workerd.start()));
      const stopAll = (graceMs?: number): Promise<unknown> =>
        Promise.all(processes.map((workerd) => workerd.stop(graceMs)));
      let stopping = false;
      lifetime.onStop(() => {
        stopping = true;
        return stopAll();
      });
      await startAll();
      if (!tls || !chain) return;
      const reload = async (): Promise<void> => {
        await stopAll(RELOAD_DRAIN_MS);
        if (stopping) return;
        await startAll();
        // A colo's follower starts with the first request for it.
        await (await fetch(`${local.url()}/readyz`)).arrayBuffer();
      };
      watchTlsFiles(tls, chain, reload).catch(lifetime.fail);
    },
  };
}
