import { distanceKm, type Place, type Point, toPoint } from "../../core/latency/model.ts";
import { normaliseCountry, regionsOf } from "../../core/policy.ts";
import type { Traffic } from "../../schemas/estimate.ts";
import population from "./population.json" with { type: "json" };

/** A centre of population, and the traffic that comes from around it. */
export interface Origin extends Place {
  regions: string[];
  population: number;
  /** Its part of all traffic, from 0 to 1. */
  share: number;
  /** The index of the colo at which its clients enter, which is the nearest that is up, or -1. */
  entry(up?: boolean[]): number;
}

/** A traffic mix that cannot be used. */
export class TrafficError extends Error {
  override readonly name = "TrafficError";
}

/** A colo abroad takes a country's clients only if it is this many times nearer than one at home. */
const BORDER_PENALTY = 3;

const CENTRES: Record<string, number[][]> = population.countries;

/** A country's traffic is spread over its centres by population. */
export function origins(colos: Place[], traffic?: Traffic): Origin[] {
  const weights = traffic ? normaliseTraffic(traffic) : undefined;
  const points = colos.map(({ lat, lon }) => toPoint(lat, lon));
  const weighted = Object.entries(CENTRES).flatMap(([country, centres]) => {
    const people = centres.reduce((sum, [, , count = 0]) => sum + count, 0);
    const perPerson = weights ? (weights.get(country) ?? 0) / people : 1;
    return centres.map(([lat = 0, lon = 0, count = 0]) => ({
      country,
      lat,
      lon,
      population: count,
      share: count * perPerson,
    }));
  });
  const total = weighted.reduce((sum, origin) => sum + origin.share, 0);
  return weighted.map((origin) => ({
    ...origin,
    share: origin.share / total,
    regions: regionsOf(origin),
    entry: entryFinder(origin, colos, points),
  }));
}

function normaliseTraffic(traffic: Traffic): Map<string, number> {
  const largest = Object.values(traffic).reduce((most, weight) => Math.max(most, weight), 0);
  const weights = new Map<string, number>();
  for (const [code, weight] of Object.entries(traffic)) {
    if (!Number.isFinite(weight) || weight < 0) throw new TrafficError("Traffic weights must be numbers from 0 up.");
    const country = normaliseCountry(code);
    // Scaled, so that no sum of finite weights overflows.
    weights.set(country, (weights.get(country) ?? 0) + weight / largest);
  }
  if (largest === 0) throw new TrafficError("The traffic mix needs a country with a weight above 0.");
  return weights;
}

function entryFinder(origin: Place, colos: Place[], points: Point[]): Origin["entry"] {
  const from = toPoint(origin.lat, origin.lon);
  const search = (up?: boolean[]): number => {
    let nearest = -1;
    let least = Infinity;
    for (let index = 0; index < points.length; index++) {
      const penalty = colos[index]?.country === origin.country ? 1 : BORDER_PENALTY;
      const km = distanceKm(from, points[index] as Point) * penalty;
      if (km >= least || up?.[index] === false) continue;
      nearest = index;
      least = km;
    }
    return nearest;
  };
  const usual = search();
  return (up) => (up?.[usual] === false ? search(up) : usual);
}
