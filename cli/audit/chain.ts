// Checks an exported audit log with nothing but control's public key.
import { sha256Hex } from "../../core/encoding.ts";
import type { Verifier } from "../../core/signed.ts";
import { AuditEntry } from "../../schemas/audit.ts";

/** The log's last entry when it was checked. Control signed it, so it needs no protection but being kept. */
export interface Checkpoint {
  signed: string;
}

export interface VerifiedLog extends Checkpoint {
  last: AuditEntry;
}

export async function verifyLog(
  verifier: Verifier,
  lines: AsyncIterable<[string, number]> | Iterable<[string, number]>,
  checkpoint?: Checkpoint,
): Promise<VerifiedLog> {
  const mark = checkpoint && openEntry(verifier, checkpoint.signed, "the checkpoint");
  let log: VerifiedLog | undefined;
  for await (const [signed, line] of lines) {
    const entry = openEntry(verifier, signed, `line ${line}`);
    const expected = (log?.last.number ?? 0) + 1;
    if (entry.number !== expected) {
      throw new Error(`line ${line} is entry ${entry.number} where ${expected} belongs: entries were removed or moved`);
    }
    if (entry.previous !== (log ? sha256Hex(log.signed) : "")) {
      throw new Error(
        `entry ${entry.number} does not follow from the one before it: they are from different histories`,
      );
    }
    if (entry.number === mark?.number && signed !== checkpoint?.signed) {
      throw new Error(
        `entry ${entry.number} differs from the checkpoint: the log was rewritten, or restored from a backup`,
      );
    }
    log = { last: entry, signed };
  }
  if (!log) throw new Error("the log has no entries");
  if (mark && log.last.number < mark.number) {
    throw new Error(
      `the log ends at entry ${log.last.number}, before the checkpoint's ${mark.number}: its tail was cut`,
    );
  }
  return log;
}

function openEntry(verifier: Verifier, signed: string, where: string): AuditEntry {
  const value = verifier.open("audit", signed);
  if (value === undefined)
    throw new Error(`${where} does not bear this key's signature: it was edited, or the key is wrong`);
  const entry = AuditEntry.safeParse(value);
  if (!entry.success) throw new Error(`${where} is in a newer format than this geokey reads: upgrade geokey`);
  return entry.data;
}
