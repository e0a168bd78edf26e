import { mkdirSync } from "node:fs";
import { join } from "node:path";
import lockfile from "proper-lockfile";
import { codeOf } from "../errors.ts";

/** How long after its holder is killed a lock can be taken. */
const STALE_MS = 2500;

const optionsFor = (folder: string): lockfile.CheckOptions => ({ stale: STALE_MS, lockfilePath: join(folder, "lock") });

/** Makes the folder if need be, and holds it until the returned function is called or the process ends. */
export async function lockFolder(folder: string, onLost?: (error: Error) => void): Promise<() => Promise<void>> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    const unlock = await lockfile.lock(folder, {
      ...optionsFor(folder),
      update: 1000,
      retries: { retries: 16, minTimeout: 250, factor: 1 },
      ...(onLost && { onCompromised: () => onLost(new Error(`the lock on ${folder} was taken or removed`)) }),
    });
    // Releasing fails only if the lock was lost, which has been reported.
    return () => unlock().catch(() => {});
  } catch (error) {
    throw codeOf(error) === "ELOCKED" ? new Error(`another geokey is using ${folder}`) : error;
  }
}

export function isLocked(folder: string): Promise<boolean> {
  return lockfile.check(folder, optionsFor(folder));
}
