import type { Command } from "commander";
import type { Status } from "../../schemas/progress.ts";
import { describeGenerations, describeWork, followProgress } from "../fleet/progress.ts";
import { printResult, table } from "../output.ts";
import { type ApiOptions, addApiCommand, connect } from "../target.ts";

export function registerStatus(program: Command): void {
  addApiCommand(program, "status", "show generations, work in progress and colo health", "geokey status --wait")
    .option("--wait", "follow the work in progress until it is done")
    .action(async (options: ApiOptions & { wait?: boolean }) => {
      const { api, client } = await connect(options);
      const status = await (options.wait ? followProgress(client) : client.status());
      printResult(options, status, describeStatus(api, status));
    });
}

function describeStatus(api: string, status: Status): string[] {
  const { colos, position, restoring } = status;
  const rows = [
    [
      "Control",
      `${api}${status.simulated ? " (simulated)" : ""}, in ${status.control_country ?? "no declared country"}`,
    ],
    ["Signing key", status.signing_key],
    ["Feed", `epoch ${position.epoch}, record ${position.number}`],
    ["Generation", describeGenerations(status)],
    ["Work", status.settled ? "none" : describeWork(status)],
    ["Colos", `${colos.serving} serving, ${colos.live} live`],
    ["Offline", colos.offline.join(", ")],
    ["Wrong generation", colos.wrong_generation.join(", ")],
    ["Policy keys", String(status.policy_keys)],
    ["Pending keys", status.pending_keys ? `${status.pending_keys}, which no holder has opened` : ""],
    ["Exposed keys", status.exposed_keys ? `${status.exposed_keys}; see \`geokey key list --exposed\`` : ""],
    [
      "Restoring",
      restoring ? `nothing is published until these send their records: ${restoring.waiting_for.join(", ")}` : "",
    ],
  ];
  return table(rows.filter(([, value]) => value));
}
