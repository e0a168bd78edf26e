import { createReadStream } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { UsageError } from "./errors.ts";

/** A path of `-` means standard input. */
export async function readInput(path: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunksOf(path)) {
    size += chunk.length;
    if (size > maxBytes) throw new UsageError(`${nameOf(path)} is larger than the limit of ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function readText(path: string, maxBytes: number): Promise<string> {
  return new TextDecoder().decode(await readInput(path, maxBytes));
}

export async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  try {
    yield* path === "-" ? process.stdin : createReadStream(path);
  } catch (error) {
    const [, cause] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
    throw new UsageError(`cannot read ${nameOf(path)}: ${cause ?? (error as Error).message}`);
  }
}

/** Each line that is not blank, with its number. Only one is in memory at a time. */
export async function* linesOf(chunks: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<[string, number]> {
  const decoder = new TextDecoder();
  let partial = "";
  let number = 0;
  for await (const chunk of chunks) {
    const pieces = decoder.decode(chunk, { stream: true }).split("\n");
    pieces[0] = partial + pieces[0];
    partial = pieces.pop() ?? "";
    for (const line of pieces) {
      number++;
      if (line.trim() !== "") yield [line.trim(), number];
    }
    if (partial.length > MAX_LINE) throw new UsageError(`line ${number + 1} of ${name} is longer than geokey writes`);
  }
  if (partial.trim() !== "") yield [partial.trim(), number + 1];
}

/** Twice the largest row that control can store, to allow for JSON's escapes. */
const MAX_LINE = 4 * 1024 * 1024;

/** A user may give a secret where its file's name belongs, and the error must not repeat it. */
function nameOf(path: string): string {
  if (path === "-") return "standard input";
  return /^gk\w?[._]\S{30}|-----BEGIN|^AGE-SECRET-KEY-/.test(path)
    ? "the file (give a file's name, not its content)"
    : path;
}
