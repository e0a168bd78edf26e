import { reportFailure } from "../failure.ts";

export interface Lifetime {
  /** These run in reverse order, however the command ends. */
  onStop(cleanUp: () => unknown): void;
  fail(error: Error): void;
}

/** Starts something, keeps it until a signal or a failure, cleans up, and ends the process. */
export async function runUntilStopped(start: (lifetime: Lifetime) => Promise<void>): Promise<never> {
  const cleanUps: (() => unknown)[] = [];
  try {
    await new Promise((resolve, fail) => {
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
      start({ onStop: (cleanUp) => cleanUps.push(cleanUp), fail }).catch(fail);
    });
  } catch (error) {
    process.exitCode = reportFailure(error);
  }
  for (const cleanUp of cleanUps.reverse()) {
    try {
      await cleanUp();
    } catch (error) {
      process.exitCode = reportFailure(error);
    }
  }
  process.exit();
}
