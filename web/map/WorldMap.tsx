import { type MouseEvent, type ReactNode, useState } from "react";
import { Button } from "../controls/Button.tsx";
import { countryName } from "../controls/format.ts";
import { Icon } from "../controls/Icon.tsx";
import { ARC_STYLES, type Arc } from "./arcs.ts";
import { ColoButtons } from "./ColoButtons.tsx";
import { countryAt } from "./countries.ts";
import { MARK_EDGE_WIDTH, MARK_STYLES, type MapColo, type Mark } from "./markers.ts";
import { Picture, type Shading } from "./Picture.tsx";
import { type Place, project } from "./projection.ts";
import { useView } from "./useView.ts";

export interface Selection {
  label: "colo" | "country";
  value: string;
}

/** A pointer this many pixels from a marker means the marker. */
const REACH = 9;
const AREAS: Record<string, Place[]> = {
  World: [],
  Europe: [
    { lon: -11, lat: 35 },
    { lon: 36, lat: 63 },
  ],
  "N. America": [
    { lon: -128, lat: 22 },
    { lon: -62, lat: 53 },
  ],
  Asia: [
    { lon: 62, lat: -9 },
    { lon: 152, lat: 45 },
  ],
};

export function WorldMap(props: {
  label: string;
  colos: MapColo[];
  arcs?: Arc[];
  shadingOf?(country: string): Shading | undefined;
  selection?: Selection | undefined;
  onSelect?(selection: Selection | undefined): void;
  legend: ReactNode;
}): ReactNode {
  const { colos, arcs, shadingOf, selection, onSelect } = props;
  const view = useView();
  const { viewport } = view;
  const { width, transform } = viewport;
  const [hover, setHover] = useState<Selection & { x: number; y: number }>();

  const pointedAt = (event: MouseEvent): (Selection & { x: number; y: number }) | undefined => {
    const frame = event.currentTarget.getBoundingClientRect();
    const [x, y] = [event.clientX - frame.left, event.clientY - frame.top];
    const point = transform.invert([x, y]);
    const near = (event.target as SVGElement).dataset.colo ?? nearestWithin(colos, point, REACH / transform.k)?.id;
    if (near) return { label: "colo", value: near, x, y };
    const country = countryAt(transform.k, point);
    return country ? { label: "country", value: country, x, y } : undefined;
  };
  const describe = ({ label, value }: Selection): [string, string | undefined] => {
    const colo = label === "colo" ? colos.find(({ id }) => id === value) : undefined;
    return colo ? [`${colo.id} · ${colo.city}`, colo.status] : [countryName(value), shadingOf?.(value)?.status];
  };
  const selected = (label: Selection["label"]): string | undefined =>
    selection?.label === label ? selection.value : undefined;

  return (
    <figure className="map" aria-label={props.label}>
      {/* biome-ignore lint/a11y: the markers inside, and the table of countries, serve the keyboard */}
      <div
        ref={view.frame}
        className={`map-frame ${hover ? "pointing" : ""}`}
        onClick={(event) => onSelect?.(pointedAt(event))}
        onPointerMove={(event) => setHover(event.buttons ? undefined : pointedAt(event))}
        onPointerLeave={() => setHover(undefined)}
      >
        <Picture {...{ viewport, colos, arcs, shadingOf }} outlined={selected("country")} />
        <ColoButtons
          {...{ colos, view }}
          selected={selected("colo")}
          onSelect={(value) => onSelect?.({ label: "colo", value })}
        />
        {hover && <Tooltip {...hover} lines={describe(hover)} flipped={hover.x > width / 2} />}
      </div>
      <div className="map-tools">
        {Object.entries(AREAS).map(([name, corners]) => (
          <Button key={name} tone="quiet" aria-label={`Show ${name}`} onClick={() => view.fit(corners)}>
            {name}
          </Button>
        ))}
        <Button tone="quiet" aria-label="Zoom out" onClick={() => view.zoomBy(1 / 1.6)}>
          <Icon name="minus" />
        </Button>
        <Button tone="quiet" aria-label="Zoom in" title="Or Ctrl and scroll, or pinch" onClick={() => view.zoomBy(1.6)}>
          <Icon name="plus" />
        </Button>
      </div>
      <figcaption className="legend">{props.legend}</figcaption>
    </figure>
  );
}

export function MarkKey({ mark, children }: { mark: Mark; children: ReactNode }): ReactNode {
  const { shape, fill, edge } = MARK_STYLES[mark];
  return (
    <span className="key">
      <svg viewBox="-7 -7 14 14" width="14" height="14" aria-hidden="true">
        <path d={shape} fill={`var(--${fill})`} stroke={`var(--${edge})`} strokeWidth={MARK_EDGE_WIDTH} />
      </svg>
      {children}
    </span>
  );
}

export function ArcKey({ kind, children }: { kind: Arc["kind"]; children: ReactNode }): ReactNode {
  const { colour, width, opacity, dash } = ARC_STYLES[kind];
  return (
    <span className="key">
      <svg viewBox="0 0 22 14" width="22" height="14" aria-hidden="true">
        <path
          d="M1 10Q11 1 21 10"
          fill="none"
          stroke={`var(--${colour})`}
          strokeWidth={width}
          opacity={opacity}
          strokeDasharray={dash}
        />
      </svg>
      {children}
    </span>
  );
}

function Tooltip(props: { x: number; y: number; flipped: boolean; lines: [string, string | undefined] }): ReactNode {
  return (
    <div className={`tooltip ${props.flipped ? "flipped" : ""}`} style={{ left: props.x, top: props.y }}>
      <strong>{props.lines[0]}</strong>
      {props.lines[1]}
    </div>
  );
}

function nearestWithin(colos: MapColo[], [x, y]: [number, number], reach: number): MapColo | undefined {
  const distances = colos.map(project).map(([coloX, coloY]) => Math.hypot(coloX - x, coloY - y));
  const least = Math.min(...distances);
  return least <= reach ? colos[distances.indexOf(least)] : undefined;
}
