import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { geokey, Scratch } from "../cli/run.ts";

const scratch = new Scratch();
const message = randomBytes(300_000);
let ciphertext: Buffer;

const abe = (words: string, input?: Uint8Array, ...more: string[]) =>
  geokey(["abe", ...words.split(" "), ...more], { cwd: scratch.folder, input });
const refusal = (status: number, text: string) => ({ status, stdout: "", stderr: expect.stringContaining(text) });

beforeAll(async () => {
  await abe("setup --public public --master master");
  await abe("keygen --master master --out berlin region=EU country=DE");
  await abe("keygen --master master --out paris region=EU country=FR");
  ciphertext = (await abe("encrypt --public public --policy", message, "region: EU and not country: FR")).bytes;
});
afterAll(() => scratch.remove());

test("data passes through a satisfying key, and no other", async () => {
  expect((await abe("decrypt --key berlin", ciphertext)).bytes.equals(message)).toBe(true);
  expect(await abe("decrypt --key paris", ciphertext)).toMatchObject(refusal(1, "do not satisfy"));
  expect((await abe("policy", ciphertext)).stdout).toBe("region: EU and not country: FR\n");
});

test("secret files are private, and no file is overwritten", async () => {
  for (const name of ["master", "berlin"]) expect(statSync(scratch.path(name)).mode & 0o777).toBe(0o600);
  const before = readFileSync(scratch.path("master"));
  expect(await abe("setup --public new --master master")).toMatchObject(refusal(2, "master already exists"));
  expect(await abe("setup --public new --master ./new")).toMatchObject(refusal(2, "one file"));
  expect(await abe("keygen --master master --out master a=b")).toMatchObject(refusal(2, "master already exists"));
  expect(readFileSync(scratch.path("master"))).toEqual(before);
  expect(existsSync(scratch.path("new"))).toBe(false);
});

test("bad input is named, and gives no output", async () => {
  expect(await abe("decrypt --key berlin", ciphertext.with(200_000, ciphertext[200_000] ^ 1))).toMatchObject(
    refusal(1, "altered"),
  );
  expect(await abe("decrypt --key master", ciphertext)).toMatchObject(refusal(2, "master: malformed attribute key"));
  expect(await abe("encrypt --public public --policy", message, "a: b c")).toMatchObject(refusal(2, "^"));
  expect(await abe("keygen --master master --out new a=b a=c")).toMatchObject(refusal(2, "one value for a"));
  expect(await abe("keygen --master master --out new country=FR, a=b")).toMatchObject(refusal(2, "LABEL=VALUE"));
});
