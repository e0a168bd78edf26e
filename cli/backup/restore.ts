import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { Decrypter } from "age-encryption";
import { base64 } from "../../core/encoding.ts";
import type { Client } from "../../sdk/client.ts";
import { UsageError } from "../errors.ts";
import { chunksOf, linesOf, readText } from "../input.ts";
import { DEFAULT_LISTENING, withBriefControl, writeControlState } from "../serve/control-state.ts";
import { lockFolder } from "../state/lock.ts";
import { parseStored } from "../state/stored.ts";
import { BackupHeader } from "./format.ts";

const MAX_IDENTITY_BYTES = 64 * 1024;
const BATCH = { rows: 1000, characters: 256 * 1024 };

export async function restoreBackup(path: string, identityFile: string, folder: string): Promise<BackupHeader> {
  const decrypter = await decrypterFor(identityFile);
  const lines = linesOf(decrypt(decrypter, path), path);
  const header = parseStored(path, (await lines.next()).value?.[0] ?? "", BackupHeader);
  const rootSecret = base64.encode(await decrypter.decrypt(base64.decode(header.root_secret)));

  const unlock = await lockFolder(folder);
  try {
    if (readdirSync(folder).some((name) => name !== "lock" && name !== "lost+found")) {
      throw new Error(`${folder} is not empty; restore into an empty folder`);
    }
    await withBriefControl(folder, rootSecret, (recovery) => load(recovery, header, lines)).catch((error) => {
      rmSync(join(folder, "database"), { recursive: true, force: true });
      throw error;
    });
    // Written last: `control serve` refuses a database without it, and so never serves half of a backup.
    writeControlState(folder, { rootSecret, listening: DEFAULT_LISTENING, adminTokenShown: true });
  } finally {
    await unlock();
  }
  return header;
}

async function load(recovery: Client, header: BackupHeader, lines: AsyncIterable<[string, number]>): Promise<void> {
  const version = header.database_version;
  let rows = [];
  let characters = 0;
  let total = 0;
  for await (const [line] of lines) {
    if (rows.length === BATCH.rows || characters > BATCH.characters) {
      await recovery.loadBackup({ version, rows, last: false });
      rows = [];
      characters = 0;
    }
    rows.push(JSON.parse(line));
    characters += line.length;
    total++;
  }
  if (total !== header.rows) throw new Error(`the backup has ${total} rows, and its header says ${header.rows}`);
  await recovery.loadBackup({ version, rows, last: true });
}

async function decrypterFor(identityFile: string): Promise<Decrypter> {
  const lines = (await readText(identityFile, MAX_IDENTITY_BYTES)).split(/[\r\n]/).map((line) => line.trim());
  const decrypter = new Decrypter();
  const identities = lines.filter((line) => line.startsWith("AGE-SECRET-KEY-"));
  if (identities.length === 0) throw new UsageError(`${identityFile} has no line that starts with AGE-SECRET-KEY-`);
  try {
    for (const identity of identities) decrypter.addIdentity(identity);
  } catch {
    // The library's message may quote the key.
    throw new UsageError(`the age key in ${identityFile} is damaged`);
  }
  return decrypter;
}

async function* decrypt(decrypter: Decrypter, path: string): AsyncGenerator<Uint8Array> {
  try {
    const encrypted = Readable.toWeb(Readable.from(chunksOf(path))) as ReadableStream<Uint8Array>;
    yield* (await decrypter.decrypt(encrypted)) as unknown as AsyncIterable<Uint8Array>;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const foreign = (error as Error).message.includes("no identity matched");
    throw new Error(
      `${path} ${foreign ? "is encrypted to another age key" : "is damaged, cut short, or not a backup"}`,
    );
  }
}
