import atlas from "virtual:atlas";

/** Pixels to a unit of the map, beyond which the coarse outlines would show. */
const FINE_FROM = 0.19;

const outlines: Partial<Record<keyof typeof atlas, Map<string, Path2D>>> = {};
const hitTester = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

/** Each country's outline by its code, in as much detail as shows at this scale. */
export function countriesAt(scale: number): Map<string, Path2D> {
  const detail = scale > FINE_FROM ? "fine" : "coarse";
  outlines[detail] ??= new Map(atlas[detail].map(({ code, path }) => [code, new Path2D(path)]));
  return outlines[detail];
}

/** The country drawn uppermost at a point, in the map's units. */
export function countryAt(scale: number, [x, y]: [number, number]): string | undefined {
  return [...countriesAt(scale)].findLast(([, outline]) => hitTester.isPointInPath(outline, x, y))?.[0];
}
