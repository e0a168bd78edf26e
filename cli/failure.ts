import { CommanderError } from "commander";
import { codeOf, UsageError } from "./errors.ts";
import { note } from "./output.ts";

const SYNTAX_CODES = ["bad_policy", "bad_request"];

/** Says what went wrong, and returns the exit status. */
export function reportFailure(error: unknown): number {
  // Commander has already printed its message or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const { name, message } = error instanceof Error ? error : new Error(String(error));
  note(`geokey: ${name === "ExitPromptError" ? "cancelled" : message}`);
  const badSyntax = error instanceof UsageError || name === "PolicyError" || SYNTAX_CODES.includes(codeOf(error) ?? "");
  return badSyntax ? 2 : 1;
}
