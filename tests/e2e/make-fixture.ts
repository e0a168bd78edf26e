// Saves what this version stores, for stored-formats.test.ts. Every key and token in it is a throwaway.
// Run it once for each new format version, and keep the earlier archives: node tests/e2e/make-fixture.ts version-2

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { generateIdentity, identityToRecipient } from "age-encryption";
import { packagePath } from "../../cli/launcher/sites.ts";
import { geokeyJson, Scratch } from "../cli/run.ts";
import { askToSign } from "../edge/client.ts";
import { TestCa } from "../support/openssl.ts";
import { joinColo } from "./hosting.ts";

const [name] = process.argv.slice(2);
if (!name) throw new Error("name the fixture, such as version-2");
const scratch = new Scratch();
const ca = new TestCa();
try {
  const control = await scratch.serve([
    "control",
    "serve",
    "--state",
    scratch.path("control"),
    "--listen",
    "127.0.0.1:0",
  ]);
  const { api, adminToken } = control.ready;
  const env = { GEOKEY_API: api, GEOKEY_TOKEN: adminToken };
  const json = (...args: string[]) => geokeyJson(args, { env });
  const colo = await joinColo(scratch, "FRA", env);
  const { id: zoneId } = await json("zone", "create", "fixture");
  await json("settings", "set", "min-holders", "1");
  const { chainFile, keyFile, certificate, keyId } = ca.issue(["fixture.example"], { days: 36_500 });
  await json("cert", "upload", chainFile, keyFile, "--policy", "region: EU and not country: FR");
  const { token: signToken } = await json("token", "create", "--role", "sign", "--scope", "any", "--any-colo");
  const { status } = await askToSign(colo.url, { zoneId, signToken }, { key_id: keyId });
  if (status !== 200) throw new Error(`the colo answered ${status}`);

  const identity = await generateIdentity();
  await json("backup", "--recipient", await identityToRecipient(identity), "--out", scratch.path("backup.age"));
  writeFileSync(scratch.path("backup.key"), identity);
  writeFileSync(scratch.path("about.json"), JSON.stringify({ adminToken, signToken, zoneId, keyId, certificate }));
  await colo.stop();
  await control.stop();

  mkdirSync(packagePath("tests/fixtures"), { recursive: true });
  const contents = ["control", "FRA", "backup.age", "backup.key", "about.json"];
  execFileSync("tar", ["-czf", packagePath(`tests/fixtures/${name}.tar.gz`), "-C", scratch.folder, ...contents]);
} finally {
  await scratch.remove();
  ca.remove();
}
