import { readFileSync } from "node:fs";
import { readFleetFile } from "../../sdk/tables/index.ts";
import { startFleet, type TestFleet } from "../../tests/support/fleet.ts";
import { addFillers } from "../scale/filler.ts";
import { Followers } from "../scale/followers.ts";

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

/** One real colo and many that only follow the feed, with certificates under three policies. */
export async function filledFleet(size: { colos: number; certificates: number }): Promise<TestFleet & AsyncDisposable> {
  const fleet = await startFleet({ colos: ["FRA"], minHolders: 1 });
  const followers = new Followers(fleet);
  const stop = async (): Promise<void> => {
    followers.stop();
    await fleet.stop();
  };
  try {
    await followers.enrol(size.colos - 1);
    for (const policy of ["region: EU", "country: DE", "not country: US"]) {
      await fleet.admin.getPolicyKey({ zone: fleet.zoneId, policy });
    }
    await addFillers(fleet, size.certificates);
    await followers.start();
  } catch (error) {
    await stop();
    throw error;
  }
  return { ...fleet, [Symbol.asyncDispose]: stop };
}
