import { type Command, Option } from "commander";
import { once } from "../arguments.ts";
import { UsageError } from "../errors.ts";
import { pointAt } from "../policy-error.ts";

export interface PolicyOptions {
  policy?: string;
  everywhere?: boolean;
}

export function withPolicyOptions(command: Command): Command {
  return command
    .option("--policy <text>", "where the key may be opened", once("--policy", "join the two with `and` or `or`"))
    .addOption(new Option("--everywhere", "let every colo open the key").conflicts("policy"));
}

/** Null means everywhere, which the user must ask for. */
export function chosenPolicy({ policy, everywhere }: PolicyOptions): string | null {
  if (everywhere) return null;
  if (policy?.trim()) return policy;
  throw new UsageError('say where the key may be opened: --policy "region: EU", or --everywhere');
}

/** If control refuses the policy, shows where. */
export function underPolicy<Result>(policy: string | null, request: Promise<Result>): Promise<Result> {
  return request.catch((error) => Promise.reject(pointAt(policy ?? "", error)));
}
