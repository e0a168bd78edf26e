import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { exampleHelp } from "./command.ts";
import { codeOf } from "./errors.ts";
import { reportFailure } from "./failure.ts";

/** Only the command that is asked for is loaded. */
const commands = new Map<string, () => Promise<(program: Command) => void>>([
  ["dev", async () => (await import("./commands/dev.ts")).registerDev],
  ["demo", async () => (await import("./commands/demo.ts")).registerDemo],
  ["cert", async () => (await import("./commands/cert.ts")).registerCert],
  ["policy", async () => (await import("./commands/policy.ts")).registerPolicy],
  ["key", async () => (await import("./commands/key.ts")).registerKey],
  ["sign", async () => (await import("./commands/sign.ts")).registerSign],
  ["zone", async () => (await import("./commands/zone.ts")).registerZone],
  ["token", async () => (await import("./commands/token.ts")).registerToken],
  ["console", async () => (await import("./commands/console.ts")).registerConsole],
  ["colo", async () => (await import("./commands/colo.ts")).registerColo],
  ["control", async () => (await import("./commands/control.ts")).registerControl],
  ["status", async () => (await import("./commands/status.ts")).registerStatus],
  ["settings", async () => (await import("./commands/settings.ts")).registerSettings],
  ["rotate", async () => (await import("./commands/rotate.ts")).registerRotate],
  ["audit", async () => (await import("./commands/audit.ts")).registerAudit],
  ["backup", async () => (await import("./commands/backup.ts")).registerBackup],
  ["restore", async () => (await import("./commands/backup.ts")).registerRestore],
  ["doctor", async () => (await import("./commands/doctor.ts")).registerDoctor],
  ["abe", async () => (await import("./commands/abe.ts")).registerAbe],
]);

const program = new Command("geokey")
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions()
  .addHelpText("after", exampleHelp(["geokey dev      # a simulated fleet", "geokey demo     # in another terminal"]))
  .exitOverride();

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : reportFailure(error)));

try {
  const [first = ""] = process.argv.slice(2);
  const asked = commands.get(first);
  const needed = asked ? [asked] : first === "--version" ? [] : commands.values();
  for (const load of needed) (await load())(program);
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}
