import type { Command } from "commander";
import { ErrorBody } from "../../schemas/errors.ts";
import type { Colo } from "../../schemas/fleet.ts";
import type { Status } from "../../schemas/progress.ts";
import type { Fetch } from "../network.ts";
import { count, printResult, table } from "../output.ts";
import { isSigning } from "../signing/colo-client.ts";
import { parseJson } from "../state/stored.ts";
import { type ApiOptions, addApiCommand, connect } from "../target.ts";

const PROBE_TIMEOUT_MS = 5000;
const PROBES_AT_ONCE = 32;
/** Tokens expire by each machine's own clock. */
const MAX_SKEW_MS = 30_000;

interface Check {
  name: string;
  /** Absent when all is well. */
  problem?: string;
}

export function registerDoctor(program: Command): void {
  addApiCommand(
    program,
    "doctor",
    "check from here that control and each colo are reachable, trusted and on time",
    "geokey doctor",
  ).action(doctor);
}

async function doctor(options: ApiOptions): Promise<void> {
  const { api, client, fetch } = await connect(options);
  const checks: Check[] = [{ name: "control", problem: await probe(fetch, `${api}/healthz`) }];
  try {
    const [status, { colos }] = await Promise.all([client.status(), client.getFleet()]);
    checks.push({ name: "token" }, ...checkStatus(status));
    const waiting = colos.filter(isSigning);
    while (waiting.length > 0) {
      checks.push(
        ...(await Promise.all(waiting.splice(0, PROBES_AT_ONCE).map((colo) => checkColo(fetch, colo, status)))),
      );
    }
  } catch (error) {
    checks.push({ name: "token", problem: (error as Error).message });
  }
  const problems = checks.filter((check) => check.problem).length;
  if (problems > 0) process.exitCode = 1;
  printResult(options, { ok: problems === 0, checks }, [
    ...table(checks.map(({ name, problem }) => [problem ? "FAIL" : "ok", name, problem ?? ""])),
    `${count(checks.length, "check")}, ${count(problems, "problem")}.`,
  ]);
}

function checkStatus({ restoring, pending_keys, exposed_keys }: Status): Check[] {
  const problems = [
    ...(pending_keys > 0 ? [`${count(pending_keys, "key")} that no holder has opened`] : []),
    ...(exposed_keys > 0 ? [`${count(exposed_keys, "exposed key")} to replace`] : []),
  ];
  return [
    { name: "feed", problem: restoring ? `a restore waits for ${restoring.waiting_for.join(", ")}` : undefined },
    { name: "keys", problem: problems.join("; ") || undefined },
  ];
}

async function checkColo(fetch: Fetch, colo: Colo & { url: string }, status: Status): Promise<Check> {
  const problems = [
    await probe(fetch, `${colo.url}/readyz`),
    !colo.live && `it has not reached control since ${colo.last_seen ?? "it enrolled"}`,
    status.colos.wrong_generation.includes(colo.id) && "it is on the wrong generation",
  ];
  return { name: `colo ${colo.id}`, problem: problems.filter(Boolean).join("; ") || undefined };
}

/** Returns what is wrong, if anything. No token is sent. */
async function probe(fetch: Fetch, url: string): Promise<string | undefined> {
  try {
    const response = await fetch(new URL(url), { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
    const refusal = ErrorBody.safeParse(parseJson(await response.text())).data?.error.message;
    if (response.status !== 200) return refusal ?? `${url} answered ${response.status}`;
    const skew = Date.parse(response.headers.get("date") ?? "") - Date.now();
    if (Number.isNaN(skew)) return `${url} does not tell its time`;
    if (Math.abs(skew) <= MAX_SKEW_MS) return undefined;
    return `its clock is ${Math.round(Math.abs(skew) / 1000)} s ${skew > 0 ? "ahead of" : "behind"} this machine's`;
  } catch (error) {
    return (error as Error).message;
  }
}
