import * as fc from "fast-check";
import { expect, test } from "vitest";
import { normaliseCountry } from "../policy.ts";
import { timePeers } from "../ranking.ts";
import { LINKS, ZONES } from "./backbone.ts";
import { COEFFICIENTS } from "./coefficients.ts";
import { modelledRtt } from "./index.ts";
import { distanceKm, locate } from "./model.ts";

const peer = (id: string, country: string, lat: number, lon: number) => ({ id, country, lat, lon });
const [ARN, DME, FRA] = [peer("ARN", "SE", 59.3, 18.1), peer("DME", "RU", 55.8, 37.6), peer("FRA", "DE", 50.1, 8.7)];
const [HAM, MEL] = [peer("HAM", "DE", 53.6, 10), peer("MEL", "AU", -37.8, 145)];
const [ORD, SFO] = [peer("ORD", "US", 41.9, -87.6), peer("SFO", "US", 37.8, -122.4)];
const zoneCountries = Object.values(ZONES).flatMap((zone) => zone.countries ?? []);

test("the model is within 15% of round trips that Cloudflare has reported, which were not in the fit", () => {
  for (const [a, b, ms] of [
    [MEL, SFO, 175],
    [ORD, HAM, 100],
    [DME, ARN, 30],
    [DME, FRA, 40],
  ] as const) {
    expect(Math.abs(modelledRtt(a, b) / ms - 1)).toBeLessThan(0.15);
  }
});

test("any two places have a round trip, the same both ways, and no quicker than light in fibre", async () => {
  const degrees = (limit: number) => fc.integer({ min: -limit, max: limit });
  const place = fc.record({ country: fc.constantFrom("DE", ...zoneCountries), lat: degrees(90), lon: degrees(180) });
  const property = fc.property(place, place, (a, b) => {
    expect(modelledRtt(a, b)).toBeLessThan(2000);
    expect(modelledRtt(a, b)).toBeCloseTo(modelledRtt(b, a));
    expect(modelledRtt(a, b)).toBeGreaterThan(0.0098 * distanceKm(locate(a).point, locate(b).point));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("every name in the map and the coefficients refers to something", () => {
  const hubs = Object.values(ZONES).flatMap((zone) => Object.keys(zone.hubs));
  expect(hubs).toEqual(expect.arrayContaining(Object.keys(LINKS).flatMap((link) => link.split("-"))));
  expect(Object.keys({ ...ZONES, ...LINKS })).toEqual(expect.arrayContaining(Object.keys(COEFFICIENTS.factors)));
  expect(zoneCountries.map(normaliseCountry)).toEqual(zoneCountries);
});

test("peers are ranked nearest first, without the colo itself, and by id in a tie", () => {
  const twin = { ...HAM, id: "HAM2" };
  expect(timePeers(FRA, [MEL, twin, FRA, ARN, HAM]).map(({ peer }) => peer)).toEqual([HAM, twin, ARN, MEL]);
});
