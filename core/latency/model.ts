import { LINKS, ZONES } from "./backbone.ts";

export interface Place {
  country: string;
  lat: number;
  lon: number;
}

export interface Coefficients {
  /** Between two data centres in one city. */
  sameCityMs: number;
  /** Reaching the long-haul network and leaving it. Paid in full from a few times `accessKm` apart. */
  accessMs: number;
  accessKm: number;
  /** Round-trip time for each kilometre of great circle in a well-connected zone, and of cable between zones. */
  landMsPerKm: number;
  linkMsPerKm: number;
  /** Corrections to single zones and links, by name; 1 where absent. */
  factors: Record<string, number>;
}

/** A place with all that depends on it alone worked out, so that each pair costs little. */
export interface Located {
  point: Point;
  zone: number;
  hubs: { index: number; km: number }[];
}

export type Point = [x: number, y: number, z: number];

const EARTH_RADIUS_KM = 6371;
const zones = Object.entries(ZONES).map(([name, zone]) => ({ name, ...zone }));
const hubs = zones.flatMap(({ hubs, countries }, zone) =>
  Object.entries(hubs).map(([name, [lat, lon]]) => ({ name, zone, countries, point: toPoint(lat, lon) })),
);

export function locate({ country, lat, lon }: Place): Located {
  const point = toPoint(lat, lon);
  const all = hubs.map((hub, index) => ({
    index,
    zone: hub.zone,
    countries: hub.countries,
    km: distanceKm(point, hub.point),
  }));
  const { zone } =
    all.find((hub) => hub.countries?.includes(country)) ??
    all.filter((hub) => !hub.countries).reduce((nearest, hub) => (hub.km < nearest.km ? hub : nearest));
  return { point, zone, hubs: all.filter((hub) => hub.zone === zone).map(({ index, km }) => ({ index, km })) };
}

export function distanceKm(a: Point, b: Point): number {
  return EARTH_RADIUS_KM * Math.acos(Math.min(1, Math.max(-1, a[0] * b[0] + a[1] * b[1] + a[2] * b[2])));
}

/** Returns the round trip in milliseconds between two places. */
export function buildModel(coefficients: Coefficients): (a: Located, b: Located) => number {
  const { sameCityMs, accessMs, accessKm, landMsPerKm, factors } = coefficients;
  const zoneMsPerKm = zones.map((zone) => landMsPerKm * (zone.detour ?? 1) * (factors[zone.name] ?? 1));
  const between = hubToHubMs(coefficients, zoneMsPerKm);
  return (a, b) => {
    const paceA = zoneMsPerKm[a.zone] as number;
    const paceB = zoneMsPerKm[b.zone] as number;
    const km = distanceKm(a.point, b.point);
    let travel = a.zone === b.zone ? km * paceA : Infinity;
    for (const exit of a.hubs) {
      for (const entry of b.hubs) {
        const longHaul = between[exit.index * hubs.length + entry.index] as number;
        travel = Math.min(travel, exit.km * paceA + longHaul + entry.km * paceB);
      }
    }
    return sameCityMs + accessMs * (1 - Math.exp(-km / accessKm)) + travel;
  };
}

/** The quickest route between each pair of hubs, by Floyd and Warshall's method, row by row. */
function hubToHubMs({ linkMsPerKm, factors }: Coefficients, zoneMsPerKm: number[]): Float64Array {
  const count = hubs.length;
  const ms = Float64Array.from(hubLegs, ({ km, zone, link }) => {
    if (link) return km * linkMsPerKm * (LINKS[link] as number) * (factors[link] ?? 1);
    return zone === undefined ? Infinity : km * (zoneMsPerKm[zone] as number);
  });
  for (let via = 0; via < count; via++) {
    for (let from = 0; from < count; from++) {
      const first = ms[from * count + via] as number;
      for (let to = 0; to < count && first < Infinity; to++) {
        const total = first + (ms[via * count + to] as number);
        if (total < (ms[from * count + to] as number)) ms[from * count + to] = total;
      }
    }
  }
  return ms;
}

const hubLegs = hubs.flatMap((from) =>
  hubs.map((to) => ({
    km: distanceKm(from.point, to.point),
    zone: from.zone === to.zone ? from.zone : undefined,
    link: [`${from.name}-${to.name}`, `${to.name}-${from.name}`].find((name) => name in LINKS),
  })),
);

export function toPoint(lat: number, lon: number): Point {
  const [north, east] = [(lat * Math.PI) / 180, (lon * Math.PI) / 180];
  return [Math.cos(north) * Math.cos(east), Math.cos(north) * Math.sin(east), Math.sin(north)];
}
