import { openSync, writeSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Command } from "commander";
import { modelledRtt } from "../../core/latency/index.ts";
import type { ColoSpec } from "../../schemas/fleet.ts";
import { port } from "../arguments.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { awaitKvBacklog } from "../dev/backlog.ts";
import { LocalFleet, readSavedFleet } from "../dev/fleet.ts";
import { announceDev, DEFAULT_DEV_FOLDER, withdrawDev } from "../dev/running.ts";
import type { StartPage } from "../dev/sample-page.ts";
import { UsageError } from "../errors.ts";
import { loadFleetFile } from "../fleet/fleet-file.ts";
import { packagePath } from "../launcher/sites.ts";
import { count, note, printResult, table } from "../output.ts";
import { type Lifetime, runUntilStopped } from "../serve/lifetime.ts";
import { lockFolder } from "../state/lock.ts";
import { signInLink } from "./console.ts";

const MAX_PROCESSES = 4;

interface DevOptions extends CommonOptions {
  fleet?: string;
  state: string;
  port?: number;
  latency?: boolean;
  tls?: string;
}

export function registerDev(program: Command): void {
  addCommand(program, "dev", "run control and a simulated fleet on this machine", "geokey dev --latency --tls NRT")
    .option("--fleet <file>", "a CSV file of colos, in place of the demo fleet")
    .option("--state <dir>", "where the fleet keeps its state", DEFAULT_DEV_FOLDER)
    .option("--port <n>", "control's port; 0 picks free ports (default: the last one used, or 7400)", port)
    .option("--latency", "delay each link between colos by its estimated round trip")
    .option("--tls <colo>", "serve a sample page through geokey-tls at this colo")
    .action((options: DevOptions) => runUntilStopped((lifetime) => startDev(options, lifetime)));
}

async function startDev(options: DevOptions, lifetime: Lifetime): Promise<void> {
  const { state: folder } = options;
  const specs = await chooseColos(options);
  const samplePage = options.tls ? await planSamplePage(options.tls, specs) : undefined;
  lifetime.onStop(await lockFolder(folder, lifetime.fail));
  withdrawDev(folder);

  const logFile = join(folder, "dev.log");
  const descriptor = openSync(logFile, "w", 0o600);
  const log = (line: string): void => void writeSync(descriptor, `${line}\n`);
  note(`Starting control and ${count(specs.length, "colo")}`);
  // Round trips measured on loopback mean something to the estimator only when the links are delayed.
  const controlVars = { SIMULATED: options.latency ? "latency" : "true" };
  const fleet = await LocalFleet.open({ folder, port: options.port, controlVars, log, onCrash: lifetime.fail });
  lifetime.onStop(() => fleet.stop());
  await fleet.startControl();
  await fleet.startColos(specs, {
    processes: Math.min(availableParallelism(), MAX_PROCESSES),
    delay: options.latency ? modelledRtt : undefined,
  });
  await awaitKvBacklog(fleet);
  const page = await samplePage?.(fleet, { folder, log, lifetime });

  const { api, adminToken, signToken, zoneId, urls: colos } = fleet;
  const link = await signInLink(api, fleet.admin);
  lifetime.onStop(() => withdrawDev(folder));
  announceDev(folder, { api, adminToken, signToken, zoneId, colos, pid: process.pid });
  const geokey = commandName();
  printResult(options, { api, console: link, zoneId, colos, page }, [
    `geokey dev is ready: control and ${count(fleet.colos.size, "simulated colo")} on this machine.\n`,
    ...table([
      ["  Console", link],
      ["  Tokens", join(folder, "dev.json")],
      ["  Log", logFile],
      ...(page ? [["  Sample page", `curl --cacert ${page.certificate} ${page.url}`]] : []),
    ]),
    `\nThe link signs you in once; \`${geokey} console\` prints another. Next, in a second terminal:\n`,
    `  ${geokey} demo\n`,
  ]);
}

/** What the user types to run this copy of geokey. */
function commandName(): string {
  if (relative(".", packagePath("")) === "") return "bin/geokey";
  return process.env.npm_command ? "npx geokey" : "geokey";
}

/** A state folder keeps the fleet that it was made with: its colos have enrolled, and hold keys. */
async function chooseColos({ fleet: file, state }: DevOptions): Promise<ColoSpec[]> {
  const saved = Object.values(readSavedFleet(state)?.colos ?? {}).map((colo) => colo.spec);
  if (!file && saved.length > 0) return saved;
  const given = await loadFleetFile(file ?? packagePath("cli/dev/demo-fleet.csv"));
  const byId = new Map(given.map((spec) => [spec.id, JSON.parse(JSON.stringify(spec))]));
  const differing = saved.find((spec) => !isDeepStrictEqual(spec, byId.get(spec.id)));
  if (differing) {
    throw new UsageError(
      `${state} holds another fleet: ${file} changes or lacks its colo ${differing.id}. Give a new --state folder`,
    );
  }
  return given;
}

/** Checks everything that `--tls` needs before anything is started. */
async function planSamplePage(colo: string, specs: ColoSpec[]): Promise<StartPage> {
  const spec = specs.find(({ id }) => id === colo.toUpperCase());
  if (!spec) throw new UsageError(`the fleet has no colo ${colo}; it has ${specs.map(({ id }) => id).join(", ")}`);
  return (await import("../dev/sample-page.ts")).prepareSamplePage(spec);
}
