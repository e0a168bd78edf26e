// Each limit on what the command reads, from just under and far over, in a small heap.
import { truncateSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { geokey } from "../cli/run.ts";
import { startFleet, type TestFleet } from "../support/fleet.ts";
import { openssl, TestCa } from "../support/openssl.ts";

const ca = new TestCa();
let fleet: TestFleet;
const [publicKey, masterKey] = [`${ca.directory}/public`, `${ca.directory}/master`];
const run = (args: string[]) => geokey(args, { env: { ...fleet.env, NODE_OPTIONS: "--max-old-space-size=128" } });

beforeAll(async () => {
  fleet = await startFleet({ colos: ["FRA"], minHolders: 1 });
  await run(["abe", "setup", "--public", publicKey, "--master", masterKey]);
});
afterAll(async () => {
  await fleet?.stop();
  ca.remove();
});

const times = <Item>(count: number, item: (index: number) => Item) => Array.from({ length: count }, (_, n) => item(n));
const fleetFile = (rows: string[], column = "tier") =>
  ca.write(`id,city,country,lat,lon,${column}\n${rows.join("\n")}`);
const colos = (count: number, cell = (_: number) => "gold") => times(count, (n) => `C${n},Berlin,DE,52,13,${cell(n)}`);
const check = (policy: string, file = fleetFile(colos(3))) => ["policy", "check", policy, "--fleet", file];
const upload = (...files: string[]) => ["cert", "upload", ...files, "--everywhere"];
const site = ca.issue(["limits.example"]);

/** Padded with blank lines, or past a few megabytes with a hole that takes no disk. */
function padded(text: string, bytes: number) {
  const path = ca.write(text.padEnd(Math.min(bytes, 2 ** 21), "\n"));
  truncateSync(path, bytes);
  return path;
}

function chainOf(length: number) {
  let issuer = ca.root;
  for (let n = 1; n < length; n++) issuer = ca.authority(`CA ${n}`, { issuer });
  const { chainFile, keyFile } = ca.issue([`chain-${length}.example`], { issuer });
  return upload(chainFile, keyFile);
}

/** OpenSSL would have to do the iterations too, so a count past the limit is written over a real one. */
function lockedKey(iterations: number) {
  const args = ["pkcs8", "-topk8", "-in", site.keyFile, "-outform", "DER", "-passout", "pass:x", "-iter"];
  const far = iterations > 3e6;
  const der = openssl([...args, `${far ? 0x10203 : iterations}`]);
  if (far) der.writeUIntBE(iterations, der.indexOf("0203010203", "hex") + 2, 3);
  return [...upload(site.chainFile, ca.write(der)), "--password-file", ca.write("x")];
}

const LIMITS: Record<string, [under: number, over: number, named: RegExp, command: (size: number) => string[]]> = {
  "tests in a policy": [
    128,
    500,
    /128/,
    (n) => check(times(n, (i) => `colo: C${i}`).join(" or "), fleetFile(colos(n))),
  ],
  parentheses: [32, 4000, /32/, (n) => check(`${"(".repeat(n)}country: DE${")".repeat(n)}`)],
  negations: [32, 2000, /32/, (n) => check(`${"not ".repeat(n)}country: DE`)],
  "bytes of policy": [8192, 120_000, /8,?192/, (n) => check("country: DE".padEnd(n))],
  "bytes of a value": [64, 300_000, /64/, (n) => check("country: DE", fleetFile(colos(3, () => "x".repeat(n))))],
  "values of a colo": [
    64,
    20_000,
    /64/,
    (n) =>
      check(
        "country: DE",
        fleetFile(
          colos(3, () => "x,".repeat(n).slice(0, -1)),
          times(n, (i) => `l${i}`).join(),
        ),
      ),
  ],
  "colos in a fleet file": [1000, 30_000, /1,?000/, (n) => check("country: DE", fleetFile(colos(n)))],
  "compliance standards": [
    64,
    1000,
    /64/,
    (n) =>
      check(
        "country: DE",
        fleetFile(
          colos(n, (i) => `s${i}`),
          "compliance",
        ),
      ),
  ],
  "bytes of a fleet file": [
    1e6,
    2 ** 33,
    /1000000 bytes/,
    (n) => check("country: DE", padded(`id,city,country,lat,lon,tier\n${colos(3).join("\n")}`, n)),
  ],
  "bytes of a traffic file": [
    1e6,
    2 ** 33,
    /1000000 bytes/,
    (n) => [...check("country: DE"), "--traffic", padded("country,requests\nDE,1", n)],
  ],
  "bytes of key files": [2 ** 20, 2 ** 33, /1048576/, (n) => upload(padded(site.key + site.chain, n))],
  "key files of 1 MiB": [
    1,
    2,
    /1048576/,
    (n) => upload(...Array(n).fill(padded(site.key + site.chain, 2 ** 20)), ...(n > 1 ? ["never-read"] : [])),
  ],
  "PEM blocks": [512, 1400, /512/, (n) => upload(ca.write(site.key + site.certificate.repeat(n - 1)))],
  "certificates in a chain": [10, 30, /more than 10/, chainOf],
  "iterations of password hashing": [3e6, 2 ** 23 - 1, /3000000/, lockedKey],
  "ABE leaves": [
    128,
    800,
    /128/,
    (n) => ["abe", "encrypt", "--public", publicKey, "--policy", times(n, () => "a: b").join(" or ")],
  ],
  "ABE labels": [
    1024,
    50_000,
    /1,?024/,
    (n) => ["abe", "keygen", "--master", masterKey, "--out", `${masterKey}-${n}`, ...times(n, (i) => `l${i}=v`)],
  ],
};

test.each(Object.keys(LIMITS))("%s", async (name) => {
  const [under, over, named, command] = LIMITS[name];
  const accepted = await run(command(under));
  expect(accepted.status, accepted.stderr).toBe(0);
  const refused = await run(command(over));
  expect(refused.stderr).toMatch(named);
  expect(refused.stderr.length).toBeLessThan(1000);
  expect([1, 2]).toContain(refused.status);
});
