// Control and a fleet of colos on loopback, for `geokey dev` and for tests.
import { join } from "node:path";
import * as z from "zod";
import { ColoSpec } from "../../schemas/fleet.ts";
import { ApiError, type Client, createClient, paged } from "../../sdk/client.ts";
import { Listener, LOOPBACK } from "../launcher/listener.ts";
import { awaitColo, checkControl } from "../launcher/readiness.ts";
import { type ColoOptions, coloSite, controlSite } from "../launcher/sites.ts";
import { Workerd, type WorkerdOptions } from "../launcher/workerd.ts";
import { newSecret, recoveryClient, Secret } from "../state/secrets.ts";
import { readStored, writeStored } from "../state/stored.ts";

const DEFAULT_PORT = 7400;
/** Control enrols one colo at a time, and each then checks the records of all the others. */
const READY_TIMEOUT_MS = { base: 120_000, eachColo: 2000 };

const SavedColo = z.object({ spec: ColoSpec, port: z.int(), secret: Secret, enrolmentToken: z.string() });
const SavedFleet = z.object({
  rootSecret: Secret,
  port: z.int(),
  adminToken: z.string(),
  sign: z.object({ id: z.string(), token: z.string() }).optional(),
  colos: z.record(z.string(), SavedColo),
});
type SavedFleet = z.infer<typeof SavedFleet>;

export interface FleetOptions extends WorkerdOptions {
  folder: string;
  /** Control's port, which the colos' ports follow. 0 keeps the last run's ports, or picks free ones. */
  port?: number;
  controlVars?: Record<string, string>;
}

export interface ColoGroupOptions extends Pick<ColoOptions, "bundle" | "vars"> {
  /** How many processes the colos are shared among. */
  processes?: number;
  /** The simulated round trip between two colos, in milliseconds. */
  delay?(from: ColoSpec, to: ColoSpec): number;
  /** The URL to put in the inventory, where that is not the one on which the colo listens. */
  advertise?(id: string, url: string): string | Promise<string>;
}

export interface RunningColo extends z.infer<typeof SavedColo> {
  url: string;
  folder: string;
  process: Workerd;
}

export function readSavedFleet(folder: string): SavedFleet | undefined {
  return readStored(join(folder, "fleet.json"), SavedFleet);
}

export class LocalFleet {
  readonly api: string;
  readonly control: Workerd;
  readonly colos = new Map<string, RunningColo>();
  zoneId = "";
  readonly #options: FleetOptions;
  readonly #saved: SavedFleet;

  /** Takes control's port, but starts nothing. */
  static async open(options: FleetOptions): Promise<LocalFleet> {
    const { folder, port } = options;
    const saved = readSavedFleet(folder) ?? {
      rootSecret: newSecret(),
      port: port ?? DEFAULT_PORT,
      adminToken: "",
      colos: {},
    };
    const listener = await (port ? Listener.open({ host: LOOPBACK, port }) : Listener.preferring(saved.port));
    return new LocalFleet(options, { ...saved, port: listener.port }, listener);
  }

  private constructor(options: FleetOptions, saved: SavedFleet, listener: Listener) {
    this.#options = options;
    this.#saved = saved;
    this.#save();
    this.api = listener.url();
    const vars = { SIMULATED: "true", ...options.controlVars };
    const folder = join(options.folder, "control");
    this.control = new Workerd([controlSite({ folder, rootSecret: saved.rootSecret, vars, listener })], options);
  }

  get rootSecret(): string {
    return this.#saved.rootSecret;
  }

  get adminToken(): string {
    return this.#saved.adminToken;
  }

  /** Signs anything in the zone, at any colo. */
  get signToken(): string {
    return this.#saved.sign?.token ?? "";
  }

  get admin(): Client {
    return createClient({ api: this.api, token: this.adminToken });
  }

  get urls(): Record<string, string> {
    return Object.fromEntries([...this.colos].map(([id, colo]) => [id, colo.url]).sort());
  }

  /** Starts control, and makes whichever of the zone and its two tokens are missing. */
  async startControl(): Promise<void> {
    await this.control.start();
    await checkControl(this.api);
    if (!(await this.#adminTokenWorks())) {
      const recovery = recoveryClient(this.api, this.rootSecret);
      this.#saved.adminToken = (await recovery.recoverAdmin({ owner: "dev" })).token;
    }
    this.zoneId = (await this.admin.createZone({ name: "dev" })).id;
    await this.#ensureSignToken();
  }

  /** Replaces the sign token if it is gone, as it is after a revocation. */
  async #ensureSignToken(): Promise<void> {
    let present = false;
    for await (const { id } of paged((cursor) => this.admin.listTokens({ cursor, limit: 1000 }))) {
      present ||= id === this.#saved.sign?.id;
    }
    if (!present) {
      const { id, token } = await this.admin.createToken({
        role: "sign",
        zone: this.zoneId,
        scope: "any",
        colos: "any",
      });
      this.#saved.sign = { id, token };
    }
    this.#save();
  }

  /** Enrols the colos that are new, starts those that are neither revoked nor removed, and waits for them. */
  async startColos(specs: ColoSpec[], options: ColoGroupOptions = {}): Promise<void> {
    const placed = await this.#register(specs, options);
    const { processes = 1, delay, bundle, vars } = options;
    const groups = Array.from({ length: Math.min(processes, placed.length) }, (_, group) =>
      placed.filter((_, index) => index % processes === group),
    );
    const peers = [...this.colos.values(), ...placed];
    const starts = groups.map(async (group) => {
      const sites = group.map((colo) => {
        const delays = delay && Object.fromEntries(peers.map((peer) => [peer.url, delay(colo.spec, peer.spec)]));
        return coloSite({ ...colo, id: colo.spec.id, api: this.api, bundle, vars, delays });
      });
      const process = new Workerd(sites, this.#options);
      for (const colo of group) this.colos.set(colo.spec.id, { ...colo, process });
      await process.start();
      await Promise.all(group.map((colo) => this.awaitReady(colo.spec.id)));
    });
    await Promise.all(starts);
  }

  async awaitReady(id: string): Promise<void> {
    const signal = AbortSignal.timeout(READY_TIMEOUT_MS.base + READY_TIMEOUT_MS.eachColo * this.colos.size);
    let reason = "it does not answer";
    const onWaiting = (latest: string): void => {
      reason = latest;
    };
    const refusal = await awaitColo(this.colos.get(id)?.url ?? "", { signal, onWaiting }).catch(() => ({
      message: reason,
    }));
    if (refusal) throw new Error(`${id} cannot serve: ${refusal.message}`);
  }

  /** Nothing is drained: every acknowledged write is already on disk. */
  async stop(): Promise<void> {
    const processes = new Set([...this.colos.values()].map((colo) => colo.process));
    await Promise.all([...processes].map((process) => process.kill()));
    await this.control.kill();
  }

  /** Gives each colo a port, and brings the inventory into line. */
  async #register(
    specs: ColoSpec[],
    { advertise }: ColoGroupOptions,
  ): Promise<(Omit<RunningColo, "process"> & { listener: Listener })[]> {
    const inventory = new Map((await this.admin.getFleet()).colos.map((colo) => [colo.id, colo]));
    const placed = [];
    const uninvited: ColoSpec[] = [];
    for (const [index, spec] of specs.entries()) {
      const listed = inventory.get(spec.id);
      if (listed?.state === "revoked" || listed?.state === "removed") continue;
      const saved = this.#saved.colos[spec.id] ?? { spec, port: 0, secret: newSecret(), enrolmentToken: "" };
      const following = this.#options.port === 0 ? 0 : this.#saved.port + 1 + index;
      const listener = await Listener.preferring(saved.port || following);
      this.#saved.colos[spec.id] = Object.assign(saved, { port: listener.port });
      const url = (await advertise?.(spec.id, listener.url())) ?? listener.url();
      if (!listed || listed.state === "invited") uninvited.push({ ...spec, url });
      else if (listed.url !== url) await this.admin.updateColo({ id: spec.id, url });
      placed.push({ saved, listener });
    }
    const invitations = uninvited.length > 0 ? (await this.admin.addColos({ colos: uninvited })).invitations : [];
    for (const { id, token } of invitations) Object.assign(this.#saved.colos[id] ?? {}, { enrolmentToken: token });
    this.#save();
    return placed.map(({ saved, listener }) => {
      const folder = join(this.#options.folder, "colos", saved.spec.id);
      return { ...saved, listener, folder, url: listener.url() };
    });
  }

  async #adminTokenWorks(): Promise<boolean> {
    try {
      return this.adminToken !== "" && (await this.admin.whoami()).role === "admin";
    } catch (error) {
      if (error instanceof ApiError && error.status === 401) return false;
      throw error;
    }
  }

  #save(): void {
    writeStored(join(this.#options.folder, "fleet.json"), this.#saved);
  }
}
