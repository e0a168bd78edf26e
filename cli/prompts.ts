import { Option } from "commander";
import { UsageError } from "./errors.ts";
import { printable } from "./output.ts";

export interface ConsentOptions {
  yes?: boolean;
  dryRun?: boolean;
}

export const yesOption = (): Option => new Option("-y, --yes", "do not ask first");
export const dryRunOption = (): Option => new Option("--dry-run", "show what would change, and stop");

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** For what cannot be undone: a script must pass `--yes`. */
export async function requireConsent(options: ConsentOptions, question: string): Promise<void> {
  if (!options.yes && !isInteractive()) {
    throw new UsageError(`${question} There is no terminal to ask on, so nothing was changed; pass --yes to go ahead`);
  }
  await offerToCancel(options, question);
}

/** For what destroys nothing: a person is asked, and a script goes ahead. */
export async function offerToCancel(options: ConsentOptions, question: string): Promise<void> {
  if (options.yes || !isInteractive()) return;
  const { default: confirm } = await import("@inquirer/confirm");
  const agreed = await confirm({ message: printable(question), default: false }, { output: process.stderr });
  if (!agreed) throw new Error("cancelled; nothing was changed");
}

export async function askPassword(message: string): Promise<string> {
  const { default: password } = await import("@inquirer/password");
  return password({ message: printable(message) }, { output: process.stderr });
}
