import { type Command, Option } from "commander";
import { Role, SignScope } from "../../schemas/tokens.ts";
import { everyItem } from "../../sdk/client.ts";
import { duration, repeated } from "../arguments.ts";
import { addGroup } from "../command.ts";
import { UsageError } from "../errors.ts";
import { note, printJson, printResult, unacknowledged } from "../output.ts";
import { type ConsentOptions, requireConsent, yesOption } from "../prompts.ts";
import { type ApiOptions, addApiCommand, addZoneCommand, connect, findZone, nameTarget } from "../target.ts";
import { checkNewFile, deliverToken } from "../token-file.ts";
import { tokenTable } from "../token-table.ts";

interface CreateOptions extends ApiOptions {
  role: Role;
  allZones?: boolean;
  colo?: string[];
  anyColo?: boolean;
  scope?: SignScope;
  owner?: string;
  expiresIn?: number;
  out?: string;
}

export function registerToken(program: Command): void {
  const example = "geokey token create --role sign --colo NRT --owner tokyo-proxy --out proxy.token";
  const token = addGroup(program, "token", "manage API and sign tokens", example);
  addZoneCommand(token, "create", "create a token; its secret is shown once", example)
    .addOption(new Option("--role <role>", "what it may do").choices(Role.options).makeOptionMandatory())
    .option("--all-zones", "let it work in every zone, as an admin token does unless given --zone")
    .option("--colo <id>", "a colo at which a sign token may enter; repeatable", repeated)
    .addOption(new Option("--any-colo", "let a sign token enter at any colo").conflicts("colo"))
    .addOption(new Option("--scope <scope>", "what a sign token signs (default: handshake)").choices(SignScope.options))
    .option("--owner <name>", "who answers for it in the audit log")
    .option("--expires-in <duration>", "how long it lasts, such as 12h or 90d", duration)
    .option("--out <file>", "write the secret to a new file, instead of printing it")
    .action(create);
  addApiCommand(token, "list", "list tokens", "geokey token list").action(async (options: ApiOptions) => {
    const tokens = await everyItem((await connect(options)).client.listTokens);
    printResult(options, tokens, tokenTable(tokens));
  });
  addApiCommand(token, "whoami", "describe the token in use", "geokey token whoami").action(async (options) => {
    const own = await (await connect(options)).client.whoami();
    printResult(options, own, tokenTable([own]));
  });
  addApiCommand(token, "delete <id>", "delete a token", "geokey token delete ID").addOption(yesOption()).action(remove);
}

async function create(options: CreateOptions, command: Command): Promise<void> {
  const { role, scope, owner, expiresIn, out } = options;
  const colos = options.anyColo ? "any" : options.colo;
  if (role === "sign" && !colos) throw new UsageError("say where a sign token may enter: --colo ID, or --any-colo");
  if (role === "sign" && options.allZones) throw new UsageError("a sign token belongs to one zone");
  const zoneGiven = command.getOptionValueSource("zone") === "cli";
  if (options.allZones && zoneGiven) throw new UsageError("give --zone or --all-zones, not both");
  const everyZone = options.allZones || (role === "admin" && !zoneGiven);
  if (out) checkNewFile(out);
  const target = await connect(options);
  const zone = everyZone ? undefined : await findZone(target, options.zone);
  const expires_at = expiresIn ? new Date(Date.now() + expiresIn).toISOString() : undefined;
  const issued = await nameTarget({ ...target, zone }).client.createToken({
    role,
    zone,
    scope,
    colos,
    owner,
    expires_at,
  });
  printJson(deliverToken(issued, out));
}

async function remove(id: string, options: ApiOptions & ConsentOptions): Promise<void> {
  const { client } = nameTarget(await connect(options));
  // Looked up here so that a secret given by mistake goes into no URL.
  const token = (await everyItem(client.listTokens)).find((listed) => listed.id === id);
  if (!token) throw new Error("there is no token with that id; `geokey token list` shows the ids");
  note(tokenTable([token]));
  await requireConsent(options, "Delete this token?");
  const result = await client.deleteToken({ id });
  printResult(options, { id, ...result }, [`Deleted token ${id}.`, ...unacknowledged(result)]);
}
