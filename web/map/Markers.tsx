import { type KeyboardEvent, memo, type ReactNode, useMemo, useState } from "react";
import { placeLabels } from "./layout.ts";
import { type Place, project } from "./projection.ts";
import type { View } from "./useView.ts";

/** Each differs in shape or size as well as in colour. */
export type Mark = "holder" | "other" | "gained" | "lost" | "troubled" | "down";

export interface MapColo extends Place {
  id: string;
  city: string;
  mark: Mark;
  /** The mark in words, such as "holds the key". */
  status: string;
}

const circle = (r: number): string => `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
export const SHAPES: Record<Mark, string> = {
  holder: circle(4.5),
  other: circle(3),
  gained: "M0-6.5 6 4.5H-6z",
  lost: "M0 6.5 6-4.5H-6z",
  troubled: "M0-6.5 6.5 0 0 6.5-6.5 0z",
  down: "M-4.5-4.5h9v9h-9z",
};

const STEPS: Record<string, number> = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
/** With more markers than this in sight, ids would hide the map. */
const MOST_LABELS = 130;
const AREA_PER_LABEL = 3000;

/** One tab stop; the arrow keys go through the colos from west to east. */
export function Markers(props: {
  colos: MapColo[];
  view: View;
  selected: string | undefined;
  onSelect(id: string): void;
}): ReactNode {
  const { colos, view, selected } = props;
  const [focused, setFocused] = useState<string>();
  const placed = useMemo(
    () =>
      colos
        .map((colo) => {
          const [x, y] = view.transform.apply(project(colo));
          return { colo, id: colo.id, x, y };
        })
        .sort((a, b) => a.x - b.x),
    [colos, view.transform],
  );
  const inSight = placed.filter(({ x, y }) => x > 0 && y > 0 && x < view.width && y < view.height);
  const crowded = inSight.length > Math.min(MOST_LABELS, (view.width * view.height) / AREA_PER_LABEL);
  const labels = placeLabels(crowded ? [] : inSight);
  const tabStop = placed.find(({ id }) => id === focused) ?? placed[0];
  const ring = placed.find(({ id }) => id === selected);

  const onKeyDown = (event: KeyboardEvent<SVGGElement>): void => {
    const step = STEPS[event.key];
    if (!tabStop || !(step || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (step) {
      const next = (placed.indexOf(tabStop) + step + placed.length) % placed.length;
      (event.currentTarget.children[next] as SVGElement).focus({ preventScroll: true });
    } else {
      props.onSelect(tabStop.id);
    }
  };
  const onFocus = (id: string | undefined): void => {
    setFocused(id);
    const colo = colos.find((colo) => colo.id === id);
    if (colo) view.reveal(colo);
  };

  return (
    <>
      {ring && <circle className="selected-ring" cx={ring.x} cy={ring.y} r={7} />}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it handles the events of the buttons inside it */}
      <g onKeyDown={onKeyDown} onFocus={(event) => onFocus(event.target.dataset.colo)}>
        {placed.map(({ colo, id, x, y }) => (
          <Marker
            key={id}
            {...{ id, x, y }}
            mark={colo.mark}
            name={`${id}, ${colo.city}: ${colo.status}`}
            scale={crowded ? (inSight.length > MOST_LABELS && view.width < 700 ? 0.5 : 0.75) : 1}
            tabStop={id === tabStop?.id}
          />
        ))}
      </g>
      {inSight.map(({ id, x, y }) => {
        const side = labels.get(id);
        return (
          side && (
            <text key={id} className={`marker-label ${side}`} x={x + (side === "left" ? -8 : 8)} y={y + 3.5}>
              {id}
            </text>
          )
        );
      })}
    </>
  );
}

const Marker = memo(
  (props: { id: string; x: number; y: number; scale: number; mark: Mark; name: string; tabStop: boolean }) => (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button element
    <path
      role="button"
      aria-label={props.name}
      tabIndex={props.tabStop ? 0 : -1}
      data-colo={props.id}
      className={`marker ${props.mark}`}
      d={SHAPES[props.mark]}
      transform={`translate(${props.x} ${props.y}) scale(${props.scale})`}
    />
  ),
);
