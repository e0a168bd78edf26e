// How other commands find a running `geokey dev`.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod";
import { readStored, writeStored } from "../state/stored.ts";

export const DEFAULT_DEV_FOLDER = ".geokey";

const RunningDev = z.object({
  api: z.string(),
  adminToken: z.string(),
  signToken: z.string(),
  zoneId: z.string(),
  colos: z.record(z.string(), z.string()),
  pid: z.int().positive(),
});
export type RunningDev = z.infer<typeof RunningDev>;

const Pointer = z.object({ folder: z.string() });

export function announceDev(folder: string, dev: RunningDev): void {
  writeStored(pointerPath(), { folder: resolve(folder) });
  writeStored(join(folder, "dev.json"), dev);
}

export function withdrawDev(folder: string): void {
  for (const path of [join(folder, "dev.json"), pointerPath()]) rmSync(path, { force: true });
}

/** The one whose state is in the current folder, or else the user's most recently started. */
export function findRunningDev(): RunningDev | undefined {
  const pointers = existsSync(pointerFolder()) ? readdirSync(pointerFolder()) : [];
  const folders = pointers
    .filter((name) => /^\d+\.json$/.test(name) && isOurs(Number.parseInt(name, 10)))
    .map((name) => join(pointerFolder(), name))
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)
    .flatMap((path) => readStored(path, Pointer)?.folder ?? []);
  // Only folders that a pointer names: a dev.json in a downloaded project must not decide where keys go.
  const here = folders.filter((folder) => folder === resolve(DEFAULT_DEV_FOLDER));
  for (const folder of [...here, ...folders]) {
    const dev = readStored(join(folder, "dev.json"), RunningDev);
    if (dev && isOurs(dev.pid)) return dev;
  }
  return undefined;
}

function pointerFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "geokey", "dev");
}

function pointerPath(): string {
  return join(pointerFolder(), `${process.pid}.json`);
}

function isOurs(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
