import { describe, expect, test } from "vitest";
import { normaliseCountry, regionsOf } from "../../core/policy.ts";
import { Comparison, Estimate } from "../../schemas/estimate.ts";
import { readFleetFile } from "../tables/index.ts";
import { compare, Estimator, estimate, type FleetColo, TrafficError } from "./index.ts";
import population from "./population.json" with { type: "json" };
import { verdict } from "./verdict.ts";

const colos: FleetColo[] = readFleetFile(`id,city,country,lat,lon,security,relay
FRA,Frankfurt,DE,50.1,8.7,high
FRA2,Frankfurt,DE,50.1,8.6,standard
AMS,Amsterdam,NL,52.3,4.8,high
CDG,Paris,FR,49,2.5,standard
IAD,Ashburn,US,39,-77.5,high
SJC,San Jose,US,37.4,-121.9,standard
NRT,Tokyo,JP,35.8,140.4,standard
CF,Sydney,AU,-33.9,151.2,,yes`);

const trips = (from: string, times: Record<string, number>) =>
  Object.entries(times).map(([to, rtt_ms]) => ({ from, to, rtt_ms }));

describe("the verdict", () => {
  test("counts only serving colos, and says which others satisfy the policy", () => {
    const states = { FRA: "draining", FRA2: "invited", AMS: "removed" } as const;
    const fleet = colos.map((colo) => ({ ...colo, state: states[colo.id] ?? "serving" }));
    const { accepted, holders, refusal } = verdict({ policy: "region: EU", colos: fleet });
    expect({ accepted, holders }).toEqual({ accepted: false, holders: ["CDG"] });
    expect(refusal?.message).toMatch(/1 holder .* min-holders is 3.* FRA \(draining\), FRA2 \(invited\)\./);
    expect(verdict({ policy: "region: EU", colos: fleet, minHolders: 1 }).accepted).toBe(true);
  });

  test("says which part of an `and` is the narrow one", () => {
    const { refusal } = verdict({ policy: "region: EU and compliance: fips", colos });
    expect(refusal?.reason).toContain("`compliance: fips` has 0, `region: EU` has 4");
  });

  test("never counts a relay", () => {
    const { holders, refusal } = verdict({ policy: null, colos, minHolders: 8 });
    expect(holders).not.toContain("CF");
    expect(refusal).toMatchObject({ suggestion: null, message: expect.stringContaining("not counting relays") });
  });

  test.each([
    ["(country: US) and (region: EU)", "country: US or region: EU"],
    ["country: US and region: EU and not country: FR", "not country: FR and (country: US or region: EU)"],
    ["country: DE", "country: DE or country: NL"],
    ["colo: FRA", "colo: AMS or colo: FRA or colo: FRA2"],
    ["country: LU", "region: EEA"],
    ["region: EU and security: high", "security: high"],
  ])("turns %s into %s", (policy, expected) => {
    const suggestion = verdict({ policy, colos }).refusal?.suggestion;
    expect(suggestion?.policy).toBe(expected);
    expect(verdict({ policy: expected, colos }).holders).toHaveLength(suggestion?.holders ?? 0);
  });
});

describe("an estimate", () => {
  const roundTrips = [
    ...trips("NRT", { FRA: 200, FRA2: 210, AMS: 230 }),
    ...trips("CDG", { FRA: 11, FRA2: 12, AMS: 10 }),
  ];
  const estimator = new Estimator({ colos, roundTrips, traffic: { de: 4, FR: 4, JP: 2 } });
  const result = estimator.estimate("region: EU and not country: FR");

  test("weights measured round trips by the traffic mix", () => {
    expect(Estimate.parse(result)).toEqual(result);
    expect(result.latency).toEqual({ mean_ms: 0.4 * 10 + 0.2 * 200, median_ms: 10, p95_ms: 200 });
    expect(result.countries.find(({ code }) => code === "JP")?.share).toBeCloseTo(0.2);
    expect(result.regions.find(({ code }) => code === "EU")?.latency?.mean_ms).toBe(5);
  });

  test("names each colo's targets, and where their times came from", () => {
    const byId = Object.fromEntries(result.colos.map((colo) => [colo.id, colo]));
    expect(byId.CDG).toMatchObject({ holder: false, nearest: "AMS", rtt_ms: 10, source: "measured" });
    expect(byId.CDG.targets.map(({ id }) => id)).toEqual(["AMS", "FRA", "FRA2"]);
    expect(byId.IAD.source).toBe("modelled");
    expect(byId.AMS).toMatchObject({ holder: true, nearest: "AMS", rtt_ms: 0, source: null });
    expect(byId.AMS.targets[0].source).toBe("modelled");
    expect(result.source).toBe("mixed");
  });

  test("uses a round trip that was measured from the other end", () => {
    const { colos: routes } = estimator.estimate("colo: NRT");
    expect(routes.find(({ id }) => id === "AMS")).toMatchObject({ rtt_ms: 230, source: "measured" });
  });

  test("puts a modelled holder before one that is measured to be slower", () => {
    const { colos: routes } = estimate({ policy: "region: EU", colos, roundTrips: trips("FRA", { FRA2: 90, CDG: 1 }) });
    expect(routes[0].targets).toMatchObject([
      { id: "CDG", source: "measured" },
      { id: "AMS", source: "modelled" },
      { id: "FRA2", rtt_ms: 90 },
    ]);
  });

  test("follows a colo that has moved", () => {
    const fromTokyo = (fleet: FleetColo[]) => estimate({ policy: "country: US", colos: fleet }).colos[6].nearest;
    expect(fromTokyo(colos)).toBe("SJC");
    expect(fromTokyo(colos.map((colo) => (colo.id === "IAD" ? { ...colo, lat: 47.6, lon: -122.3 } : colo)))).toBe(
      "IAD",
    );
  });

  test("shows what losing the busiest holder costs", () => {
    const { busiest, ...counts } = result.redundancy;
    expect(counts).toEqual({ holders: 3, cities: 2, countries: 2, forwarded_share: expect.closeTo(0.6) });
    expect(busiest).toMatchObject({ id: "AMS", share: expect.closeTo(2 / 3), without_colo: { mean_ms: 44.4 } });
  });

  test("has no latency once no holder is left", () => {
    const { busiest } = estimator.estimate("country: DE").redundancy;
    expect(busiest).toMatchObject({ id: "FRA", without_colo: { p95_ms: 210 }, without_country: null });
    const none = Estimate.parse(estimator.estimate("country: BR"));
    expect(none).toMatchObject({ accepted: false, latency: null, redundancy: { busiest: null } });
    expect(none.colos[0]).toMatchObject({ nearest: null, rtt_ms: null });
    expect(Estimate.parse(estimate({ policy: null, colos: [] })).latency).toBeNull();
  });

  test("lets a relay sign only where there is no policy", () => {
    const relay = (policy: string | null) => estimator.estimate(policy).colos.at(-1);
    expect(relay(null)).toMatchObject({ id: "CF", holder: false, nearest: "CF", rtt_ms: 0 });
    expect(relay("not country: FR")).toMatchObject({ holder: false, nearest: "NRT" });
  });

  test("compares with another", () => {
    const comparison = Comparison.parse(compare(result, estimator.estimate("country: JP or country: DE")));
    expect(comparison).toMatchObject({ gained: ["NRT"], lost: ["AMS"], change: { mean_ms: -39.6 } });
    expect(comparison.countries.find(({ code }) => code === "JP")).toMatchObject({ before_ms: 200, change_ms: -200 });
  });

  test("weights by population, which covers every country", () => {
    const { weights, countries } = estimate({ policy: "region: EU", colos });
    expect(weights).toBe("population");
    expect(countries.find(({ code }) => code === "IN")?.share).toBeCloseTo(0.175, 1);
    const codes = Object.keys(population.countries);
    expect(codes.map(normaliseCountry)).toHaveLength(250);
    expect(codes.filter((country) => regionsOf({ country, lon: 0 }).length === 0)).toEqual(["AQ", "BV", "TF"]);
  });

  test("refuses a mix that it cannot use", () => {
    expect(() => estimate({ policy: null, colos, traffic: {} })).toThrow(TrafficError);
    expect(() => estimate({ policy: null, colos, traffic: { DE: 1, ZZ: 1 } })).toThrow(/unknown country `ZZ`/);
    expect(estimate({ policy: null, colos, traffic: { DE: 1e308, FR: 1e308 } }).latency?.mean_ms).toBe(0);
  });
});
