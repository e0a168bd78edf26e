// Small JSON files that geokey keeps. Each has a version, and may hold secrets.
import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";

const STORED_VERSION = 1;
const Versioned = z.object({ version: z.int() });

export function readStored<Shape extends z.ZodType>(path: string, shape: Shape): z.output<Shape> | undefined {
  return existsSync(path) ? parseStored(path, readFileSync(path, "utf8"), shape) : undefined;
}

export function parseStored<Shape extends z.ZodType>(name: string, text: string, shape: Shape): z.output<Shape> {
  const value = parseJson(text);
  const version = Versioned.safeParse(value).data?.version;
  if (version !== undefined && version > STORED_VERSION) {
    throw new Error(`${name} has format version ${version}, and this geokey reads ${STORED_VERSION}: upgrade geokey`);
  }
  const parsed = shape.safeParse(value);
  if (version === undefined || !parsed.success) throw new Error(`${name} is damaged, or is not what geokey wrote`);
  return parsed.data;
}

export function storedText(value: object): string {
  return `${JSON.stringify({ version: STORED_VERSION, ...value })}\n`;
}

/** Mode 600. A crash leaves either the old file or the new. */
export function writeStored(path: string, value: object): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, storedText(value), { mode: 0o600 });
  commitFile(`${path}.new`, path);
}

export function commitFile(draft: string, path: string): void {
  flush(draft);
  renameSync(draft, path);
  flush(dirname(path));
}

/** Undefined if the text is not JSON. The parser's own message would quote the text, which may be secret. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function flush(path: string): void {
  const descriptor = openSync(path, "r");
  fsyncSync(descriptor);
  closeSync(descriptor);
}
