// Control and three colos, each on a host of its own: a network namespace, joined to the others by a bridge.

import { execFileSync, spawnSync } from "node:child_process";
import { afterAll, expect, test } from "vitest";
import { GEOKEY, launch, Scratch } from "../cli/run.ts";
import { TestCa } from "../support/openssl.ts";
import { eventually } from "../support/waiting.ts";
import { placeOf } from "./hosting.ts";

const ADDRESSES = { control: "192.0.2.1", FRA: "192.0.2.2", AMS: "192.0.2.3", NRT: "192.0.2.4" };
type Host = keyof typeof ADDRESSES;

const namespace = (name: string) => `geokey-${process.pid}-${name}`;
const ip = (name: string, command: string) => execFileSync("ip", ["-n", namespace(name), ...command.split(" ")]);
const on = (host: Host) => ["ip", "netns", "exec", namespace(host), ...GEOKEY];
const allowed = spawnSync("ip", ["netns", "add", namespace("switch")]).status === 0;

test.skipIf(!allowed && !process.env.CI)(
  "a fleet over TLS survives a partition, and catches up when it heals (needs root)",
  async ({ onTestFinished }) => {
    const scratch = new Scratch();
    const ca = new TestCa();
    onTestFinished(async () => {
      await scratch.remove();
      ca.remove();
    });
    ip("switch", "link add name br0 up type bridge");
    for (const [host, address] of Object.entries(ADDRESSES)) {
      execFileSync("ip", ["netns", "add", namespace(host)]);
      ip("switch", `link add name ${host} up master br0 type veth peer name eth0 netns ${namespace(host)}`);
      ip(host, `address add ${address}/24 dev eth0`);
      for (const device of ["eth0", "lo"]) ip(host, `link set ${device} up`);
    }

    const api = `https://${ADDRESSES.control}`;
    const trust = { GEOKEY_CA_FILE: ca.root.certificateFile };
    const serve = (host: Host, ...args: string[]) => {
      const { chainFile, keyFile } = ca.issue([ADDRESSES[host]]);
      const listen = ["--listen", `${ADDRESSES[host]}:443`, "--tls-cert", chainFile, "--tls-key", keyFile];
      return scratch.serve([...args, "--state", scratch.path(host), ...listen], { env: trust }, on(host));
    };
    const { ready } = await serve("control", "control", "serve");
    const env: Record<string, string> = { ...trust, GEOKEY_API: api, GEOKEY_TOKEN: ready.adminToken };
    const run = async (host: Host, ...args: string[]) => {
      const { status, stdout, stderr } = await launch([...on(host), ...args, "--json"], { env }).ended;
      expect(status, stderr).toBe(0);
      return JSON.parse(stdout);
    };
    const joins = (["FRA", "AMS", "NRT"] as const).map(async (id) => {
      const token = scratch.path(`${id}.token`);
      await run("control", "colo", "add", id, ...placeOf(id), "--url", `https://${ADDRESSES[id]}`, "--out", token);
      await serve(id, "colo", "serve", "--api", api, "--token-file", token);
    });
    await Promise.all(joins);
    env.GEOKEY_ZONE = (await run("control", "zone", "create", "shop")).id;
    env.GEOKEY_SIGN_TOKEN = (await run("control", "token", "create", "--role=sign", "--scope=any", "--any-colo")).token;
    await run("control", "settings", "set", "min-holders", "2");

    const upload = async (hostname: string) => {
      const { chainFile, keyFile } = ca.issue([hostname]);
      return (await run("control", "cert", "upload", chainFile, keyFile, "--policy", "region: EU")).key_id;
    };
    const signer = async (host: Host, keyId: string) => {
      const request = ["--key-id", keyId, "--scheme", "ecdsa_sha256", "--message", "hi"];
      return (await run(host, "sign", "--colo", `https://${ADDRESSES[host]}`, ...request)).signed_by;
    };
    const before = await upload("before.example");
    expect(await eventually(() => signer("FRA", before))).toBe("FRA");
    expect(await eventually(() => signer("NRT", before))).toMatch(/FRA|AMS/);

    ip("switch", "link set FRA nomaster");
    expect(await signer("FRA", before)).toBe("FRA");
    expect(await signer("NRT", before)).toBe("AMS");
    const during = await upload("during.example");
    await expect(signer("FRA", during)).rejects.toThrow();

    ip("switch", "link set FRA master br0");
    expect(await eventually(() => signer("FRA", during))).toBe("FRA");
    await eventually(() => run("NRT", "doctor"));
  },
);

afterAll(() => {
  for (const name of ["switch", ...Object.keys(ADDRESSES)]) spawnSync("ip", ["netns", "delete", namespace(name)]);
});
