import atlas from "virtual:atlas";
import { type MouseEvent, type ReactNode, useMemo, useState } from "react";
import { Button } from "../controls/Button.tsx";
import { countryName } from "../controls/format.ts";
import { Icon } from "../controls/Icon.tsx";
import { arcPath } from "./layout.ts";
import { type MapColo, type Mark, Markers, SHAPES } from "./Markers.tsx";
import { type Place, project } from "./projection.ts";
import { useView } from "./useView.ts";

export interface Selection {
  label: "colo" | "country";
  value: string;
}

const ARC_KINDS = ["faint", "plain", "strong", "failing"] as const;

export interface Arc {
  from: Place;
  to: Place;
  kind: (typeof ARC_KINDS)[number];
}

export interface Shading {
  /** A class in `map.css`. */
  shade: string;
  status: string;
}

/** Pixels to a unit of the map, beyond which the coarse outlines would show. */
const FINE_FROM = 0.19;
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
  const { colos, arcs = [], shadingOf, selection, onSelect } = props;
  const view = useView();
  const [hover, setHover] = useState<Selection & { x: number; y: number }>();
  const transform = view.transform.toString();
  const countries = view.transform.k > FINE_FROM ? atlas.fine : atlas.coarse;
  const borders = useMemo(() => countries.map(({ path }) => path).join(""), [countries]);

  const pointedAt = (event: MouseEvent): (Selection & { x: number; y: number }) | undefined => {
    const frame = event.currentTarget.getBoundingClientRect();
    const [x, y] = [event.clientX - frame.left, event.clientY - frame.top];
    const { colo, country } = (event.target as SVGElement).dataset;
    const near = colo ?? nearestWithin(colos, view.transform.invert([x, y]), REACH / view.transform.k)?.id;
    if (near) return { label: "colo", value: near, x, y };
    return country ? { label: "country", value: country, x, y } : undefined;
  };
  const describe = ({ label, value }: Selection): [string, string | undefined] => {
    const colo = label === "colo" ? colos.find(({ id }) => id === value) : undefined;
    return colo ? [`${colo.id} · ${colo.city}`, colo.status] : [countryName(value), shadingOf?.(value)?.status];
  };
  const outlined = selection?.label === "country" && countries.find(({ code }) => code === selection.value);

  return (
    <figure className="map" aria-label={props.label}>
      {/* biome-ignore lint/a11y: the markers inside, and the table of countries, serve the keyboard */}
      <div
        ref={view.frame}
        className="map-frame"
        onClick={(event) => onSelect?.(pointedAt(event))}
        onPointerMove={(event) => setHover(event.buttons ? undefined : pointedAt(event))}
        onPointerLeave={() => setHover(undefined)}
      >
        {/* Three layers, so that a keystroke does not redraw the borders. */}
        <svg aria-hidden="true">
          <g transform={transform}>
            {countries.map(({ code, path }) => (
              <path key={code} d={path} data-country={code} className={`land ${shadingOf?.(code)?.shade ?? ""}`} />
            ))}
          </g>
        </svg>
        <svg aria-hidden="true" className="borders">
          <path d={borders} transform={transform} />
        </svg>
        {/* biome-ignore lint/a11y/useSemanticElements: SVG has no fieldset */}
        <svg role="group" aria-label="Colos" className="overlay">
          <g transform={transform}>
            {outlined && <path className="outline" d={outlined.path} />}
            {ARC_KINDS.map((kind) => (
              <path
                key={kind}
                className={`arc ${kind}`}
                d={arcs.map((arc) => (arc.kind === kind ? arcPath(arc.from, arc.to) : "")).join("")}
              />
            ))}
          </g>
          <Markers
            colos={colos}
            view={view}
            selected={selection?.label === "colo" ? selection.value : undefined}
            onSelect={(value) => onSelect?.({ label: "colo", value })}
          />
        </svg>
        {hover && <Tooltip {...hover} lines={describe(hover)} flipped={hover.x > view.width / 2} />}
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
  return (
    <span className="key">
      <svg viewBox="-7 -7 14 14" width="14" height="14" aria-hidden="true">
        <path className={`marker ${mark}`} d={SHAPES[mark]} />
      </svg>
      {children}
    </span>
  );
}

export function ArcKey({ kind, children }: { kind: Arc["kind"]; children: ReactNode }): ReactNode {
  return (
    <span className="key">
      <svg viewBox="0 0 22 14" width="22" height="14" aria-hidden="true">
        <path className={`arc ${kind}`} d="M1 10Q11 1 21 10" />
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
