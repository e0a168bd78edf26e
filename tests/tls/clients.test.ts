import { spawnSync } from "node:child_process";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { chromiumPath } from "../browser/chromium.ts";
import { KEY_TYPES, openssl } from "../support/openssl.ts";
import { BUILD_TIMEOUT, proxyExecutable, tap, untilServed } from "./probes.ts";
import { Site } from "./site.ts";
import { run, type Terminator } from "./terminator.ts";

let site: Site;
let proxy: Terminator;
let signatures = 0;
const keyIds: Record<string, string> = {};

beforeAll(async () => {
  site = await Site.start(await proxyExecutable());
  const counting = tap(site.fleet.urls.CDG, (batch) => {
    signatures += batch.length;
  });
  proxy = await site.terminator(["--colo", await site.serve(createServer(counting))]);
  for (const keyType of KEY_TYPES) {
    const uploaded = await site.upload([`${keyType}.test`], { keyType });
    keyIds[keyType] = uploaded.keyId;
    await untilServed(site, proxy, `${keyType}.test`, uploaded);
  }
}, BUILD_TIMEOUT);
afterAll(() => site?.stop());

async function sClient(host: string, ...args: string[]) {
  const running = run("openssl", [
    ...["s_client", "-connect", `127.0.0.1:${proxy.port}`, "-servername", host, "-verify_hostname", host],
    ...["-CAfile", site.ca.root.certificateFile, "-verify_return_error", "-ign_eof", ...args],
  ]);
  running.child.stdin.end("GET / HTTP/1.0\r\n\r\n");
  const { stdout } = await running;
  expect(stdout).toContain("Verify return code: 0 (ok)");
  expect(stdout).toContain(`"host":"${host}"`);
  return stdout;
}

test("the terminator's colo cannot sign with the keys itself", async () => {
  const response = await fetch(`${site.fleet.urls.CDG}/v1/zones/${site.fleet.zoneId}/sign`, {
    method: "POST",
    headers: { authorization: `Bearer ${site.fleet.signToken}`, "content-type": "application/json" },
    body: JSON.stringify({ key_id: keyIds.p256, scheme: "ecdsa_secp256r1_sha256", message: "aGk=" }),
  });
  expect(await response.json()).toMatchObject({ signed_by: "FRA" });
});

describe.each(["1.2", "1.3"])("TLS %s", (version) => {
  const versionFlag = `-tls${version.replace(".", "_")}`;

  test.each(KEY_TYPES)("openssl s_client verifies %s", async (keyType) => {
    expect(await sClient(`${keyType}.test`, versionFlag)).toMatch(new RegExp(`Protocol *: TLSv${version}`));
  });

  test.each(["rsa", "p256"])("curl verifies %s", async (keyType) => {
    const authority = `${keyType}.test:${proxy.port}`;
    const { stdout } = await run("curl", [
      ...["-sS", "--noproxy", "*", "--cacert", site.ca.root.certificateFile, "--resolve", `${authority}:127.0.0.1`],
      ...[`--tlsv${version}`, "--tls-max", version, "-w", " %{http_code} %{ssl_verify_result}", `https://${authority}`],
    ]);
    expect(stdout).toMatch(/^\{"name":"default".* 200 0$/);
    expect(stdout).not.toContain("chunked");
  });

  const lacksGo = !process.env.CI && spawnSync("go", ["version"]).status !== 0;
  test.skipIf(lacksGo)("Go verifies RSA, ECDSA and Ed25519", async () => {
    const client = join(site.ca.directory, "go-client");
    await run("go", ["build", "-o", client, join(import.meta.dirname, "go-client/main.go")]);
    for (const [keyType, name] of Object.entries({ rsa: "RSA", p256: "ECDSA", p521: "ECDSA", ed25519: "Ed25519" })) {
      const { stdout } = await run(client, [site.ca.root.certificateFile, `${proxy.port}`, `${keyType}.test`, version]);
      expect(stdout).toBe(`TLS ${version} ${name} HTTP/2.0 200 OK\n`);
    }
  });

  test("Chromium verifies RSA and ECDSA, and opens a WebSocket", async () => {
    // Pinning two keys stands in for a trusted root. Chromium still checks the handshake's signature.
    const pins = [keyIds.rsa, keyIds.p256].map((keyId) => Buffer.from(keyId, "hex").toString("base64"));
    const browser = await chromium.launch({
      executablePath: chromiumPath(),
      args: [
        `--ignore-certificate-errors-spki-list=${pins}`,
        "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND",
        "--no-proxy-server",
        `--ssl-version-max=tls${version}`,
      ],
    });
    try {
      const page = await browser.newPage();
      for (const host of ["rsa.test", "p256.test"]) {
        const response = await page.goto(`https://${host}:${proxy.port}/`);
        expect(await response.securityDetails()).toMatchObject({ protocol: `TLS ${version}`, subjectName: host });
        expect(await response.json()).toMatchObject({ headers: { "x-forwarded-proto": "https" } });
      }
      const echo = await page.evaluate(async () => {
        const socket = new WebSocket(`wss://${location.host}/`);
        socket.onopen = () => socket.send("hello");
        return new Promise((resolve) => {
          socket.onmessage = ({ data }) => resolve(data);
          socket.onerror = () => resolve("failed");
        });
      });
      expect(echo).toBe("default: hello");
      await expect(page.goto(`https://p384.test:${proxy.port}/`)).rejects.toThrow("ERR_CERT_AUTHORITY_INVALID");
    } finally {
      await browser.close();
    }
  });

  test.each(version === "1.2" ? ["ticket", "id"] : ["ticket"])(
    "a session resumed by %s makes no signing request",
    async (by) => {
      const flags = by === "id" ? ["-no_ticket"] : [];
      const session = site.ca.write("");
      const before = signatures;
      expect(await sClient("p256.test", versionFlag, ...flags, "-sess_out", session)).toContain("\nNew, ");
      expect(signatures).toBe(before + 1);
      expect(await sClient("p256.test", versionFlag, ...flags, "-sess_in", session)).toContain("\nReused, ");
      expect(signatures).toBe(before + 1);
    },
  );
});

const hasMlKem = openssl(["list", "-kem-algorithms"]).includes("X25519MLKEM768");
test.skipIf(!hasMlKem)("agrees a post-quantum key exchange", async () => {
  expect(await sClient("p256.test")).toContain("X25519MLKEM768");
});

test.each([
  ["RSA PKCS#1 on TLS 1.2", "rsa.test", ["-tls1_2", "-sigalgs", "rsa_pkcs1_sha384:ecdsa_secp256r1_sha256"]],
  ["RSA-PSS with SHA-512", "rsa.test", ["-sigalgs", "rsa_pss_rsae_sha512"]],
  ["a SHA-256 transcript", "p256.test", ["-ciphersuites", "TLS_AES_128_GCM_SHA256"]],
  ["P-384 key exchange on TLS 1.2", "rsa.test", ["-tls1_2", "-groups", "P-384"]],
  ["a HelloRetryRequest", "p256.test", ["-groups", "X448:P-256"]],
])("a handshake-scoped token signs %s", async (_name, host, args) => {
  expect(await sClient(host, ...args)).toContain("\nNew, ");
});
