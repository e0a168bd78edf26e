import type { ColoSpec } from "../../schemas/fleet.ts";
import { MAX_TABLE_BYTES, readFleetFile } from "../../sdk/tables/index.ts";
import { UsageError } from "../errors.ts";
import { readText } from "../input.ts";

export async function loadFleetFile(path: string): Promise<ColoSpec[]> {
  const text = await readText(path, MAX_TABLE_BYTES);
  try {
    return readFleetFile(text);
  } catch (error) {
    throw new UsageError(`${path}: ${(error as Error).message}`);
  }
}
