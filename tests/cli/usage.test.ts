// What needs no server: help, and input that is refused before anything is sent.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, expect, test } from "vitest";
import { geokey, Scratch } from "./run.ts";

const scratch = new Scratch();
afterAll(() => scratch.remove());

async function everyHelp(path: string[] = []): Promise<[string, string][]> {
  const { stdout, status } = await geokey([...path, "--help"]);
  expect(status).toBe(0);
  const listed = stdout.split("Commands:")[1]?.split("Example:")[0] ?? "";
  const helps: [string, string][] = [[path.join(" "), stdout]];
  for (const name of listed.match(/(?<=^ {2})(?!help\b)[\w-]+/gm) ?? [])
    helps.push(...(await everyHelp([...path, name])));
  return helps;
}

test("every command has help with an example, and takes --json", async () => {
  const helps = await everyHelp();
  expect(helps.map(([name]) => name)).toEqual(expect.arrayContaining(["cert set-policy", "colo serve", "abe setup"]));
  for (const [name, help] of helps) {
    expect(help.split("Example:")[1], name).toContain(`geokey ${name}`);
    if (!help.includes("Commands:")) expect(help, name).toContain("--json");
  }
});

const state = ["--state", scratch.path("state")];
const token = `gk_${"s".repeat(43)}`;

test.each<[string[], string, Record<string, string>?]>([
  [["crt"], "Did you mean cert?"],
  [["cert", "upload", "a.pem", "--polcy", "x"], "unknown option '--polcy'"],
  [["cert", "upload", scratch.path("absent.pem"), "--everywhere"], "absent.pem: no such file or directory"],
  [["cert", "upload", "a.pem", "--everywhere", "--policy", "country: DE"], "cannot be used with"],
  [["cert", "upload", "a.pem", "--policy", "country: DE", "--policy", "country: US"], "given twice"],
  [["cert", "request", "example.com"], "say where the key may be opened"],
  [["cert", "request", "example.com", "--policy", " "], "say where the key may be opened"],
  [["cert", "renew"], "--deploy-hook"],
  [["token", "create", "--role", "sign"], "--colo ID, or --any-colo"],
  [["settings", "set", "min-holders", "0"], 'min-holders cannot be "0"'],
  [["colo", "set", "FRA", "--lat", "50,1"], "Give a number"],
  [["colo", "revoke"], "name the colos to revoke"],
  [["sign", "--colo", "FRA", "--cert", "a.example", "--digest", "abc"], "even number of hex digits"],
  [["dev", "--port", "70000"], "from 0 to 65535"],
  [["dev", "--tls", "XYZ", ...state], "the fleet has no colo XYZ"],
  [["colo", "serve", ...state], "needs --api, --token-file and --listen"],
  [["control", "serve", ...state, "--listen", "0.0.0.0:0"], "is not loopback"],
  [["control", "serve", ...state, "--tls-cert", "a.pem"], "go together"],
  [["status"], "no `geokey dev` is running"],
  [["status"], "control's address is missing", { GEOKEY_TOKEN: token }],
  [["status"], "control's address is missing", { GEOKEY_API: "" }],
  [["status"], "there is no token for", { GEOKEY_API: "http://127.0.0.1:1" }],
  [["status"], "does not hold a token", { GEOKEY_API: "http://127.0.0.1:1", GEOKEY_TOKEN: `${token}\nmore` }],
  [["status", "--token-file", token], "not its content", { GEOKEY_API: "http://127.0.0.1:1" }],
])("%j exits 2 and says: %s", async (args, message, env = {}) => {
  const { status, stdout, stderr } = await geokey(args, { env });
  expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
  expect(stderr).not.toContain(token);
});

test("an oversized file is refused", async () => {
  writeFileSync(scratch.path("huge.pem"), Buffer.alloc(2 ** 21));
  const { status, stderr } = await geokey(["cert", "upload", scratch.path("huge.pem"), "--everywhere"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("huge.pem is larger than the limit")]);
});

test("text from the server cannot drive the terminal", async () => {
  const hostile = "a\u001b]0;title\u0007\u009b2J\r\u202eb\nforged row";
  const server = createServer((request, response) => {
    const listing = request.url?.startsWith("/v1/zones");
    const zones = { items: [{ id: "1", name: hostile, certificates: 0 }], cursor: null };
    response.writeHead(listing ? 200 : 403, { "content-type": "application/json" });
    response.end(JSON.stringify(listing ? zones : { error: { code: "forbidden", message: hostile } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const env = { GEOKEY_API: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, GEOKEY_TOKEN: token };
  const text = await geokey(["zone", "list"], { env });
  const json = await geokey(["zone", "list", "--json"], { env });
  const refusal = await geokey(["status"], { env });
  server.close();

  for (const output of [text.stdout, json.stdout, refusal.stderr]) {
    expect(output).toContain("title");
    expect(output.replaceAll("\n", "")).toMatch(/^[ -~]+$/);
  }
  expect(text.stdout.trim().split("\n")).toHaveLength(2);
  expect(JSON.parse(json.stdout)[0].name).toBe(hostile);
  expect(refusal.status).toBe(1);
});
