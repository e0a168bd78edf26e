import { geoPath } from "d3-geo";
import { type Place, projection } from "./projection.ts";

const LETTER_WIDTH = 7;
const LABEL_HEIGHT = 12;
const MARKER_REACH = 5;

interface Box {
  left: number;
  right: number;
  y: number;
}

const greatCircle = geoPath(projection).digits(0);
const arcs = new WeakMap<Place, WeakMap<Place, string>>();

export function arcPath(from: Place, to: Place): string {
  const known = arcs.get(from) ?? new WeakMap<Place, string>();
  const path =
    known.get(to) ??
    greatCircle({ type: "LineString", coordinates: [from, to].map(({ lon, lat }) => [lon, lat]) }) ??
    "";
  arcs.set(from, known.set(to, path));
  return path;
}

/** The side on which each marker's id fits without covering another marker or id. Zooming in makes room for more. */
export function placeLabels(markers: { id: string; x: number; y: number }[]): Map<string, "left" | "right"> {
  const taken: Box[] = markers.map(({ x, y }) => ({ left: x - MARKER_REACH, right: x + MARKER_REACH, y }));
  const isFree = (box: Box): boolean =>
    taken.every(
      (other) => Math.abs(other.y - box.y) >= LABEL_HEIGHT || other.left > box.right || other.right < box.left,
    );
  const sides = new Map<string, "left" | "right">();
  for (const { id, x, y } of markers) {
    const [near, far] = [MARKER_REACH + 1, MARKER_REACH + 3 + id.length * LETTER_WIDTH];
    const boxes = { right: { left: x + near, right: x + far, y }, left: { left: x - far, right: x - near, y } };
    const side = (["right", "left"] as const).find((side) => isFree(boxes[side]));
    if (!side) continue;
    taken.push(boxes[side]);
    sides.set(id, side);
  }
  return sides;
}
