import { spawnSync } from "node:child_process";

/** CI has every client. Elsewhere, a test whose client is missing is reported as skipped. */
export function pathOf(...names: string[]) {
  const found = names.map((name) => spawnSync("which", [name]).stdout.toString().trim()).find(Boolean);
  if (!found && process.env.CI) throw new Error(`${names[0]} is not installed`);
  return found;
}

export const chromiumPath = () => pathOf("chromium", "chromium-browser", "google-chrome");
