// Control and a small fleet on real workerd processes. Needs `node scripts/build.ts workers`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type * as z from "zod";
import { type ColoGroupOptions, LocalFleet } from "../../cli/dev/fleet.ts";
import type { Workerd } from "../../cli/launcher/workerd.ts";
import { ColoSpec } from "../../schemas/fleet.ts";

export { bundleWorker } from "../../scripts/build/bundle.ts";

export const CITIES = {
  FRA: { city: "Frankfurt", country: "DE", lat: 50.11, lon: 8.68 },
  AMS: { city: "Amsterdam", country: "NL", lat: 52.37, lon: 4.9 },
  WAW: { city: "Warsaw", country: "PL", lat: 52.23, lon: 21.01 },
  MAD: { city: "Madrid", country: "ES", lat: 40.42, lon: -3.7 },
  CDG: { city: "Paris", country: "FR", lat: 48.86, lon: 2.35 },
  LHR: { city: "London", country: "GB", lat: 51.51, lon: -0.13 },
  NRT: { city: "Tokyo", country: "JP", lat: 35.68, lon: 139.69 },
  SIN: { city: "Singapore", country: "SG", lat: 1.35, lon: 103.82 },
  IAD: { city: "Ashburn", country: "US", lat: 39.04, lon: -77.49 },
  SJC: { city: "San Jose", country: "US", lat: 37.34, lon: -121.89 },
};

/** A name from `CITIES`, or a whole inventory row with an upper-case id. */
export type TestColo = keyof typeof CITIES | z.input<typeof ColoSpec>;

export interface TestFleetOptions extends Omit<ColoGroupOptions, "processes"> {
  colos?: TestColo[];
  /** A process for each colo. Control always has its own. */
  separate?: boolean;
  minHolders?: number;
  controlVars?: Record<string, string>;
}

export type TestFleet = Awaited<ReturnType<typeof startFleet>>;

export async function startFleet(options: TestFleetOptions = {}) {
  const { colos = ["FRA", "AMS", "WAW", "CDG", "NRT"], separate, minHolders, controlVars, ...group } = options;
  const folder = mkdtempSync(join(tmpdir(), "geokey-fleet-"));
  const logs: string[] = [];
  const fleet = await LocalFleet.open({
    folder,
    port: 0,
    log: (line) => logs.push(line),
    controlVars: { MIN_HOLDERS: String(minHolders ?? ""), ...controlVars },
  });
  const stop = async () => {
    await fleet.stop();
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    await fleet.startControl();
    await fleet.startColos(colos.map(specOf), { ...group, processes: separate ? colos.length : 1 });
  } catch (error) {
    await stop();
    throw new Error(`the fleet did not start:\n${logs.slice(-20).join("\n")}`, { cause: error });
  }

  const colo = (id: string) => {
    const running = fleet.colos.get(id);
    if (!running) throw new Error(`the fleet has no colo ${id}`);
    const sharing = [...fleet.colos].filter(([, other]) => other.process === running.process);
    const ready = () => Promise.all(sharing.map(([other]) => fleet.awaitReady(other)));
    const { url, folder, secret, enrolmentToken } = running;
    return Object.assign(handleOf(running.process, ready), { url, folder, secret, enrolmentToken });
  };
  const { api, admin, adminToken, signToken, zoneId, rootSecret, urls } = fleet;
  return {
    api,
    admin,
    adminToken,
    signToken,
    zoneId,
    rootSecret,
    urls,
    folder,
    logs,
    /** The environment in which the CLI works on this fleet. */
    env: { GEOKEY_API: api, GEOKEY_TOKEN: adminToken, GEOKEY_ZONE: zoneId },
    control: handleOf(fleet.control, async () => {}),
    colo,
    /** Enrols and starts one more colo, in a process of its own. */
    async addColo(added: TestColo, own: ColoGroupOptions = {}) {
      const spec = specOf(added);
      await fleet.startColos([spec], { ...group, ...own });
      Object.assign(urls, fleet.urls);
      return colo(spec.id);
    },
    stop,
  };
}

export function specOf(colo: TestColo): ColoSpec {
  return ColoSpec.parse(typeof colo === "string" ? { id: colo, ...CITIES[colo] } : colo);
}

function handleOf(workerd: Workerd, ready: () => Promise<unknown>) {
  const signal = (name: NodeJS.Signals) => {
    if (!workerd.pid) throw new Error("the process is not running");
    process.kill(workerd.pid, name);
  };
  return {
    get pid() {
      return workerd.pid;
    },
    kill: () => workerd.kill(),
    drain: () => workerd.stop(),
    freeze: () => signal("SIGSTOP"),
    thaw: () => signal("SIGCONT"),
    /** Kills the process if it runs, and starts it on the same port and state. */
    async restart(workerdArguments: string[] = []) {
      await workerd.kill();
      await workerd.start(workerdArguments);
      await ready();
    },
  };
}
