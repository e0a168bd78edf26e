import type { Position } from "../schemas/names.ts";
import {
  RECORD_VERSION,
  type RecordBody,
  RecordEnvelope,
  type RecordKind,
  type RecordName,
  recordBodies,
} from "../schemas/records.ts";
import type { Signer, Verifier } from "./signed.ts";

declare const verified: unique symbol;

/** Only `verifyRecord` makes one. A null body marks a deletion. */
export type Verified<Kind extends RecordKind = RecordKind> = {
  [K in Kind]: Position & { kind: K; name: RecordName<K>; body: RecordBody<K> | null; [verified]: true };
}[Kind];

const NEWER_FORMAT = "the record is in a newer format than this geokey reads";

export class RecordError extends Error {
  override name = "RecordError";
}

export function signRecord(signer: Signer, position: Position, name: RecordName, body: unknown): string {
  return signer.sign("record", { version: RECORD_VERSION, epoch: position.epoch, number: position.number, name, body });
}

export function verifyRecord(verifier: Verifier, signed: string): Verified {
  const value = openRecord(verifier, signed);
  if (value === undefined) throw new RecordError("the record does not bear control's signature");
  const envelope = RecordEnvelope.safeParse(value);
  const kind = envelope.data?.name.split("/")[0] ?? "";
  if (!envelope.success || !Object.hasOwn(recordBodies, kind)) {
    throw new RecordError(NEWER_FORMAT);
  }
  const { epoch, number, name } = envelope.data;
  const body = recordBodies[kind as RecordKind].nullable().safeParse(envelope.data.body);
  if (!body.success) throw new RecordError(`the record ${name} has a malformed body`);
  return { epoch, number, kind, name, body: body.data } as Verified;
}

function openRecord(verifier: Verifier, signed: string): unknown {
  try {
    return verifier.open("record", signed);
  } catch {
    // Control signed it, but it is not JSON.
    throw new RecordError(NEWER_FORMAT);
  }
}

/** Also checks the name, or one genuine record could be stored in the place of another. */
export function verifyNamedRecord<Kind extends RecordKind>(
  verifier: Verifier,
  name: RecordName<Kind>,
  signed: string,
): Verified<Kind> {
  const record = verifyRecord(verifier, signed);
  if (record.name !== name) throw new RecordError(`the record stored as ${name} is ${record.name}`);
  return record as Verified<Kind>;
}

export function isAfter(a: Position, b: Position): boolean {
  return a.epoch === b.epoch ? a.number > b.number : a.epoch > b.epoch;
}
