import type { ColoSpec } from "../../schemas/fleet.ts";
import { MAX_TABLE_BYTES, readFleetFile, TableError } from "../../sdk/tables/index.ts";
import { UsageError } from "../errors.ts";
import { readText } from "../input.ts";

export function loadFleetFile(path: string): Promise<ColoSpec[]> {
  return loadTable(path, readFleetFile);
}

export async function loadTable<Content>(path: string, read: (text: string) => Content): Promise<Content> {
  try {
    return read(await readText(path, MAX_TABLE_BYTES));
  } catch (error) {
    throw error instanceof TableError ? new UsageError(`${path}: ${error.message}`) : error;
  }
}
