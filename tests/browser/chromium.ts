import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** The system's Chromium; Playwright's own is never downloaded. */
export function chromiumPath(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`the console's tests need one of ${NAMES.join(", ")} on PATH`);
  return found;
}
