import { type Command, InvalidArgumentError, Option } from "commander";
import * as z from "zod";
import { base64 } from "../../core/encoding.ts";
import { Verifier } from "../../core/signed.ts";
import { Base64 } from "../../schemas/names.ts";
import { paged } from "../../sdk/client.ts";
import { wholeNumber } from "../arguments.ts";
import { verifyLog } from "../audit/chain.ts";
import { describeReport, fetchReport } from "../audit/report.ts";
import { addCommand, addGroup, type CommonOptions } from "../command.ts";
import { chunksOf, linesOf, readText } from "../input.ts";
import { print, printResult, table } from "../output.ts";
import { parseStored, readStored, storedText, writeStored } from "../state/stored.ts";
import { type ApiOptions, addApiCommand, addZoneCommand, connect, connectToZone } from "../target.ts";

const MAX_CHECKPOINT_BYTES = 8 * 1024 * 1024;
const ExportedLine = z.object({ signed: z.string() });

interface VerifyOptions extends CommonOptions {
  key: Verifier;
  checkpoint?: string;
  saveCheckpoint?: string;
}

export function registerAudit(program: Command): void {
  const reportExample = "geokey audit report --html > report.html";
  const audit = addGroup(program, "audit", "show who could open each key, and prove the log intact", reportExample);

  addZoneCommand(audit, "report", "say which colos could open each of a zone's keys, and when", reportExample)
    .option("--key-id <id>", "only this key")
    .addOption(new Option("--html", "print a page to print").conflicts("json"))
    .action(report);

  addApiCommand(audit, "log", "show the latest changes, and who made them", "geokey audit log --limit 100")
    .option("--limit <n>", "how many", wholeNumber(1, 1000), 20)
    .action(log);

  addApiCommand(
    audit,
    "export",
    "print the whole signed log, a JSON line for each entry",
    "geokey audit export > audit.jsonl",
  ).action(exportLog);

  addCommand(
    audit,
    "verify <file>",
    "check an exported log, offline",
    "geokey audit verify audit.jsonl --key SIGNING_KEY --checkpoint january.json --save-checkpoint february.json",
  )
    .requiredOption(
      "--key <base64>",
      "control's signing key, as `geokey status` showed it when you pinned it",
      pinnedKey,
    )
    .option("--checkpoint <file>", "an earlier checkpoint, which the log must contain")
    .option("--save-checkpoint <file>", "write a checkpoint for the next check")
    .action(verify);
}

function pinnedKey(text: string): Verifier {
  const key = Base64.safeParse(text.trim()).success ? base64.decode(text.trim()) : undefined;
  if (key?.length !== 32) throw new InvalidArgumentError("A signing key is 44 characters of base64.");
  return new Verifier(key);
}

async function report(options: ApiOptions & { keyId?: string; html?: boolean }): Promise<void> {
  const result = await fetchReport(await connectToZone(options), options.keyId);
  const lines = options.html ? await (await import("../audit/page.ts")).reportPage(result) : describeReport(result);
  printResult(options, result, lines);
}

async function log(options: ApiOptions & { limit: number }): Promise<void> {
  const { client } = await connect(options);
  const { limit } = options;
  const entries = [];
  for await (const { entry } of paged((cursor) => client.listAudit({ newest_first: true, cursor, limit }))) {
    if (entries.push(entry) === limit) break;
  }
  const rows = entries.map(({ number, time, action, actor, owner }) => [number, time, action, actor, owner ?? "-"]);
  printResult(options, entries, table([["ENTRY", "TIME", "ACTION", "ACTOR", "OWNER"], ...rows]));
}

async function exportLog(options: ApiOptions): Promise<void> {
  const { client } = await connect(options);
  // The signed text alone: a decoded copy beside it could be edited without the check noticing.
  for await (const { signed } of paged((cursor) => client.listAudit({ cursor, limit: 1000 }))) {
    print(storedText({ signed }).trimEnd());
  }
}

async function verify(path: string, options: VerifyOptions): Promise<void> {
  const { key, checkpoint: file, saveCheckpoint } = options;
  const checkpoint = file ? parseStored(file, await readText(file, MAX_CHECKPOINT_BYTES), ExportedLine) : undefined;
  // Refuses to write over anything but a checkpoint.
  if (saveCheckpoint) readStored(saveCheckpoint, ExportedLine);
  const { last, signed } = await verifyLog(key, signedLines(path), checkpoint);
  if (saveCheckpoint) writeStored(saveCheckpoint, { signed });
  printResult(options, { verified: true, entries: last.number, until: last.time, checkpoint: Boolean(file) }, [
    `Entries 1 to ${last.number} are intact, up to ${last.time}.`,
    file ? "The log contains the checkpoint." : "With no --checkpoint, entries cut from the end would not show.",
  ]);
}

async function* signedLines(path: string): AsyncGenerator<[string, number]> {
  for await (const [line, number] of linesOf(chunksOf(path), path)) {
    yield [parseStored(`line ${number} of ${path}`, line, ExportedLine).signed, number];
  }
}
