import { parseArgs } from "node:util";
import { geokey } from "../../tests/cli/run.ts";
import { upload } from "../../tests/edge/client.ts";
import { startFleet } from "../../tests/support/fleet.ts";
import { TestCa } from "../../tests/support/openssl.ts";
import { figure, machine, median, printTable } from "../report.ts";
import { addFillers } from "../scale/filler.ts";
import { management, type Operation, POLICIES, uploads } from "./operations.ts";

const { values } = parseArgs({
  options: { runs: { type: "string", default: "3" }, certificates: { type: "string", default: "2000" } },
  strict: false,
});
const fleet = await startFleet({ colos: ["FRA", "NRT"], minHolders: 1 });
const ca = new TestCa();

async function run(args: string[]): Promise<void> {
  const { status, stderr } = await geokey(args, { env: fleet.env });
  if (status !== 0) throw new Error(`geokey ${args[0]} ended with ${status}:\n${stderr}`);
}

/** The median milliseconds of the command and of the API. */
async function measure(operation: Operation): Promise<string[]> {
  const cells = [];
  for (const way of ["command", "api"]) {
    const samples = [];
    while (samples.length < Number(values.runs)) {
      const { command, api } = await operation();
      const job = way === "api" ? api : () => run(command);
      if (!job) break;
      const started = performance.now();
      await job();
      samples.push(performance.now() - started);
    }
    cells.push(samples.length > 0 ? figure(median(samples)) : "");
  }
  return cells;
}

async function measureAll(operations: Record<string, Operation>): Promise<string[][]> {
  const rows = [];
  for (const [name, operation] of Object.entries(operations)) rows.push([name, ...(await measure(operation))]);
  return rows;
}

try {
  console.log(machine());
  for (const policy of POLICIES) await upload(fleet, policy);
  const uploading = Object.entries(uploads(fleet, ca));
  const common = { ...Object.fromEntries(uploading.splice(1, 1)), ...(await management(fleet, ca)) };
  const few = await measureAll(common);
  const files = await measureAll({ "--version": () => ({ command: ["--version"] }), ...Object.fromEntries(uploading) });

  await addFillers(fleet, Number(values.certificates));
  const many = await measureAll(common);

  printTable("Milliseconds, by kind of file", ["", "Command", "API"], files);
  printTable(
    `Milliseconds, with under 50 certificates and with ${values.certificates} more`,
    ["", "Command, few", "API, few", "Command, many", "API, many"],
    few.map((row, index) => [...row, ...(many[index] ?? []).slice(1)]),
  );
} finally {
  await fleet.stop();
  ca.remove();
}
