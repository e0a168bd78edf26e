// What the edge is measured against.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Listener } from "../../cli/launcher/listener.ts";
import { coloSite } from "../../cli/launcher/sites.ts";
import { Workerd } from "../../cli/launcher/workerd.ts";
import { freePort, until } from "../../tests/edge/client.ts";
import { bundleWorker } from "../../tests/support/fleet.ts";

export interface Peer {
  url: string;
  token: string;
  pid: number | undefined;
  stop(): unknown;
}

/** `bare.ts`, launched as a colo is. */
export async function startBareWorker(
  folder: string,
  vars: Record<string, string>,
  delays?: Record<string, number>,
): Promise<Peer> {
  const bundle = join(folder, "bare.js");
  await bundleWorker(join(import.meta.dirname, "bare.ts"), bundle);
  const listener = await Listener.preferring(0);
  const unused = { api: "", enrolmentToken: "unused", secret: "unused" };
  const site = coloSite({ id: "BARE", folder: join(folder, "bare"), bundle, listener, vars, delays, ...unused });
  const workerd = new Workerd([site], { log() {} });
  await workerd.start();
  return { url: listener.url(), token: "unused", pid: workerd.pid, stop: () => workerd.kill() };
}

/** Vault at its quickest: storage in memory, a root token, no audit device and no TLS. */
export async function startVault(): Promise<Peer & { call(path: string, body?: unknown): Promise<unknown> }> {
  const address = `127.0.0.1:${await freePort()}`;
  const token = randomUUID();
  const vault = spawn("vault", ["server", "-dev", "-dev-no-store-token", `-dev-listen-address=${address}`], {
    env: { PATH: process.env.PATH, GOMAXPROCS: "1", VAULT_DEV_ROOT_TOKEN_ID: token },
    stdio: "ignore",
  });
  process.once("exit", () => vault.kill());
  const url = `http://${address}/v1`;
  const call = async (path: string, body?: unknown): Promise<unknown> => {
    const init = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(`${url}/${path}`, { ...init, headers: { authorization: `Bearer ${token}` } });
    if (!response.ok) throw new Error(`Vault answered ${response.status} to ${path}`);
    return response.status === 204 ? undefined : ((await response.json()) as { data: unknown }).data;
  };
  await until(() =>
    call("sys/mounts/transit", { type: "transit" }).then(
      () => true,
      () => false,
    ),
  );
  await call("transit/keys/p256", { type: "ecdsa-p256" });
  await call("transit/keys/rsa", { type: "rsa-2048" });
  return { url, token, pid: vault.pid, call, stop: () => vault.kill() };
}
