import type { Command } from "commander";
import { everyItem } from "../../sdk/client.ts";
import { addGroup } from "../command.ts";
import { printResult, table, unacknowledged } from "../output.ts";
import { type ConsentOptions, requireConsent, yesOption } from "../prompts.ts";
import { type ApiOptions, addApiCommand, connect, connectToZone, nameTarget } from "../target.ts";

export function registerZone(program: Command): void {
  const zone = addGroup(program, "zone", "manage zones, one for each tenant", "geokey zone create shop");
  addApiCommand(zone, "create <name>", "create a zone, and print its id", "geokey zone create shop").action(create);
  addApiCommand(zone, "list", "list the zones that the token can see", "geokey zone list").action(list);
  addApiCommand(zone, "delete <zone>", "delete a zone that has no keys, and its tokens", "geokey zone delete shop")
    .addOption(yesOption())
    .action(remove);
}

async function create(name: string, options: ApiOptions): Promise<void> {
  const zone = await nameTarget(await connect(options)).client.createZone({ name });
  printResult(options, zone, zone.id);
}

async function list(options: ApiOptions): Promise<void> {
  const zones = await everyItem((await connect(options)).client.listZones);
  const rows = zones.map(({ id, name, certificates }) => [id, certificates, name]);
  printResult(options, zones, table([["ID", "CERTIFICATES", "NAME"], ...rows]));
}

async function remove(name: string, options: ApiOptions & ConsentOptions): Promise<void> {
  const { client, zone } = nameTarget(await connectToZone({ ...options, zone: name }));
  await requireConsent(options, `Delete the zone ${name} and its tokens?`);
  const result = await client.deleteZone({ zone });
  printResult(options, { id: zone, ...result }, [`Deleted zone ${zone}.`, ...unacknowledged(result)]);
}
