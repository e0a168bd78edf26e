import type { Command } from "commander";
import { everyItem } from "../../sdk/client.ts";
import { addGroup } from "../command.ts";
import { policyName, printResult, table, unacknowledged } from "../output.ts";
import { type ConsentOptions, requireConsent, yesOption } from "../prompts.ts";
import { type ApiOptions, addZoneCommand, connectToZone, nameTarget } from "../target.ts";

export function registerKey(program: Command): void {
  const key = addGroup(program, "key", "list and delete private keys", "geokey key list --exposed");
  addZoneCommand(key, "list", "list keys, with or without a certificate", "geokey key list --exposed")
    .option("--exposed", "only those that a revoked or removed colo could have opened")
    .action(list);
  addZoneCommand(key, "delete <key-id>", "delete a key that no certificate uses", "geokey key delete KEY_ID")
    .addOption(yesOption())
    .action(remove);
}

async function list(options: ApiOptions & { exposed?: boolean }): Promise<void> {
  const { client, zone } = await connectToZone(options);
  const keys = await everyItem((page) => client.listKeys({ zone, exposed: options.exposed, ...page }));
  const rows = keys.map((key) => [
    key.key_id,
    key.key_type,
    key.retires_at ? `retires ${key.retires_at}` : key.status,
    key.exposed_to.join(",") || "-",
    policyName(key.policy),
  ]);
  printResult(options, keys, table([["KEY ID", "TYPE", "STATUS", "EXPOSED TO", "POLICY"], ...rows]));
}

async function remove(key_id: string, options: ApiOptions & ConsentOptions): Promise<void> {
  const { client, zone } = nameTarget(await connectToZone(options));
  const { key_type, created_at } = await client.getKey({ zone, key_id });
  await requireConsent(options, `Delete the ${key_type} key stored at ${created_at}?`);
  const result = await client.deleteKey({ zone, key_id });
  printResult(options, { key_id, ...result }, [`Deleted key ${key_id}.`, ...unacknowledged(result)]);
}
