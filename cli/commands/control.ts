import { type Command, Option } from "commander";
import { addCommand, addGroup, type CommonOptions } from "../command.ts";
import { listing, printJson, printResult } from "../output.ts";
import { type ConsentOptions, requireConsent, yesOption } from "../prompts.ts";
import { serveControl } from "../serve/control.ts";
import { withListenOptions } from "../serve/listen-options.ts";
import { asOperator, type OperatorTarget } from "../serve/operator.ts";
import { caFileOption } from "../target.ts";
import { checkNewFile, deliverToken } from "../token-file.ts";

type OperatorOptions = CommonOptions & ConsentOptions & OperatorTarget;

export function registerControl(program: Command): void {
  const example =
    "geokey control serve --state control --listen 0.0.0.0:443 --tls-cert fullchain.pem --tls-key privkey.pem";
  const control = addGroup(program, "control", "run the control plane, and recover it on its own host", example);

  withListenOptions(
    addCommand(control, "serve", "run control, the authority and the console (default: on 127.0.0.1:7400)", example),
  ).action(serveControl);

  addOperatorCommand(
    control,
    "admin-token",
    "make an admin token from the root secret",
    "geokey control admin-token --state control --replace",
  )
    .option("--replace", "delete every other admin token")
    .option("--owner <name>", "who answers for it in the audit log")
    .option("--out <file>", "write the secret to a new file, instead of printing it")
    .addOption(yesOption())
    .action(adminToken);

  addOperatorCommand(
    control,
    "accept-gap",
    "finish a restore without the colos that have not sent their records",
    "geokey control accept-gap --state control",
  )
    .addOption(yesOption())
    .action(acceptGap);
}

function addOperatorCommand(...definition: Parameters<typeof addCommand>): Command {
  return addCommand(...definition)
    .addOption(new Option("--state <dir>", "control's state folder").conflicts(["api", "rootSecretFile"]))
    .option("--api <url>", "control's address, where wrangler runs it")
    .option("--root-secret-file <file>", "with --api: a file with the line ROOT_SECRET=...")
    .addOption(caFileOption());
}

async function adminToken(
  options: OperatorOptions & { replace?: boolean; owner?: string; out?: string },
): Promise<void> {
  const { replace, owner, out } = options;
  if (out) checkNewFile(out);
  if (replace) await requireConsent(options, "Delete every other admin token?");
  printJson(deliverToken(await asOperator(options, (recovery) => recovery.recoverAdmin({ replace, owner })), out));
}

async function acceptGap(options: OperatorOptions): Promise<void> {
  await requireConsent(options, "A revocation or deletion that only the missing colos know of will be undone. Go on?");
  const result = await asOperator(options, (recovery) => recovery.acceptGap());
  printResult(options, result, ["The restore goes on.", ...listing("Without the records of", result.skipped)]);
}
