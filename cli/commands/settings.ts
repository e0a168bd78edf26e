import { Argument, type Command } from "commander";
import { Settings } from "../../schemas/settings.ts";
import { UsageError } from "../errors.ts";
import { printResult, table } from "../output.ts";
import { parseJson } from "../state/stored.ts";
import { type ApiOptions, addApiCommand, connect, nameTarget } from "../target.ts";

const WORDS = new Map([
  ["on", true],
  ["off", false],
  ["none", null],
]);

export function registerSettings(program: Command): void {
  const example = "geokey settings set min-holders 2";
  const settings = addApiCommand(program, "settings", "show control's settings", "geokey settings", example).action(
    async (options: ApiOptions) => print(options, await (await connect(options)).client.getSettings()),
  );
  addApiCommand(settings, "set", "change a setting", example, "geokey settings set rotate-every-days none")
    .addArgument(new Argument("<name>", "the setting").choices(Settings.keyof().options))
    .argument("<value>", "a number, a country code, on, off or none")
    .action((name, text, _, command: Command) => set(name, text, command.optsWithGlobals()));
}

async function set(name: keyof Settings, text: string, options: ApiOptions): Promise<void> {
  const word = text.toLowerCase();
  const value = [WORDS.get(word), parseJson(word), text].find((reading) => reading !== undefined);
  const { error } = Settings.shape[name].safeParse(value);
  if (error) throw new UsageError(`${name} cannot be "${text}": ${error.issues[0]?.message}`);
  print(options, await nameTarget(await connect(options)).client.updateSettings({ [name]: value }));
}

function print(options: ApiOptions, settings: Settings): void {
  const words = new Map<unknown, string>([...WORDS].map(([word, value]) => [value, word]));
  const rows = Object.entries(settings).map(([name, value]) => [name, words.get(value) ?? String(value)]);
  printResult(options, settings, table(rows));
}
