// Control and colos run as an operator runs them: `control serve`, `colo add`, `colo serve`.

import { geokeyJson, type RunOptions, type Scratch } from "../cli/run.ts";
import { freePort } from "../edge/client.ts";
import { CITIES } from "../support/fleet.ts";

export function placeOf(id: keyof typeof CITIES) {
  return Object.entries(CITIES[id]).map(([name, value]) => `--${name}=${value}`);
}

export async function joinColo(
  scratch: Scratch,
  id: keyof typeof CITIES,
  env: RunOptions["env"],
  options: string[] = [],
) {
  const listen = `127.0.0.1:${await freePort()}`;
  const url = `${options.includes("--tls-cert") ? "https" : "http"}://${listen}`;
  const token = scratch.path(`${id}.token`);
  await geokeyJson(["colo", "add", id, ...placeOf(id), "--url", url, "--out", token], { env });
  const first = ["--api", env?.GEOKEY_API ?? "", "--token-file", token, "--listen", listen, ...options];
  return { url, ...(await scratch.serve(["colo", "serve", "--state", scratch.path(id), ...first])) };
}
