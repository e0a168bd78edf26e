import { geoNaturalEarth1 } from "d3-geo";

/** The map's own units, fine enough for whole numbers to look smooth when zoomed in. Antarctica is cut off. */
export const WORLD = { width: 8000, height: 3700 };

// Turned so that the cut passes through the Bering Strait and leaves Russia whole.
export const projection = geoNaturalEarth1().rotate([-11, 0]).scale(1480).translate([3960, 2150]).precision(3);

export interface Place {
  lat: number;
  lon: number;
}

export function project({ lon, lat }: Place): [number, number] {
  return projection([lon, lat]) ?? [0, 0];
}
