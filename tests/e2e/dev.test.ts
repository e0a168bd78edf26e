import { once } from "node:events";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createClient } from "../../sdk/client.ts";
import { geokey, geokeyJson, Scratch } from "../cli/run.ts";
import { eventually } from "../support/waiting.ts";

const scratch = new Scratch();
const env = { XDG_STATE_HOME: scratch.path("home"), TMPDIR: scratch.folder };
const readDevJson = (state: string) => JSON.parse(readFileSync(scratch.path(state, "dev.json"), "utf8"));
const startDev = (state: string, ...args: string[]) =>
  scratch.serve(["dev", "--state", scratch.path(state), "--port", "0", ...args], { env });
afterAll(() => scratch.remove());

const rows = [
  "FRA,Frankfurt,DE,50.1,8.7",
  "AMS,Amsterdam,NL,52.4,4.9",
  "WAW,Warsaw,PL,52.2,21",
  "NRT,Tokyo,JP,35.7,139.7",
];
const fleetFile = (name: string, lines: string[]) => {
  writeFileSync(scratch.path(name), ["id,city,country,lat,lon", ...lines].join("\n"));
  return ["--fleet", scratch.path(name)];
};
const fleet = fleetFile("fleet.csv", rows);

describe("a running fleet", () => {
  let dev: Awaited<ReturnType<typeof startDev>>;
  beforeAll(async () => {
    dev = await startDev("running", ...fleet);
  });
  afterAll(() => dev.stop());

  test("dev.json is private, and its tokens are needed", async () => {
    const { api, colos, zoneId } = readDevJson("running");
    expect(statSync(scratch.path("running/dev.json")).mode & 0o777).toBe(0o600);
    expect(Object.keys(colos)).toEqual(["AMS", "FRA", "NRT", "WAW"]);
    expect((await fetch(`${api}/v1/status`)).status).toBe(401);
    expect((await fetch(`${colos.NRT}/v1/zones/${zoneId}/sign`, { method: "POST", body: "{}" })).status).toBe(401);
  });

  test("the link signs in once", async () => {
    const client = createClient({ api: dev.ready.api, token: dev.ready.console.split("/#code=")[1] });
    expect((await client.signIn()).role).toBe("admin");
    await expect(client.signIn()).rejects.toMatchObject({ status: 401 });
  });

  test("a second `dev` cannot use the same state", async () => {
    const { status, stderr } = await geokey(["dev", "--state", scratch.path("running"), "--port", "0"], { env });
    expect([status, stderr]).toEqual([1, expect.stringContaining("another geokey is using")]);
    expect(readDevJson("running").pid).toBe(dev.child.pid);
  });
});

describe("a restart", () => {
  const sign = (host: string) => geokeyJson(["sign", "--cert", host, "--colo", "nrt", "--message", "hello"], { env });

  test("kill -9 leaves no server behind, and keys, tokens and ports survive it", async () => {
    const first = await startDev("small", ...fleet);
    const { host } = await geokeyJson(["demo"], { env });
    const before = readDevJson("small");
    await first.stop("SIGKILL");
    for (const url of [before.api, before.colos.FRA, before.colos.NRT]) {
      await eventually(() => expect(fetch(`${url}/healthz`)).rejects.toThrow());
    }
    expect((await geokey(["status"], { env })).stderr).toContain("no `geokey dev` is running");

    const second = await startDev("small");
    expect(readDevJson("small")).toEqual({ ...before, pid: second.child.pid });
    expect((await sign(host)).signed_by).not.toBe("NRT");
    expect((await second.stop("SIGINT")).status).toBe(0);
    expect(existsSync(scratch.path("small/dev.json"))).toBe(false);

    // A colo whose port was taken meanwhile moves, and its peers follow it.
    const squatter = createServer()
      .listen(Number(new URL(before.colos.WAW).port), "127.0.0.1")
      .unref();
    await once(squatter, "listening");
    const third = await startDev("small", "--latency");
    const { colos } = await createClient({ api: before.api, token: before.adminToken }).getFleet();
    expect(third.ready.colos.WAW).not.toBe(before.colos.WAW);
    expect(colos.find(({ id }) => id === "WAW")?.url).toBe(third.ready.colos.WAW);
    expect((await sign(host)).signed_by).not.toBe("NRT");
    squatter.close();
    await third.stop();
  });

  test("another fleet, or a newer format, is refused and the state is untouched", async () => {
    const path = scratch.path("small/fleet.json");
    const saved = readFileSync(path, "utf8");
    const dev = (...args: string[]) => geokey(["dev", "--state", scratch.path("small"), ...args], { env });
    const other = await dev(...fleetFile("other.csv", rows.slice(1)));
    expect([other.status, other.stderr]).toEqual([2, expect.stringContaining("changes or lacks its colo FRA")]);
    expect(readFileSync(path, "utf8")).toBe(saved);

    const newer = saved.replace('"version":1', '"version":2');
    writeFileSync(path, newer);
    expect((await dev()).stderr).toContain("has format version 2");
    expect(readFileSync(path, "utf8")).toBe(newer);
  });
});
