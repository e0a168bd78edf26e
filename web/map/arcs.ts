import { type GeoContext, geoPath } from "d3-geo";
import type { LineString } from "geojson";
import { type Place, projection } from "./projection.ts";

export interface Arc {
  from: Place;
  to: Place;
  kind: "faint" | "plain" | "strong" | "failing";
}

export interface Line {
  /** A name in `theme.css`. */
  colour: string;
  width: number;
  opacity?: number;
  dash?: number;
}

/** In the order of drawing. */
export const ARC_STYLES: Record<Arc["kind"], Line> = {
  faint: { colour: "accent", width: 1, opacity: 0.2 },
  plain: { colour: "accent", width: 1, opacity: 0.55 },
  strong: { colour: "accent", width: 2.5 },
  failing: { colour: "danger", width: 2, dash: 4 },
};

const drawn = new WeakMap<Place, WeakMap<Place, Path2D>>();

export function arcPath({ from, to }: Arc): Path2D {
  const known = drawn.get(from) ?? new WeakMap<Place, Path2D>();
  const path = known.get(to) ?? greatCircle(from, to);
  drawn.set(from, known.set(to, path));
  return path;
}

function greatCircle(from: Place, to: Place): Path2D {
  const path = new Path2D();
  const line: LineString = { type: "LineString", coordinates: [from, to].map(({ lon, lat }) => [lon, lat]) };
  // A line needs only `moveTo` and `lineTo` of a context.
  geoPath(projection, path as unknown as GeoContext)(line);
  return path;
}
