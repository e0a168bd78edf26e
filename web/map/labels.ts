import type { Marker } from "./markers.ts";

const LETTER_WIDTH = 7;
const LABEL_HEIGHT = 12;
const MARKER_REACH = 5;

type Label = Marker & { side: "left" | "right" };

interface Box {
  left: number;
  right: number;
  y: number;
}

/** The side on which each marker's id fits without covering another marker or id. Zooming in makes room for more. */
export function placeLabels(markers: Marker[]): Label[] {
  const taken: Box[] = markers.map(({ x, y }) => ({ left: x - MARKER_REACH, right: x + MARKER_REACH, y }));
  const isFree = (box: Box): boolean =>
    taken.every(
      (other) => Math.abs(other.y - box.y) >= LABEL_HEIGHT || other.left > box.right || other.right < box.left,
    );
  const labels: Label[] = [];
  for (const { colo, x, y } of markers) {
    const [near, far] = [MARKER_REACH + 1, MARKER_REACH + 3 + colo.id.length * LETTER_WIDTH];
    const boxes = { right: { left: x + near, right: x + far, y }, left: { left: x - far, right: x - near, y } };
    const side = (["right", "left"] as const).find((side) => isFree(boxes[side]));
    if (!side) continue;
    taken.push(boxes[side]);
    labels.push({ colo, x, y, side });
  }
  return labels;
}
