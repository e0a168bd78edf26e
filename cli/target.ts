// Which control a command talks to, as whom, and about which zone.
import { type Command, Option } from "commander";
import { Id } from "../schemas/names.ts";
import { type Client, createClient, paged } from "../sdk/client.ts";
import { addCommand, type CommonOptions } from "./command.ts";
import { findRunningDev, type RunningDev } from "./dev/running.ts";
import { UsageError } from "./errors.ts";
import { createFetch, type Fetch, secureUrl } from "./network.ts";
import { note } from "./output.ts";
import { checkedToken, readTokenFile } from "./token-file.ts";

export interface ApiOptions extends CommonOptions {
  api?: string;
  tokenFile?: string;
  caFile?: string;
  zone?: string;
}

export interface Target {
  api: string;
  client: Client;
  fetch: Fetch;
  /** Set when the target is the running `geokey dev`. */
  dev?: RunningDev;
}

export interface ZoneTarget extends Target {
  zone: string;
}

export const caFileOption = (): Option =>
  new Option("--ca-file <file>", "also trust the authorities in this PEM file").env("GEOKEY_CA_FILE");

export function addApiCommand(...definition: Parameters<typeof addCommand>): Command {
  return addCommand(...definition)
    .optionsGroup("Connection:")
    .addOption(new Option("--api <url>", "control's address; by default, the running `geokey dev`").env("GEOKEY_API"))
    .option("--token-file <file>", "read the token from a file, not from GEOKEY_TOKEN")
    .addOption(caFileOption())
    .optionsGroup("Options:");
}

export function addZoneCommand(...definition: Parameters<typeof addCommand>): Command {
  const zone = new Option("--zone <zone>", "a zone's id or name; by default, the only one").env("GEOKEY_ZONE");
  return addApiCommand(...definition).addOption(zone);
}

export async function connect(options: ApiOptions): Promise<Target> {
  const { GEOKEY_TOKEN } = process.env;
  const fetch = await createFetch(options.caFile);
  // Set but empty counts as set: a script whose variable went missing must not send real keys to a simulation.
  if (options.api === undefined && GEOKEY_TOKEN === undefined && options.tokenFile === undefined) {
    const dev = findRunningDev();
    if (!dev) throw new UsageError("no `geokey dev` is running; start one, or set GEOKEY_API and GEOKEY_TOKEN");
    return { api: dev.api, client: createClient({ api: dev.api, token: dev.adminToken, fetch }), fetch, dev };
  }
  if (!options.api) throw new UsageError("control's address is missing; set GEOKEY_API or give --api");
  const api = secureUrl(options.api, "control's address");
  if (!options.tokenFile && !GEOKEY_TOKEN) {
    throw new UsageError(`there is no token for ${api}; set GEOKEY_TOKEN or give --token-file`);
  }
  const token = options.tokenFile
    ? await readTokenFile(options.tokenFile)
    : checkedToken(GEOKEY_TOKEN ?? "", "GEOKEY_TOKEN");
  return { api, client: createClient({ api, token, fetch }), fetch };
}

export async function connectToZone(options: ApiOptions): Promise<ZoneTarget> {
  const target = await connect(options);
  return { ...target, zone: await findZone(target, options.zone) };
}

export async function findZone({ client, dev }: Target, wanted = dev?.zoneId): Promise<string> {
  if (wanted === undefined) {
    const [only, another] = (await client.listZones({ limit: 2 })).items;
    if (!only) throw new Error("there is no zone yet; make one with `geokey zone create NAME`");
    if (another) throw new UsageError("there are several zones; set GEOKEY_ZONE or give --zone");
    return only.id;
  }
  if (Id.safeParse(wanted).success) return wanted;
  for await (const zone of paged((cursor) => client.listZones({ cursor, limit: 1000 }))) {
    if (zone.name === wanted) return zone.id;
  }
  throw new Error(`there is no zone "${wanted}"; \`geokey zone list\` shows them`);
}

/** Every command that writes says first where to. */
export function nameTarget<Named extends Target & { zone?: string }>(target: Named): Named {
  const { api, dev, zone } = target;
  note(`Target: ${api}${dev ? " (geokey dev, simulated)" : ""}${zone ? `, zone ${zone}` : ""}`);
  return target;
}

/** A preview of who can open a key is not whole without this. */
export async function controlCaveat(client: Client): Promise<string> {
  const country = (await client.status()).control_country;
  return `Control, ${country ? `in ${country}` : "which has declared no country"}, can open every key.`;
}
