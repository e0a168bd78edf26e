import type { Command } from "commander";

export interface CommonOptions {
  json?: boolean;
}

/** Adds a command that takes `--json`, and whose help ends with examples. */
export function addCommand(parent: Command, usage: string, description: string, ...examples: string[]): Command {
  return parent
    .command(usage)
    .description(description)
    .option("--json", "print the result as JSON")
    .addHelpText("after", exampleHelp(examples));
}

/** Adds a command that only holds others. */
export function addGroup(parent: Command, name: string, description: string, ...examples: string[]): Command {
  return parent.command(name).description(description).addHelpText("after", exampleHelp(examples));
}

export function exampleHelp(examples: string[]): string {
  return `\nExample:\n${examples.map((example) => `  ${example}`).join("\n")}`;
}
