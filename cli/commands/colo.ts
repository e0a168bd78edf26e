import { type Command, Option } from "commander";
import type { Colo, ColoChange } from "../../schemas/fleet.ts";
import type { FleetEffect } from "../../schemas/progress.ts";
import { decimal, labels, once, wholeNumber } from "../arguments.ts";
import { addCommand, addGroup } from "../command.ts";
import { UsageError } from "../errors.ts";
import { addChangeCommand, type ChangeOptions, changeFleet } from "../fleet/changes.ts";
import { addColo, importColos } from "../fleet/joining.ts";
import { noWaitOption } from "../fleet/progress.ts";
import { printResult, table } from "../output.ts";
import { withListenOptions } from "../serve/listen-options.ts";
import { type ApiOptions, addApiCommand, connect, nameTarget } from "../target.ts";

export function registerColo(program: Command): void {
  const addExample =
    "geokey colo add VIE --city Vienna --country AT --lat 48.21 --lon 16.37 --url https://vie.example.com --out vie.token";
  const colo = addGroup(program, "colo", "add, run and retire colos", addExample);

  withPlaceOptions(addChangeCommand(colo, "add <id>", "add a colo, and print its enrolment token", addExample), true)
    .option("--relay", "a colo that holds no restricted key, and only forwards")
    .option("--out <file>", "write the token to a new file, instead of printing it")
    .action(addColo);

  addChangeCommand(colo, "import <file>", "add the colos in a fleet file", "geokey colo import fleet.csv --out tokens")
    .option("--out <dir>", "write the tokens to a new folder, instead of printing them")
    .action(importColos);

  withListenOptions(
    addCommand(
      colo,
      "serve",
      "run a colo; later starts need only --state",
      "geokey colo serve --state vie --api https://geokey.example.com --token-file vie.token \\",
      "  --listen 0.0.0.0:443 --tls-cert fullchain.pem --tls-key privkey.pem",
    )
      .option("--api <url>", "control's address")
      .option("--token-file <file>", "the enrolment token from `geokey colo add`")
      .option("--workers <n>", "how many processes, and so cores, to use (default: 1)", wholeNumber(1, 256))
      .option("--peer-limit <n>", "the most forwards in flight to one peer, in each process", wholeNumber(1, 1e6))
      .option("--zone-limit <n>", "the most forwards in flight for one zone, in each process", wholeNumber(1, 1e6)),
  ).action(async (options) => (await import("../serve/colo.ts")).serveColo(options));

  addApiCommand(colo, "list", "list the inventory", "geokey colo list").action(list);

  withPlaceOptions(
    addChangeCommand(colo, "set <id>", "move or relabel a colo", "geokey colo set VIE --label security=high"),
    false,
  )
    .addOption(noWaitOption())
    .action(set);

  addChangeCommand(colo, "drain <id>", "stop sending forwards to a colo", "geokey colo drain VIE").action(
    (id, options) => update(id, { draining: true }, options, { verb: "Drain", done: "Draining" }),
  );
  addChangeCommand(colo, "undrain <id>", "put a drained colo back in service", "geokey colo undrain VIE").action(
    (id, options) => update(id, { draining: false }, options, { verb: "Undrain", done: "Back in service" }),
  );

  addChangeCommand(colo, "remove <id>", "retire a colo, and replace the keys that it held", "geokey colo remove VIE")
    .addOption(noWaitOption())
    .action(remove);

  addChangeCommand(
    colo,
    "revoke [id...]",
    "shut colos out at once, and list the keys that they could have opened",
    "geokey colo revoke VIE",
    "geokey colo revoke --country RU",
  )
    .option(
      "--country <code>",
      "every colo in a country and its territories",
      once("--country", "revoke one country at a time"),
    )
    .addOption(noWaitOption())
    .action(revoke);
}

function withPlaceOptions(command: Command, mandatory: boolean): Command {
  const place = [
    new Option("--city <name>", "the colo's city"),
    new Option("--country <code>", "its ISO 3166-1 alpha-2 code"),
    new Option("--lat <degrees>", "its latitude").argParser(decimal),
    new Option("--lon <degrees>", "its longitude").argParser(decimal),
    new Option("--url <url>", "where other colos reach it"),
  ];
  for (const option of place) command.addOption(option.makeOptionMandatory(mandatory));
  return command.option("--label <label=values>", "values apart by commas, or none to remove it; repeatable", labels);
}

async function list(options: ApiOptions): Promise<void> {
  const { colos } = await (await connect(options)).client.getFleet();
  const rows = colos.map((colo) => [
    colo.id,
    colo.city,
    colo.country,
    describeState(colo),
    colo.generations.join(",") || "-",
    colo.url ?? "-",
    Object.entries(colo.labels)
      .map(([label, values]) => `${label}=${values.join(",")}`)
      .join(" "),
  ]);
  printResult(options, colos, table([["ID", "CITY", "COUNTRY", "STATE", "GENERATION", "URL", "LABELS"], ...rows]));
}

function describeState({ state, live, relay }: Colo): string {
  const offline = (state === "serving" || state === "draining") && !live;
  return [state, ...(relay ? ["relay"] : []), ...(offline ? ["offline"] : [])].join(", ");
}

function set(id: string, options: ChangeOptions & ColoChange & { label?: ColoChange["labels"] }): Promise<void> {
  const { city, country, lat, lon, url, label } = options;
  const change = { city, country, lat, lon, url, labels: label };
  if (Object.values(change).every((value) => value === undefined)) {
    throw new UsageError("say what to change: --city, --country, --lat, --lon, --url or --label");
  }
  return update(id, change, options, { verb: "Change", done: "Changed" });
}

async function update(
  id: string,
  change: ColoChange,
  options: ChangeOptions,
  words: { verb: string; done: string },
): Promise<void> {
  const target = nameTarget(await connect(options));
  await changeFleet(target, options, {
    ...words,
    // A colo cannot be made to forget a key that it gains.
    irreversible: (preview: FleetEffect) => preview.new_generation || preview.gained.total > 0,
    send: (request) => target.client.updateColo({ id, ...change, ...request }),
  });
}

async function remove(id: string, options: ChangeOptions): Promise<void> {
  const target = nameTarget(await connect(options));
  await changeFleet(target, options, {
    verb: "Remove",
    done: "Removed",
    retires: true,
    irreversible: () => true,
    send: (request) => target.client.removeColo({ id, ...request }),
  });
}

async function revoke(colos: string[], options: ChangeOptions & { country?: string }): Promise<void> {
  const { country } = options;
  if (colos.length === 0 && !country) throw new UsageError("name the colos to revoke, or give --country");
  const target = nameTarget(await connect(options));
  await changeFleet(target, options, {
    verb: "Revoke",
    done: "Revoked",
    retires: true,
    irreversible: () => true,
    send: (request) => target.client.revokeColos({ colos, country, ...request }),
  });
}
