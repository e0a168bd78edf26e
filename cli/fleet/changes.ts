// Every change to the fleet goes the same way: preview, consent, change, progress.

import type { Command } from "commander";
import type { FleetEffect, KeyRef, KeySample } from "../../schemas/progress.ts";
import type { Client } from "../../sdk/client.ts";
import { everyItem } from "../../sdk/client.ts";
import { count, listing, note, policyName, printResult, table, unacknowledged } from "../output.ts";
import { type ConsentOptions, dryRunOption, offerToCancel, requireConsent, yesOption } from "../prompts.ts";
import { type ApiOptions, addApiCommand, controlCaveat, type Target } from "../target.ts";
import { tokenTable } from "../token-table.ts";
import { followProgress, type WaitOptions } from "./progress.ts";

const KEYS_IN_PREVIEW = 20;

export type ChangeOptions = ApiOptions & ConsentOptions & WaitOptions;

export interface FleetChange<Effect extends FleetEffect = FleetEffect> {
  /** Completes "... FRA?" */
  verb: string;
  /** Whether a script needs `--yes`. */
  irreversible(preview: Effect): boolean;
  send(request: { dry_run: boolean }): Promise<Effect>;
}

export function addChangeCommand(...definition: Parameters<typeof addApiCommand>): Command {
  return addApiCommand(...definition)
    .addOption(dryRunOption())
    .addOption(yesOption());
}

/** Returns nothing under `--dry-run`, having printed the preview. */
export async function previewAndSend<Effect extends FleetEffect>(
  client: Client,
  options: ChangeOptions,
  change: FleetChange<Effect>,
): Promise<Effect | undefined> {
  const preview = await change.send({ dry_run: true });
  const lines = [...describeEffect(preview), await controlCaveat(client)];
  if (options.dryRun) return void printResult(options, preview, lines);
  note(lines);
  const ask = change.irreversible(preview) ? requireConsent : offerToCancel;
  await ask(
    options,
    `${change.verb} ${preview.colos.length === 1 ? preview.colos[0] : count(preview.colos.length, "colo")}?`,
  );
  return change.send({ dry_run: false });
}

export async function changeFleet(
  { client }: Target,
  options: ChangeOptions,
  change: FleetChange & { done: string; retires?: boolean },
): Promise<void> {
  const effect = await previewAndSend(client, options, change);
  if (!effect) return;
  if (change.retires) effect.exposed = await everyExposedKey(client, effect);
  // Printed before the wait, so that an interrupted command has still said what was exposed.
  printResult(options, effect, [
    ...listing(change.done, effect.colos),
    ...keyLines("Could already have opened", effect.exposed, Number.POSITIVE_INFINITY),
    ...unacknowledged(effect),
  ]);
  if (options.wait) await followProgress(client);
}

/** Control's answer names only the first keys. */
async function everyExposedKey(client: Client, { colos, exposed }: FleetEffect): Promise<KeySample> {
  if (exposed.keys.length === exposed.total) return exposed;
  note(`Done. Listing ${count(exposed.total, "exposed key")}`);
  const keys: KeyRef[] = [];
  for (const { id: zone } of await everyItem(client.listZones)) {
    const marked = await everyItem((page) => client.listKeys({ zone, exposed: true, ...page }));
    for (const { key_id, policy, exposed_to } of marked) {
      if (exposed_to.some((colo) => colos.includes(colo))) keys.push({ zone, key_id, policy });
    }
  }
  return { total: keys.length, keys };
}

function describeEffect(effect: FleetEffect): string[] {
  const { colos, gained, exposed, short_policies, new_generation, replaced_policy_keys, disabled_tokens } = effect;
  return [
    ...listing("Colos", colos),
    ...keyLines("Will be able to open", gained, KEYS_IN_PREVIEW),
    ...keyLines("Could already have opened", exposed, KEYS_IN_PREVIEW),
    ...(gained.total + exposed.total === 0 ? ["No key gains or loses a holder."] : []),
    ...(new_generation ? [`Starts a new generation, and replaces ${count(replaced_policy_keys, "policy key")}.`] : []),
    ...(disabled_tokens.length > 0 ? ["Disables these sign tokens:", ...indent(tokenTable(disabled_tokens))] : []),
    ...short_policies.map(
      ({ policy, holders }) =>
        `Warning: "${policyName(policy)}" is left with ${count(holders, "holder")}, under min-holders.`,
    ),
  ];
}

function keyLines(heading: string, { total, keys }: KeySample, most: number): string[] {
  if (total === 0) return [];
  const rows = keys.slice(0, most).map(({ zone, key_id, policy }) => [zone, key_id, policyName(policy)]);
  const rest = total > rows.length ? [`and ${total - rows.length} more; see \`geokey key list\``] : [];
  return [
    `${heading} ${count(total, "key")}:`,
    ...indent([...table([["ZONE", "KEY ID", "POLICY"], ...rows]), ...rest]),
  ];
}

function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
