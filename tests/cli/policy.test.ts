import { writeFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { geokey, geokeyJson, Scratch } from "./run.ts";

const scratch = new Scratch();
afterAll(() => scratch.remove());

function file(name: string, content: string) {
  writeFileSync(scratch.path(name), content);
  return scratch.path(name);
}

const fleet = file(
  "fleet.csv",
  `id,city,country,lat,lon
FRA,Frankfurt,DE,50.1,8.7
AMS,Amsterdam,NL,52.3,4.8
MAD,Madrid,ES,40.5,-3.6
CDG,Paris,FR,49,2.5
IAD,Ashburn,US,39,-77.5`,
);
const check = (...args: string[]) => ["policy", "check", "--fleet", fleet, ...args];

test("policy check works offline from a fleet file, a traffic mix and another policy", async () => {
  const traffic = file("traffic.csv", "FR,1");
  const result = await geokeyJson(
    check("not country: fr AND region: eu", "--traffic", traffic, "--against", "colo: CDG"),
  );
  expect(result).toMatchObject({
    policy: "region: EU and not country: FR",
    accepted: true,
    holders: ["FRA", "AMS", "MAD"],
    weights: "traffic",
    comparison: { lost: ["CDG"] },
  });
  expect(result.colos[3]).toMatchObject({ id: "CDG", nearest: "AMS", rtt_ms: result.latency.median_ms });
  expect((await geokey(check("--everywhere", "--colos"))).stdout).toMatch(/Holders +5 of 5 colos.*\nIAD +IAD +0/s);
});

test("a refused policy exits 1, and still prints its result", async () => {
  const { status, stdout, stderr } = await geokey(check("(country: US) and (region: EU)", "--json"));
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ accepted: false, holders: [] });
  expect(stderr).toMatch(/min-holders.*`country: US or region: EU`/);
  expect((await geokey(check("country: US", "--min-holders", "1"))).status).toBe(0);
});

test.each([
  [["not contry: FR"], /Did you mean `country`\?\n {2}not contry: FR\n {6}\^{6}/],
  [[""], /empty/],
  [[], /either a policy/],
  [["region: EU", "--traffic", file("bad.csv", "DE,1\nFR,many")], /bad\.csv: Row 2/],
])("bad input exits 2 and names the cause (%#)", async (args, message) => {
  expect(await geokey(check(...args))).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
});
