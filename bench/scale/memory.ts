// A colo's memory once it has opened more keys than its cache holds.
import { once } from "node:events";
import { paged } from "../../sdk/client.ts";
import { freePort, post } from "../../tests/edge/client.ts";
import type { TestFleet } from "../../tests/support/fleet.ts";
import { residentMegabytes } from "../signing/wrk.ts";

const KEYS_OPENED = 25_000;
const BATCH = 100;

export interface Memory {
  opened: number;
  /** V8's heap and array buffers, with no collection forced. */
  isolateMegabytes: number;
  /** Includes SQLite, KV and the native keys. */
  processMegabytes: number;
}

export async function measureMemory(fleet: TestFleet): Promise<Memory> {
  const { admin, zoneId: zone, signToken } = fleet;
  const [colo, port] = [fleet.colo("FRA"), await freePort()];
  await colo.restart([`--inspector-addr=127.0.0.1:${port}`]);

  let opened = 0;
  const batch = [];
  for await (const { key_id } of paged((cursor) => admin.listKeys({ zone, cursor, limit: 1000 }))) {
    if (batch.push({ key_id, scheme: "ecdsa_secp256r1_sha256", message: "AAAA" }) < BATCH) continue;
    const { text } = await post(`${colo.url}/v1/zones/${zone}/sign`, signToken, { batch: batch.splice(0) });
    if (text.includes('"error"')) throw new Error(text.slice(0, 500));
    opened += BATCH;
    if (opened === KEYS_OPENED) break;
  }
  return { opened, processMegabytes: residentMegabytes(colo.pid), isolateMegabytes: await heapMegabytes(port) };
}

async function heapMegabytes(port: number): Promise<number> {
  const response = await fetch(`http://127.0.0.1:${port}/json`);
  const isolates = (await response.json()) as { id: string; webSocketDebuggerUrl: string }[];
  const socket = new WebSocket(isolates.find(({ id }) => id.endsWith("colo-FRA"))?.webSocketDebuggerUrl ?? "");
  await once(socket, "open");
  socket.send(JSON.stringify({ id: 1, method: "Runtime.getHeapUsage" }));
  for (;;) {
    const { id, result } = JSON.parse((await once(socket, "message"))[0].data);
    if (id !== 1) continue;
    socket.close();
    return (result.totalSize + result.backingStorageSize) / 2 ** 20;
  }
}
