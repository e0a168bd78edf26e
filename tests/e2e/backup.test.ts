import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Decrypter, Encrypter, generateIdentity, identityToRecipient } from "age-encryption";
import { afterAll, beforeAll, expect, test } from "vitest";
import { geokey, geokeyJson, Scratch } from "../cli/run.ts";
import { TestCa } from "../support/openssl.ts";
import { eventually } from "../support/waiting.ts";
import { joinColo } from "./hosting.ts";
import { placesWith, tracesOf } from "./key-search.ts";

const scratch = new Scratch();
const ca = new TestCa();
const [kept, deleted] = [ca.issue(["kept.example"]), ca.issue(["deleted.example"])];
const identity = await generateIdentity();
const recipient = await identityToRecipient(identity);
const backup = scratch.path("geokey.age");
let control: Awaited<ReturnType<Scratch["serve"]>>;
let colos: Record<"FRA" | "AMS" | "NRT", Awaited<ReturnType<typeof joinColo>>>;
let env: Record<string, string>;

const json = (...args: string[]) => geokeyJson(args, { env });
const restore = (folder: string, file = backup, key = `# created by a test\r\n${identity}\r\n`) =>
  geokey(["restore", file, "--identity", ca.write(key), "--state", scratch.path(folder)]);
const serveRestored = (folder: string) =>
  scratch.serve(["control", "serve", "--state", scratch.path(folder), "--listen", new URL(control.ready.api).host]);

async function expectKeptKeySigns(colo: string, signer: string) {
  const { signature, signed_by, scheme } = await json(
    "sign",
    "--cert",
    "kept.example",
    "--colo",
    colo,
    "--message",
    "hi",
  );
  expect(signed_by).toBe(signer);
  expect(ca.verify(kept.certificate, scheme, "hi", Buffer.from(signature, "base64"))).toBe(true);
}

beforeAll(async () => {
  control = await scratch.serve(["control", "serve", "--state", scratch.path("control"), "--listen", "127.0.0.1:0"]);
  env = { GEOKEY_API: control.ready.api, GEOKEY_TOKEN: control.ready.adminToken };
  const [FRA, AMS, NRT] = await Promise.all([
    joinColo(scratch, "FRA", env),
    joinColo(scratch, "AMS", env),
    joinColo(scratch, "NRT", env),
  ]);
  colos = { FRA, AMS, NRT };
  await json("zone", "create", "shop");
  await json("settings", "set", "min-holders", "1");
  for (const { chainFile, keyFile } of [kept, deleted])
    await json("cert", "upload", chainFile, keyFile, "--policy", "region: EU");
  await json("backup", "--recipient", recipient, "--out", backup);
});
afterAll(async () => {
  await scratch.remove();
  ca.remove();
});

test("a failed backup leaves the earlier one, and never repeats a private key", async () => {
  const before = readFileSync(backup);
  const { status, stderr } = await geokey(["backup", "--recipient", identity, "--out", backup], { env });
  expect([status, stderr]).toEqual([2, expect.stringContaining("must be an age public key")]);
  expect(stderr).not.toContain(identity);
  expect(readFileSync(backup)).toEqual(before);
});

test("a backup replaces an earlier one, and no other file", async () => {
  const before = readFileSync(backup);
  await json("backup", "--recipient", recipient, "--out", backup);
  expect(readFileSync(backup)).not.toEqual(before);
  const keyFile = ca.write(identity);
  expect((await geokey(["backup", "--recipient", recipient, "--out", keyFile], { env })).status).toBe(2);
  expect(readFileSync(keyFile, "utf8")).toBe(identity);
});

test("a wrong key, a damaged or newer backup and a folder in use are refused, and leave nothing", async () => {
  const bytes = readFileSync(backup);
  const decrypter = new Decrypter();
  decrypter.addIdentity(identity);
  const text = await decrypter.decrypt(bytes, "text");
  expect(placesWith(tracesOf(kept.key), new Map([["backup", Buffer.from(text)]]))).toEqual([]);
  const encrypter = new Encrypter();
  encrypter.addRecipient(recipient);
  const rewritten = async (changed: string) => ca.write(await encrypter.encrypt(changed));

  for (const [attempt, message] of [
    [await restore("refused", backup, await generateIdentity()), "is encrypted to another age key"],
    [await restore("refused", ca.write(bytes.subarray(0, -40))), "cut short"],
    [await restore("refused", kept.chainFile), "not a backup"],
    [await restore("refused", await rewritten(text.replace('"version":1', '"version":2'))), "format version 2"],
    [
      await restore("refused", await rewritten(text.replace('"database_version":1', '"database_version":2'))),
      "version 2",
    ],
    [await restore("refused", await rewritten(text.replace(/.*\n$/, ""))), "its header says"],
  ] as const) {
    expect(attempt.stderr).toContain(message);
    expect(attempt.status).not.toBe(0);
  }
  expect(existsSync(scratch.path("refused")) ? readdirSync(scratch.path("refused")) : []).toEqual([]);
  writeFileSync(scratch.path("refused/notes.txt"), "mine");
  expect((await restore("refused")).stderr).toContain("is not empty");
});

test("a restore signs with the old keys, and undoes no revocation or deletion", async () => {
  await json("colo", "revoke", "AMS", "--yes");
  await json("cert", "delete", "deleted.example", "--yes");
  await control.stop("SIGKILL");
  rmSync(scratch.path("control"), { recursive: true });

  expect((await restore("restored")).status).toBe(0);
  const restored = await serveRestored("restored");
  const { position } = await json("status", "--wait");
  expect(position.epoch).toBeGreaterThan(1);
  expect(await json("colo", "list")).toMatchObject([
    { id: "AMS", state: "revoked" },
    { id: "FRA", state: "serving" },
    { id: "NRT", state: "serving" },
  ]);
  expect(await json("cert", "list")).toMatchObject([{ hosts: ["kept.example"], exposed_to: ["AMS"] }]);
  await eventually(() => expectKeptKeySigns("NRT", "FRA"));
  await colos.AMS.stop();
  const revoked = await geokey(["colo", "serve", "--state", scratch.path("AMS")]);
  expect([revoked.status, revoked.stderr]).toEqual([1, expect.stringContaining("revoked")]);
  await restored.stop();
});

test("with every colo lost, control waits until the gap is accepted, and a new colo signs", async () => {
  await Promise.all(Object.values(colos).map((colo) => colo.stop("SIGKILL")));
  await restore("alone");
  await serveRestored("alone");
  expect((await json("status")).restoring.waiting_for).toEqual(["AMS", "FRA", "NRT"]);
  expect((await geokey(["zone", "create", "early"], { env })).status).toBe(1);

  const { skipped } = await geokeyJson(["control", "accept-gap", "--state", scratch.path("alone"), "--yes"]);
  expect(skipped).toEqual(["AMS", "FRA", "NRT"]);
  await eventually(async () => expect((await json("status")).restoring).toBeNull());
  await joinColo(scratch, "WAW", env);
  await eventually(() => expectKeptKeySigns("WAW", "WAW"));
});
