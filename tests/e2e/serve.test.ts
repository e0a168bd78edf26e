import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:tls";
import { afterAll, beforeAll, expect, test } from "vitest";
import { geokey, geokeyJson, Scratch } from "../cli/run.ts";
import { freePort } from "../edge/client.ts";
import { type Issued, TestCa } from "../support/openssl.ts";
import { eventually } from "../support/waiting.ts";
import { joinColo, placeOf } from "./hosting.ts";

const scratch = new Scratch();
const ca = new TestCa();
const trust = ["--ca-file", ca.root.certificateFile];
const own = { certificate: scratch.path("chain.pem"), key: scratch.path("key.pem") };
const state = ["--state", scratch.path("control")];
const site = ca.issue(["site.example"]);
let control: Awaited<ReturnType<Scratch["serve"]>>;
let colos: Record<"FRA" | "NRT", Awaited<ReturnType<typeof joinColo>>>;
let env: Record<string, string>;
let signFromTokyo: () => Promise<{ signed_by: string }>;

function install({ chainFile, keyFile }: Issued) {
  copyFileSync(keyFile, own.key);
  copyFileSync(chainFile, own.certificate);
}

async function servedFingerprint(url: string) {
  const socket = connect({ host: "127.0.0.1", port: Number(new URL(url).port), ca: ca.root.certificate });
  await once(socket, "secureConnect");
  const { fingerprint256 } = socket.getPeerCertificate();
  socket.destroy();
  return fingerprint256;
}

beforeAll(async () => {
  install(ca.issue(["127.0.0.1"]));
  const tls = ["--tls-cert", own.certificate, "--tls-key", own.key, ...trust];
  control = await scratch.serve(["control", "serve", ...state, "--listen", "127.0.0.1:0", ...tls]);
  env = {
    GEOKEY_API: control.ready.api,
    GEOKEY_TOKEN: control.ready.adminToken,
    GEOKEY_CA_FILE: ca.root.certificateFile,
  };
  colos = {
    FRA: await joinColo(scratch, "FRA", env, [...tls, "--workers", "2"]),
    NRT: await joinColo(scratch, "NRT", env, tls),
  };
  const zone = await geokeyJson(["zone", "create", "shop"], { env });
  await geokeyJson(["settings", "set", "min-holders", "1"], { env });
  await geokeyJson(["cert", "upload", site.chainFile, site.keyFile, "--policy", "country: DE"], { env });
  const { token } = await geokeyJson(["token", "create", "--role", "sign", "--scope", "any", "--colo", "NRT"], { env });
  const request = ["--key-id", site.keyId, "--scheme", "ecdsa_sha256", "--message", "hello", "--zone", zone.id];
  signFromTokyo = () =>
    geokeyJson(["sign", "--colo", colos.NRT.url, ...request, ...trust], { env: { GEOKEY_SIGN_TOKEN: token } });
});
afterAll(async () => {
  await scratch.remove();
  ca.remove();
});

test("control and colos work over TLS with a private CA, which a client must be given", async () => {
  expect((await signFromTokyo()).signed_by).toBe("FRA");
  expect((await geokeyJson(["doctor"], { env })).ok).toBe(true);
  expect((await geokeyJson(["status"], { env })).simulated).toBe(false);
  const untrusting = await geokey(["status"], { env: { ...env, GEOKEY_CA_FILE: undefined } });
  expect([untrusting.status, untrusting.stderr]).toEqual([1, expect.stringContaining("give --ca-file")]);
});

test("secrets are in private files, and neither in logs nor on workerd's command line", () => {
  const [{ rootSecret }, { secret, enrolmentToken }] = ["control/control.json", "FRA/colo.json"].map((name) => {
    expect(statSync(scratch.path(name)).mode & 0o777).toBe(0o600);
    return JSON.parse(readFileSync(scratch.path(name), "utf8"));
  });
  const commandLines = execFileSync("ps", ["-ww", "-eo", "ppid=,args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => [control.child.pid, colos.FRA.child.pid].includes(Number.parseInt(line, 10)))
    .join("\n");
  expect(commandLines).toContain("workerd serve");
  const visible = [commandLines, control.output().stderr, colos.FRA.output().stderr].join("\n");
  for (const hidden of [rootSecret, secret, enrolmentToken, env.GEOKEY_TOKEN]) expect(visible).not.toContain(hidden);
});

test("a renewed listener certificate is picked up, and a broken one is not", async () => {
  const before = await servedFingerprint(control.ready.api);
  writeFileSync(own.certificate, "half written");
  await eventually(() => expect(control.output().stderr).toContain("Keeping the present TLS certificate"));
  expect(await servedFingerprint(control.ready.api)).toBe(before);

  const renewed = ca.issue(["127.0.0.1"]);
  install(renewed);
  const { fingerprint256 } = new X509Certificate(renewed.certificate);
  for (const url of [control.ready.api, colos.FRA.url, colos.NRT.url]) {
    await eventually(async () => expect(await servedFingerprint(url)).toBe(fingerprint256));
  }
  expect((await eventually(signFromTokyo)).signed_by).toBe("FRA");
});

test("an enrolment token works for one identity, and a colo's folder for one colo", async () => {
  const join = (folder: string, token: string) =>
    geokey([
      "colo",
      "serve",
      "--state",
      scratch.path(folder),
      "--token-file",
      scratch.path(token),
      "--api",
      control.ready.api,
      "--listen",
      "127.0.0.1:0",
      ...trust,
    ]);
  const thief = await join("thief", "FRA.token");
  expect([thief.status, thief.stderr]).toEqual([1, expect.stringContaining("another identity")]);

  // The folder never enrolled, so it can start again with a token of its own.
  const url = `http://127.0.0.1:${await freePort()}`;
  const added = await geokey(["colo", "add", "AMS", ...placeOf("AMS"), "--url", url], { env });
  writeFileSync(scratch.path("AMS.json"), added.stdout);
  const second = await scratch.serve([
    "colo",
    "serve",
    "--state",
    scratch.path("thief"),
    "--token-file",
    scratch.path("AMS.json"),
  ]);
  expect(second.ready.id).toBe("AMS");
  await second.stop();
  expect((await join("thief", "NRT.token")).stderr).toContain("belongs to colo AMS");
});

test("a colo restarts and signs while control is down, and a lost admin token is replaced", async () => {
  const running = await geokeyJson(["control", "admin-token", ...state]);
  expect((await control.stop()).status).toBe(0);
  expect((await colos.FRA.stop()).status).toBe(0);
  await scratch.serve(["colo", "serve", "--state", scratch.path("FRA"), "--token-file", scratch.path("deleted.token")]);
  expect((await eventually(signFromTokyo)).signed_by).toBe("FRA");

  const stopped = await geokeyJson(["control", "admin-token", ...state, "--replace", "--yes"]);
  const again = await scratch.serve(["control", "serve", ...state]);
  expect(again.ready).toEqual({ api: control.ready.api });
  const statusWith = async (GEOKEY_TOKEN?: string) =>
    (await geokey(["status"], { env: { ...env, GEOKEY_TOKEN } })).status;
  expect(await Promise.all([stopped.token, running.token, env.GEOKEY_TOKEN].map(statusWith))).toEqual([0, 1, 1]);
});
