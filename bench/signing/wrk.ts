// Load from wrk. The server has the first core to itself, and wrk the second.
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export interface Target {
  url: string;
  token: string;
  bodies: unknown[];
  signaturesEach: number;
  connections: number;
  /** The process whose processor time is counted. */
  pid: number | undefined;
}

export interface Rate {
  perSecond: number;
  cpuMicroseconds: number;
}

export function pinToFirstCore(pid: number | undefined): void {
  execFileSync("taskset", ["--all-tasks", "--cpu-list", "--pid", "0", String(pid)]);
}

/** Throws unless every answer is a 200 with the right number of signatures. */
export async function measure(target: Target, seconds: number): Promise<Rate> {
  const folder = mkdtempSync(join(tmpdir(), "geokey-wrk-"));
  try {
    const bodies = join(folder, "bodies");
    writeFileSync(bodies, target.bodies.map((body) => JSON.stringify(body)).join("\n"));
    const cpuBefore = cpuMicroseconds(target.pid);
    const { stdout } = await promisify(execFile)("taskset", [
      ...["--cpu-list", "1", "wrk", "-t1", `-c${target.connections}`, `-d${seconds}s`, "--timeout", "30s"],
      ...["-s", join(import.meta.dirname, "requests.lua"), target.url, "--"],
      ...[bodies, "Authorization", `Bearer ${target.token}`, String(target.signaturesEach)],
    ]);
    const { requests, microseconds, failed } = JSON.parse(stdout.trim().split("\n").at(-1) ?? "");
    if (failed > 0 || requests === 0) throw new Error(`${failed} of ${requests} requests to ${target.url} failed`);
    const signatures = requests * target.signaturesEach;
    return {
      perSecond: (signatures / microseconds) * 1e6,
      cpuMicroseconds: (cpuMicroseconds(target.pid) - cpuBefore) / signatures,
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Runs the targets in turn, round after round, so that a noisy moment does not fall on one alone. */
export async function compare(targets: Target[], rounds: number, seconds: number): Promise<Rate[][]> {
  const rates = targets.map((): Rate[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, target] of targets.entries()) {
      const rate = await measure(target, round === 0 ? 1 : seconds);
      if (round > 0) rates[index]?.push(rate);
    }
  }
  return rates;
}

export function residentMegabytes(pid: number | undefined): number {
  return Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

function cpuMicroseconds(pid: number | undefined): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 13) ?? [];
  const MICROSECONDS_PER_TICK = 10_000;
  return (Number(user) + Number(system)) * MICROSECONDS_PER_TICK;
}
