// Builds and runs geokey-tls. Imports nothing from Vitest, so that the benchmark can use it.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export const run = promisify(execFile);

export interface Terminator {
  port: number;
  metricsUrl: string;
  process: ChildProcess;
  /** All that it has written to stderr. */
  log(): string;
  /** Resolves to the exit code. */
  exited: Promise<number | null>;
  kill(): Promise<unknown>;
}

/** Builds the crate as `geokey dev --tls` and the benchmark do, and returns the path of each executable by name. */
export async function buildExecutables(...flags: string[]): Promise<Record<string, string>> {
  const args = [
    "build",
    "--release",
    "--package",
    "geokey-tls",
    "--message-format",
    "json-render-diagnostics",
    ...flags,
  ];
  const { stdout } = await run("cargo", args, { cwd: join(import.meta.dirname, "../.."), maxBuffer: 1 << 26 });
  const messages = stdout.trim().split("\n");
  const built = messages.map((line) => JSON.parse(line)).filter((message) => message.executable);
  return Object.fromEntries(built.map(({ target, executable }) => [target.name, executable]));
}

/** Listens on a free loopback port. Rejects with the exit code and stderr if it exits instead. */
export async function startTerminator(executable: string, args: string[], token?: string): Promise<Terminator> {
  const child = spawn(executable, ["--listen", "127.0.0.1:0", ...args], { env: { GEOKEY_TOKEN: token } });
  const killNow = (): boolean => child.kill("SIGKILL");
  process.once("exit", killNow);
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const exited = once(child, "close").then(([code]) => {
    process.off("exit", killNow);
    return code as number | null;
  });
  const ready = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  if (!Array.isArray(ready)) throw new Error(`exit ${ready}: ${log}`);
  const { listen, metrics } = JSON.parse(ready[0]);
  return {
    port: Number(listen.split(":").at(-1)),
    metricsUrl: `http://${metrics}`,
    process: child,
    log: () => log,
    exited,
    kill: () => {
      killNow();
      return exited;
    },
  };
}
