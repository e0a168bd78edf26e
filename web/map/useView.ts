import { select } from "d3-selection";
import { type ZoomBehavior, type ZoomTransform, zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { type RefObject, useLayoutEffect, useMemo, useRef, useState } from "react";
import { type Place, project, WORLD } from "./projection.ts";

const MOST_ZOOM = 40;

export interface Viewport {
  width: number;
  height: number;
  /** From the map's units to pixels of the frame. */
  transform: ZoomTransform;
}

export interface View {
  frame: RefObject<HTMLDivElement | null>;
  viewport: Viewport;
  zoomBy(factor: number): void;
  /** Fits the places, or with none the world. */
  fit(places: Place[]): void;
  /** Pans only if the place is out of sight. */
  reveal(place: Place): void;
}

export function useView(): View {
  const frame = useRef<HTMLDivElement>(null);
  const [behaviour] = useState(createZoom);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [transform, setTransform] = useState(zoomIdentity);

  useLayoutEffect(() => {
    const element = frame.current as HTMLDivElement;
    const target = select(element).call(behaviour.on("zoom", (event) => setTransform(event.transform)));
    let lastWhole = 0;
    const resize = (): void => {
      const { clientWidth: width, clientHeight: height } = element;
      if (width === 0) return;
      const whole = Math.min(width / WORLD.width, height / WORLD.height);
      setSize({ width, height });
      // The frame also changes size with the card beside it, which must not undo the zoom.
      const magnification = lastWhole ? zoomTransform(element).k / lastWhole : 1;
      behaviour.scaleExtent([whole, whole * MOST_ZOOM]).scaleTo(target, whole * magnification);
      lastWhole = whole;
    };
    resize();
    const observer = new ResizeObserver(resize);
    observer.observe(element);
    return () => observer.disconnect();
  }, [behaviour]);

  const target = (): Parameters<typeof behaviour.scaleTo>[0] => select(frame.current as HTMLDivElement);
  return {
    frame,
    viewport: useMemo(() => ({ ...size, transform }), [size, transform]),
    zoomBy: (factor) => behaviour.scaleBy(target(), factor),
    fit(places) {
      if (places.length === 0) return behaviour.scaleTo(target(), 0);
      const points = places.map(project);
      const [left, right] = extent(points.map(([x]) => x));
      const [top, bottom] = extent(points.map(([, y]) => y));
      behaviour.scaleTo(target(), Math.min(size.width / (right - left), size.height / (bottom - top)));
      behaviour.translateTo(target(), (left + right) / 2, (top + bottom) / 2);
    },
    reveal(place) {
      const [x, y] = transform.apply(project(place));
      if (x < 0 || y < 0 || x > size.width || y > size.height) behaviour.translateTo(target(), ...project(place));
    },
  };
}

function createZoom(): ZoomBehavior<HTMLDivElement, unknown> {
  // The plain wheel and one finger are left to scroll the page.
  const isForMap = (event: MouseEvent & TouchEvent): boolean => {
    if (event.type === "wheel") return event.ctrlKey || event.metaKey;
    return event.type === "touchstart" ? event.touches.length > 1 : !event.button;
  };
  return zoom<HTMLDivElement, unknown>()
    .translateExtent([
      [0, 0],
      [WORLD.width, WORLD.height],
    ])
    .clickDistance(4)
    .wheelDelta((event) => -Math.max(-0.5, Math.min(0.5, event.deltaY * 0.02)))
    .filter(isForMap);
}

function extent(values: number[]): [number, number] {
  return [Math.min(...values), Math.max(...values)];
}
