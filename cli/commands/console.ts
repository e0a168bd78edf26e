import type { Command } from "commander";
import type { Client } from "../../sdk/client.ts";
import { printResult } from "../output.ts";
import { type ApiOptions, addApiCommand, connect, nameTarget } from "../target.ts";

export function registerConsole(program: Command): void {
  addApiCommand(program, "console", "print a link that signs you in to the console once", "geokey console").action(
    async (options: ApiOptions) => {
      const { api, client } = nameTarget(await connect(options));
      const url = await signInLink(api, client);
      printResult(options, { url }, url);
    },
  );
}

/** The code is in the fragment, which a browser never sends. */
export async function signInLink(api: string, client: Client): Promise<string> {
  return `${api}/#code=${(await client.createSignInCode()).code}`;
}
