import { readFileSync } from "node:fs";
import { readFleetFile } from "../../sdk/tables/index.ts";

/** A fleet file whose colos are scattered around the demo fleet's cities, the same on every run. */
export function generatedFleet(size: number): string {
  const cities = readFleetFile(readFileSync(new URL("../../cli/dev/demo-fleet.csv", import.meta.url), "utf8"));
  const rows = Array.from({ length: size }, (_, index) => {
    const { id, city, country, lat, lon } = cities[index % cities.length] as (typeof cities)[number];
    const ring = Math.floor(index / cities.length);
    const place = [lat + ring * Math.sin(index), lon + ring * Math.cos(index)].map((degrees) => degrees.toFixed(2));
    return [`${id}${ring}`, `${city} ${ring}`, country, ...place].join(",");
  });
  return ["id,city,country,lat,lon", ...rows].join("\n");
}
