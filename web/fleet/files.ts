// The table readers and their CSV parser load only when someone brings a file.
import type { Traffic } from "../../schemas/estimate.ts";
import type { ColoSpec } from "../../schemas/fleet.ts";

/** Past the readers' own limit, so that they refuse a huge file without it being read whole. */
const READ_AT_MOST = 4 * 1024 * 1024;

export async function loadFleetFile(file: File): Promise<ColoSpec[]> {
  const { readFleetFile } = await import("../../sdk/tables/index.ts");
  return readFleetFile(await file.slice(0, READ_AT_MOST).text());
}

export async function loadTrafficFile(file: Blob): Promise<Traffic> {
  const { readTrafficFile } = await import("../../sdk/tables/index.ts");
  return readTrafficFile(await file.slice(0, READ_AT_MOST).text());
}
