import type { Command } from "commander";
import { describeGenerations, followProgress, noWaitOption, type WaitOptions } from "../fleet/progress.ts";
import { count, listing, note, printResult } from "../output.ts";
import { type ConsentOptions, dryRunOption, offerToCancel, yesOption } from "../prompts.ts";
import { type ApiOptions, addApiCommand, connect, nameTarget } from "../target.ts";

export function registerRotate(program: Command): void {
  addApiCommand(program, "rotate", "replace the master key with a new generation", "geokey rotate --yes")
    .addOption(dryRunOption())
    .addOption(yesOption())
    .addOption(noWaitOption())
    .action(rotate);
}

async function rotate(options: ApiOptions & ConsentOptions & WaitOptions): Promise<void> {
  const { client } = nameTarget(await connect(options));
  const preview = await client.rotate({ dry_run: true });
  const lines = [
    `Generation ${preview.generation} issues ${count(preview.colo_keys, "colo key")} and re-wraps ${count(preview.policy_keys, "policy key")}.`,
    ...listing("Offline, to catch up later", preview.offline),
  ];
  if (options.dryRun) return printResult(options, preview, lines);
  note(lines);
  await offerToCancel(options, "Rotate the master key?");
  const rotation = await client.rotate();
  const status = await (options.wait ? followProgress(client) : client.status());
  printResult(options, { ...rotation, settled: status.settled }, `Generation ${describeGenerations(status)}.`);
}
