// Simplifies and projects Natural Earth's countries at build time, so that the browser gets small, ready SVG paths.
import { createRequire } from "node:module";
import { geoArea, geoCentroid, geoPath } from "d3-geo";
import type { MultiPolygon, Polygon } from "geojson";
import { feature } from "topojson-client";
import { presimplify, simplify } from "topojson-simplify";
import type { GeometryCollection, Topology } from "topojson-specification";
import type { Plugin } from "vite";
import { projection } from "./projection.ts";

type Atlas = Topology<{ countries: GeometryCollection<{ name: string }> }>;

/**
 * A corner that encloses less than `corner` square degrees is dropped, as is an island of less than `island` steradians
 * unless it is its country's largest. The whole world repaints much faster from the coarse outlines.
 */
const DETAIL = {
  coarse: { corner: 0.13, island: 6e-5 },
  fine: { corner: 0.01, island: 5e-6 },
};

const UNNUMBERED: Record<string, string> = { Kosovo: "XK", Somaliland: "SO", "N. Cyprus": "CY" };

/** The atlas draws these inside their state, but a policy names them apart. Boxes are west, south, east, north. */
const TERRITORIES: [state: string, code: string, box: [number, number, number, number]][] = [
  ["FR", "GF", [-55, 2, -51, 6]],
  ["FR", "GP", [-62, 15.7, -61, 16.6]],
  ["FR", "MQ", [-61.3, 14.3, -60.7, 15]],
  ["FR", "RE", [55, -22, 56, -20]],
  ["FR", "YT", [44.8, -13.2, 45.5, -12.5]],
  ["NL", "BQ", [-69, 11, -62, 18]],
  ["NO", "SJ", [-10, 70.5, -7, 72]],
  ["NO", "SJ", [9, 74, 35, 81]],
];

export function atlas(): Plugin {
  const id = "virtual:atlas";
  return {
    name: "atlas",
    resolveId: (source) => (source === id ? `\0${id}` : undefined),
    load(source) {
      if (source !== `\0${id}`) return undefined;
      return `export default ${JSON.stringify({ coarse: countryPaths(DETAIL.coarse), fine: countryPaths(DETAIL.fine) })}`;
    },
  };
}

function countryPaths({ corner, island }: typeof DETAIL.fine): { code: string; path: string }[] {
  const full: Atlas = createRequire(import.meta.url)("world-atlas/countries-50m.json");
  const simple = simplify(presimplify(full), corner);
  const simplified = feature(simple, simple.objects.countries).features;
  const shapes = new Map<string, { area: number; polygon: Polygon }[]>();

  feature(full, full.objects.countries).features.forEach(({ id, properties, geometry }, country) => {
    // Locale data knows the numeric ISO codes as aliases of the two-letter ones.
    const state = (id ? new Intl.Locale(`und-${id}`).region : UNNUMBERED[properties.name]) ?? "";
    const outlines = polygonsOf(simplified[country]?.geometry as Polygon | MultiPolygon);
    polygonsOf(geometry as Polygon | MultiPolygon).forEach((original, index) => {
      const area = geoArea(original);
      const outline = outlines[index] ?? original;
      // Simplifying can flatten a small island, or turn it inside out so that it covers the globe.
      const polygon = Math.abs(geoArea(outline) / area - 1) < 0.3 ? outline : original;
      const code = territoryAt(state, geoCentroid(original)) ?? state;
      shapes.set(code, [...(shapes.get(code) ?? []), { area, polygon }]);
    });
  });
  shapes.delete("AQ");

  return [...shapes].map(([code, parts]) => {
    const smallest = Math.min(island, Math.max(...parts.map(({ area }) => area)));
    const kept = parts.filter(({ area }) => area >= smallest);
    return { code, path: kept.map(({ polygon }) => relativePath(polygon)).join("") };
  });
}

function polygonsOf(geometry: Polygon | MultiPolygon): Polygon[] {
  if (geometry.type === "Polygon") return [geometry];
  return geometry.coordinates.map((coordinates) => ({ type: "Polygon", coordinates }));
}

function territoryAt(state: string, [lon, lat]: [number, number]): string | undefined {
  return TERRITORIES.find(
    ([owner, , [west, south, east, north]]) =>
      owner === state && lon > west && lon < east && lat > south && lat < north,
  )?.[1];
}

/** Small whole-number steps compress to a third of what absolute coordinates do. */
function relativePath(polygon: Polygon): string {
  let path = "";
  let [lastX, lastY] = [0, 0];
  geoPath(projection, {
    beginPath() {},
    arc() {},
    moveTo(x, y) {
      [lastX, lastY] = [Math.round(x), Math.round(y)];
      path += `M${lastX} ${lastY}l0 0`;
    },
    lineTo(x, y) {
      const [stepX, stepY] = [Math.round(x) - lastX, Math.round(y) - lastY];
      if (stepX || stepY) path += ` ${stepX} ${stepY}`;
      [lastX, lastY] = [lastX + stepX, lastY + stepY];
    },
    closePath() {
      path += "z";
    },
  })(polygon);
  return path.replaceAll(" -", "-");
}
