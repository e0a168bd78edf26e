// `geokey dev --tls COLO`: a page behind geokey-tls, whose key the colo may well be unable to open.

import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { ColoSpec } from "../../schemas/fleet.ts";
import { everyItem } from "../../sdk/client.ts";
import { DEMO_POLICY, uploadThrowaway } from "../certificates/throwaway.ts";
import { codeOf } from "../errors.ts";
import { endChild, spawnTied } from "../launcher/child.ts";
import { LOOPBACK } from "../launcher/listener.ts";
import { packagePath } from "../launcher/sites.ts";
import { note, policyName } from "../output.ts";
import type { Lifetime } from "../serve/lifetime.ts";
import type { LocalFleet } from "./fleet.ts";

const HOST = "localhost";
const TOKEN_OWNER = "geokey dev --tls";

interface Surroundings {
  folder: string;
  log(line: string): void;
  lifetime: Lifetime;
}

export type StartPage = (fleet: LocalFleet, around: Surroundings) => Promise<{ url: string; certificate: string }>;

export function prepareSamplePage(colo: ColoSpec): StartPage {
  const proxy = findProxy();
  return async (fleet, { folder, log, lifetime }) => {
    const { chain, policy } = await pageCertificate(fleet);
    const certificate = join(folder, "sample-page.pem");
    writeFileSync(certificate, chain);
    const upstream = await servePage(colo, policy);

    const args = ["--colo", fleet.urls[colo.id] ?? "", "--zone", fleet.zoneId, "--upstream", upstream];
    const child = spawnTied(proxy, [...args, "--listen", `${LOOPBACK}:0`], {
      env: { PATH: process.env.PATH, GEOKEY_TOKEN: await handshakeToken(fleet, colo.id) },
    });
    lifetime.onStop(() => endChild(child, 0));
    child.once("exit", () => lifetime.fail(new Error("geokey-tls ended; the log in the state folder says why")));
    createInterface(child.stderr as Readable).on("line", log);
    const [ready] = await once(createInterface(child.stdout as Readable), "line");
    return { url: `https://${HOST}:${JSON.parse(ready).listen.split(":").at(-1)}/`, certificate };
  };
}

function findProxy(): string {
  if (!spawnSync("geokey-tls", ["--help"]).error) return "geokey-tls";
  const root = packagePath("");
  if (existsSync(join(root, "crates/tls-proxy"))) {
    note("Building geokey-tls");
    const build = ["build", "--quiet", "--release", "--package", "geokey-tls"];
    if (spawnSync("cargo", build, { cwd: root, stdio: ["ignore", 2, 2] }).status === 0) {
      return resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "release/geokey-tls");
    }
  }
  throw new Error("--tls needs geokey-tls on PATH; in geokey's source, run `cargo install --path crates/tls-proxy`");
}

/** Kept between runs, so that a browser's exception for it lasts. */
async function pageCertificate({ admin, zoneId: zone }: LocalFleet): Promise<{ chain: string; policy?: string }> {
  const { items } = await admin.listCertificates({ zone, host: HOST });
  const { id } =
    items.find(({ status }) => status === "active") ??
    (await uploadThrowaway(admin, { zone, host: HOST, policy: DEMO_POLICY }).catch((error) => {
      if (codeOf(error) !== "too_few_holders") throw error;
      return uploadThrowaway(admin, { zone, host: HOST, policy: null });
    }));
  return admin.getCertificate({ zone, id });
}

async function handshakeToken({ admin, zoneId: zone }: LocalFleet, colo: string): Promise<string> {
  for (const { id, owner } of await everyItem(admin.listTokens)) {
    if (owner === TOKEN_OWNER) await admin.deleteToken({ id });
  }
  return (await admin.createToken({ role: "sign", zone, scope: "handshake", colos: [colo], owner: TOKEN_OWNER })).token;
}

async function servePage(colo: ColoSpec, policy?: string): Promise<string> {
  const text = `Hello from geokey-tls at ${colo.id} (${colo.city}).

The proxy has no private key. It asked its colo to sign this connection's handshake,
with a key whose policy at start-up was: ${policyName(policy)}
`;
  const server = createServer((_, response) => {
    response.writeHead(200, { "content-type": "text/plain; charset=utf-8" }).end(text);
  });
  await once(server.listen(0, LOOPBACK), "listening");
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}
