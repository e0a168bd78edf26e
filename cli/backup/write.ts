import { randomUUID } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Encrypter } from "age-encryption";
import { type Client, paged } from "../../sdk/client.ts";
import { UsageError } from "../errors.ts";
import { commitFile, storedText } from "../state/stored.ts";
import type { BackupHeader } from "./format.ts";

/** A stream costs far more for each chunk than for each byte. */
const CHUNK_CHARACTERS = 256 * 1024;
const AGE_MAGIC = "age-encryption.org/v1\n";

/** The file appears only once it is whole, so a failed run leaves an earlier backup in place. */
export async function writeBackup(client: Client, recipient: string, path: string): Promise<BackupHeader> {
  const encrypter = encrypterFor(recipient);
  await checkReplaceable(path);
  const { id, version, rows, root_secret } = await client.startBackup({ recipient });
  const created_at = new Date().toISOString();
  const header: BackupHeader = { format: "geokey backup", created_at, database_version: version, rows, root_secret };

  async function* lines(): AsyncGenerator<Buffer> {
    let pending = storedText(header);
    let written = 0;
    for await (const row of paged((cursor) => client.readBackup({ id, cursor, limit: 1000 }))) {
      written++;
      pending += `${JSON.stringify(row)}\n`;
      if (pending.length < CHUNK_CHARACTERS) continue;
      yield Buffer.from(pending);
      pending = "";
    }
    yield Buffer.from(pending);
    if (written !== rows)
      throw new Error(`control sent ${written} of the snapshot's ${rows} rows; take the backup again`);
  }

  const draft = `${path}.${randomUUID()}.partial`;
  try {
    const encrypted = await encrypter.encrypt(Readable.toWeb(Readable.from(lines())) as ReadableStream<Uint8Array>);
    await writeFile(draft, encrypted as unknown as AsyncIterable<Uint8Array>, { mode: 0o600, flag: "wx" });
    commitFile(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  return header;
}

/** A slip of `--out` must not destroy, say, the key that opens the backups. */
async function checkReplaceable(path: string): Promise<void> {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (!existing || (existing.isFile() && existing.size === 0)) return;
  const start = existing.isFile() && (await text(createReadStream(path, { end: AGE_MAGIC.length - 1 })));
  if (start !== AGE_MAGIC) throw new UsageError(`${path} exists, and is not an earlier backup`);
}

function encrypterFor(recipient: string): Encrypter {
  const encrypter = new Encrypter();
  try {
    encrypter.addRecipient(recipient);
  } catch {
    // The library's message may quote the text, which may be the private key.
    throw new UsageError("--recipient must be an age public key, which starts with age1; `age-keygen` makes one");
  }
  return encrypter;
}
