import { accessSync, constants, existsSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { UsageError } from "./errors.ts";
import { readText } from "./input.ts";
import { parseJson } from "./state/stored.ts";

const MAX_TOKEN_FILE_BYTES = 4 * 1024 * 1024;

/** The file holds a token alone, or the JSON that `token create` or `colo add` printed. */
export async function readTokenFile(path: string): Promise<string> {
  const text = await readText(path, MAX_TOKEN_FILE_BYTES);
  return checkedToken(String((parseJson(text) as { token?: unknown } | undefined)?.token ?? text), path);
}

/** Checked here because `fetch` quotes a header that it cannot send. */
export function checkedToken(text: string, source: string): string {
  if (!/^[\w.-]{1,500}$/.test(text.trim())) throw new UsageError(`${source} does not hold a token`);
  return text.trim();
}

/** Called before a secret is made, since it cannot be shown a second time. */
export function checkNewFile(path: string): void {
  if (existsSync(path)) throw new UsageError(`${path} already exists`);
  if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`there is no folder ${dirname(path)}`);
  }
  accessSync(dirname(path), constants.W_OK);
}

/** What to print of a new token: everything, or all but the secret once that is in `path`. */
export function deliverToken(issued: { token: string }, path?: string): object {
  if (!path) return issued;
  writeFileSync(path, `${issued.token}\n`, { mode: 0o600, flag: "wx" });
  return { ...issued, token: undefined, token_file: path };
}
