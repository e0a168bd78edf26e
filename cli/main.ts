import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { exampleHelp } from "./command.ts";
import { codeOf } from "./errors.ts";
import { reportFailure } from "./failure.ts";

/** Only the command that is asked for is loaded. */
const commands = new Map<string, () => Promise<(program: Command) => void>>([]);

const program = new Command("geokey")
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions()
  .addHelpText("after", exampleHelp(["geokey dev      # a simulated fleet", "geokey demo     # in another terminal"]))
  .exitOverride();

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : reportFailure(error)));

try {
  const asked = commands.get(process.argv[2] ?? "");
  for (const load of asked ? [asked] : commands.values()) (await load())(program);
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}
