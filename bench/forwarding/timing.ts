import { signAt, type UploadedKey } from "../../tests/edge/client.ts";
import { startFleet, type TestFleet, type TestFleetOptions } from "../../tests/support/fleet.ts";

/** A process for each colo. */
export async function withFleet<Result>(
  options: TestFleetOptions,
  use: (fleet: TestFleet) => Promise<Result>,
): Promise<Result> {
  const fleet = await startFleet({ separate: true, minHolders: 1, ...options });
  try {
    return await use(fleet);
  } finally {
    await fleet.stop();
  }
}

/** Times `count` requests, from callers that each wait for one answer before the next. Every signature is verified. */
export async function latencies(
  url: string,
  token: string,
  key: UploadedKey,
  { count, callers = 1 }: { count: number; callers?: number },
): Promise<number[]> {
  const times: number[] = [];
  const call = async (): Promise<void> => {
    for (let sent = 0; sent < count / callers; sent++) {
      const { signedBy, text, elapsedMs } = await signAt(url, token, key);
      if (!signedBy) throw new Error(text);
      times.push(elapsedMs);
    }
  };
  await Promise.all(Array.from({ length: callers }, call));
  return times;
}
