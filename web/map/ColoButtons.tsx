import { type KeyboardEvent, memo, type ReactNode, useDeferredValue, useMemo, useState } from "react";
import { placeLabels } from "./labels.ts";
import { type MapColo, type Marker, placeMarkers } from "./markers.ts";
import type { View } from "./useView.ts";

const STEPS: Record<string, number> = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/**
 * The ids, and a clear button over each marker of the picture, for keyboards and screen readers.
 * They are one tab stop, and the arrow keys go through them from west to east.
 */
export function ColoButtons(props: {
  colos: MapColo[];
  view: View;
  selected: string | undefined;
  onSelect(id: string): void;
}): ReactNode {
  const { viewport, reveal } = props.view;
  const { width, height } = viewport;
  // Renaming hundreds of buttons can wait until the picture is on the screen.
  const colos = useDeferredValue(props.colos);
  const { markers, labelled } = useMemo(() => placeMarkers(colos, viewport), [colos, viewport]);
  const [focused, setFocused] = useState<string>();
  const find = (id: string | undefined): Marker | undefined => markers.find(({ colo }) => colo.id === id);
  const tabStop = find(focused) ?? markers[0];
  const ring = find(props.selected);

  const onKeyDown = (event: KeyboardEvent<SVGGElement>): void => {
    const step = STEPS[event.key];
    if (!tabStop || !(step || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (step) {
      const next = (markers.indexOf(tabStop) + step + markers.length) % markers.length;
      (event.currentTarget.children[next] as SVGElement).focus({ preventScroll: true });
    } else {
      props.onSelect(tabStop.colo.id);
    }
  };
  const onFocus = (id: string | undefined): void => {
    setFocused(id);
    const marker = find(id);
    if (marker) reveal(marker.colo);
  };

  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no fieldset
    <svg role="group" aria-label="Colos" {...{ width, height }} viewBox={`0 0 ${width} ${height}`}>
      {ring && <circle className="selected-ring" cx={ring.x} cy={ring.y} r={7} />}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it handles the events of the buttons inside it */}
      <g className="colo-buttons" onKeyDown={onKeyDown} onFocus={(event) => onFocus(event.target.dataset.colo)}>
        <Buttons {...{ markers, tabStop }} />
      </g>
      <Labels markers={labelled} />
    </svg>
  );
}

const Buttons = memo(({ markers, tabStop }: { markers: Marker[]; tabStop: Marker | undefined }) =>
  markers.map(({ colo, x, y }) => (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button element
    <circle
      key={colo.id}
      role="button"
      aria-label={`${colo.id}, ${colo.city}: ${colo.status}`}
      tabIndex={colo === tabStop?.colo ? 0 : -1}
      data-colo={colo.id}
      cx={x}
      cy={y}
      r={4}
    />
  )),
);

const Labels = memo(({ markers }: { markers: Marker[] }) =>
  placeLabels(markers).map(({ colo, x, y, side }) => (
    <text key={colo.id} className={`marker-label ${side}`} x={x + (side === "left" ? -8 : 8)} y={y + 3.5}>
      {colo.id}
    </text>
  )),
);
