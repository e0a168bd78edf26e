import { type Place, project } from "./projection.ts";
import type { Viewport } from "./useView.ts";

export interface MapColo extends Place {
  id: string;
  city: string;
  mark: Mark;
  /** The mark in words, such as "holds the key". */
  status: string;
}

/** In pixels of the frame. */
export interface Marker {
  colo: MapColo;
  x: number;
  y: number;
}

export type Mark = keyof typeof MARK_STYLES;

const circle = (r: number): string => `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** In the order of drawing. Each differs in shape or size as well as in colour, which is a name in `theme.css`. */
export const MARK_STYLES = {
  other: { shape: circle(3), fill: "surface", edge: "marker-edge" },
  holder: { shape: circle(4.5), fill: "accent", edge: "sea" },
  gained: { shape: "M0-6.5 6 4.5H-6z", fill: "accent", edge: "sea" },
  lost: { shape: "M0 6.5 6-4.5H-6z", fill: "danger", edge: "sea" },
  troubled: { shape: "M0-6.5 6.5 0 0 6.5-6.5 0z", fill: "warning", edge: "sea" },
  down: { shape: "M-4.5-4.5h9v9h-9z", fill: "danger", edge: "sea" },
};
export const MARK_EDGE_WIDTH = 1.25;

/** With more markers than this in sight, ids would hide the map. */
const MOST_LABELS = 130;
const AREA_PER_LABEL = 3000;

/** From west to east. A crowded map has smaller markers and no ids. */
export function placeMarkers(
  colos: MapColo[],
  { width, height, transform }: Viewport,
): { markers: Marker[]; labelled: Marker[]; scale: number } {
  const markers = colos
    .map((colo) => {
      const [x, y] = transform.apply(project(colo));
      return { colo, x, y };
    })
    .sort((a, b) => a.x - b.x);
  const inSight = markers.filter(({ x, y }) => x > 0 && y > 0 && x < width && y < height);
  if (inSight.length <= Math.min(MOST_LABELS, (width * height) / AREA_PER_LABEL)) {
    return { markers, labelled: inSight, scale: 1 };
  }
  return { markers, labelled: [], scale: inSight.length > MOST_LABELS && width < 700 ? 0.5 : 0.75 };
}
