// The map is drawn on a canvas: as SVG, restyling and rasterising it takes longer than a keystroke may.
import { memo, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { ARC_STYLES, type Arc, arcPath, type Line } from "./arcs.ts";
import { countriesAt } from "./countries.ts";
import { MARK_EDGE_WIDTH, MARK_STYLES, type MapColo, placeMarkers } from "./markers.ts";
import type { Viewport } from "./useView.ts";

export interface Shading {
  /** The name of a colour in `theme.css`. */
  shade: string;
  status: string;
}

interface Scene {
  viewport: Viewport;
  colos: MapColo[];
  arcs: Arc[] | undefined;
  shadingOf: ((country: string) => Shading | undefined) | undefined;
  outlined: string | undefined;
}

/** What CSS would have applied by itself. */
interface Display {
  pixelRatio: number;
  colours: Map<string, string>;
}

export const Picture = memo((scene: Scene): ReactNode => {
  const canvas = useRef<HTMLCanvasElement>(null);
  const display = useDisplay();
  const { width, height } = scene.viewport;
  useLayoutEffect(() => paint(canvas.current as HTMLCanvasElement, display, scene));
  return (
    <canvas
      ref={canvas}
      width={Math.round(width * display.pixelRatio)}
      height={Math.round(height * display.pixelRatio)}
      style={{ width, height }}
    />
  );
});

function paint(canvas: HTMLCanvasElement, { pixelRatio, colours }: Display, scene: Scene): void {
  const context = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
  const { k, x, y } = scene.viewport.transform;
  const colour = (name: string): string => {
    if (!colours.has(name)) {
      canvas.style.color = `var(--${name})`;
      colours.set(name, getComputedStyle(canvas).color);
    }
    return colours.get(name) as string;
  };
  const stroke = (paths: Path2D[], line: Line): void => {
    // A line under one device pixel is drawn ten times as fast as a wider one, so thin lines take weight from opacity.
    const width = line.width <= 1 ? 1 / pixelRatio : line.width;
    context.strokeStyle = colour(line.colour);
    context.globalAlpha = Math.min(1, ((line.opacity ?? 1) * line.width) / width);
    context.lineWidth = (0.99 * width) / k;
    context.setLineDash(line.dash ? [line.dash / k] : []);
    for (const path of paths) context.stroke(path);
  };

  context.reset();
  context.fillStyle = colour("sea");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(pixelRatio, pixelRatio);
  context.transform(k, 0, 0, k, x, y);
  context.lineJoin = "round";

  const countries = countriesAt(k);
  for (const [code, outline] of countries) {
    context.fillStyle = colour(scene.shadingOf?.(code)?.shade ?? "land");
    context.fill(outline);
  }
  stroke([...countries.values()], { colour: "sea", width: 0.6 });
  const outlined = scene.outlined && countries.get(scene.outlined);
  if (outlined) stroke([outlined], { colour: "text", width: 1.5 });
  for (const [kind, line] of Object.entries(ARC_STYLES)) {
    stroke(scene.arcs?.filter((arc) => arc.kind === kind).map(arcPath) ?? [], line);
  }

  const { markers, scale } = placeMarkers(scene.colos, scene.viewport);
  const size = scale * pixelRatio;
  context.globalAlpha = 1;
  context.lineWidth = MARK_EDGE_WIDTH;
  context.setLineDash([]);
  for (const [mark, { shape, fill, edge }] of Object.entries(MARK_STYLES)) {
    const path = new Path2D(shape);
    context.fillStyle = colour(fill);
    context.strokeStyle = colour(edge);
    for (const { x, y } of markers.filter(({ colo }) => colo.mark === mark)) {
      context.setTransform(size, 0, 0, size, x * pixelRatio, y * pixelRatio);
      context.fill(path);
      context.stroke(path);
    }
  }
}

/** Starts afresh when the theme, the screen or the GPU changes, and for printing, which does not wait for React. */
function useDisplay(): Display {
  const current = (): Display => ({ pixelRatio: devicePixelRatio, colours: new Map() });
  const [display, setDisplay] = useState(current);
  useEffect(() => {
    const refresh = (): void => flushSync(() => setDisplay(current));
    const queries = ["print", "(prefers-color-scheme: dark)", `(resolution: ${display.pixelRatio}dppx)`].map((query) =>
      matchMedia(query),
    );
    for (const query of queries) query.addEventListener("change", refresh);
    addEventListener("contextrestored", refresh, { capture: true });
    const theme = new MutationObserver(refresh);
    theme.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    return () => {
      for (const query of queries) query.removeEventListener("change", refresh);
      removeEventListener("contextrestored", refresh, { capture: true });
      theme.disconnect();
    };
  }, [display.pixelRatio]);
  return display;
}
