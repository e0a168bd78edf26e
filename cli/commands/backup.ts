import type { Command } from "commander";
import { addCommand, type CommonOptions } from "../command.ts";
import { count, note, printResult } from "../output.ts";
import { type ApiOptions, addApiCommand, connect, nameTarget } from "../target.ts";

export function registerBackup(program: Command): void {
  addApiCommand(
    program,
    "backup",
    "write control's state and root secret to one encrypted file",
    'geokey backup --recipient "$(age-keygen -y backup.key)" --out geokey.age',
  )
    .requiredOption("--recipient <key>", "the age public key to encrypt to")
    .requiredOption("--out <file>", "the file to write, or to replace once the new backup is whole")
    .action(backup);
}

export function registerRestore(program: Command): void {
  addCommand(
    program,
    "restore <file>",
    "rebuild control's state folder from a backup",
    "geokey restore geokey.age --identity backup.key --state control",
  )
    .requiredOption("--identity <file>", "the file with the recipient's age private key")
    .requiredOption("--state <dir>", "an empty folder to restore into")
    .action(restore);
}

async function backup(options: ApiOptions & { recipient: string; out: string }): Promise<void> {
  const { out: file } = options;
  const { client } = nameTarget(await connect(options));
  const { writeBackup } = await import("../backup/write.ts");
  const { rows, created_at } = await writeBackup(client, options.recipient.trim(), file);
  printResult(options, { file, rows, created_at }, `Wrote ${count(rows, "row")} and the root secret to ${file}.`);
}

async function restore(path: string, options: CommonOptions & { identity: string; state: string }): Promise<void> {
  const { identity, state } = options;
  note(`Target: control in ${state}`);
  const { restoreBackup } = await import("../backup/restore.ts");
  const { rows, created_at } = await restoreBackup(path, identity, state);
  printResult(options, { state, rows, created_at }, [
    `Restored ${count(rows, "row")} from the backup of ${created_at}.`,
    `Now run \`geokey control serve --state ${state}\` at control's old address. It publishes nothing until the colos`,
    "have sent what happened since the backup. If some never will, run `geokey control accept-gap`.",
  ]);
}
