import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";

/** Starts a process that ends with this one, even if this one is killed outright. */
export function spawnTied(command: string, args: string[], options: SpawnOptions): ChildProcess {
  // Detached, so that Ctrl-C reaches only the launcher, which stops its children in order.
  const child = spawn(command, args, { ...options, detached: true });
  if (child.pid === undefined) return child;
  // The read fails when the kernel closes our end of the pipe. It succeeds if the child went first.
  const watchdog = spawn("/bin/sh", ["-c", 'read _ || kill -9 "$0"', String(child.pid)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // A service manager signals the watchdog too, and it may be gone.
  watchdog.stdin.on("error", () => {});
  child.once("exit", () => watchdog.stdin.end("\n"));
  return child;
}

export function hasEnded(child: ChildProcess): boolean {
  return child.pid === undefined || child.exitCode !== null || child.signalCode !== null;
}

/** Asks the process to drain, and kills it if it has not ended after `graceMs`. */
export async function endChild(child: ChildProcess, graceMs: number): Promise<void> {
  if (hasEnded(child)) return;
  const ended = new Promise((resolve) => child.once("exit", resolve));
  const deadline = setTimeout(() => child.kill("SIGKILL"), graceMs);
  child.kill(graceMs > 0 ? "SIGTERM" : "SIGKILL");
  await ended;
  clearTimeout(deadline);
}
