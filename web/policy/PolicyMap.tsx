import { memo, type ReactNode } from "react";
import type { Comparison, Estimate } from "../../schemas/estimate.ts";
import { milliseconds, signedMilliseconds } from "../controls/format.ts";
import { isEnrolled } from "../fleet/state.ts";
import type { Arc } from "../map/arcs.ts";
import type { MapColo } from "../map/markers.ts";
import type { Shading } from "../map/Picture.tsx";
import { ArcKey, MarkKey, type Selection, WorldMap } from "../map/WorldMap.tsx";
import { drainingOpeners, type Model } from "./model.ts";

/** `shades` has one more entry than `limits`, which lie between them. */
interface Scale {
  title: string;
  limits: number[];
  shades: string[];
}

const ADDED: Scale = {
  title: "Added latency, ms",
  limits: [5, 25, 50, 100, 200],
  shades: ["level", "slow-1", "slow-2", "slow-3", "slow-4", "slow-5"],
};
const CHANGED: Scale = {
  title: "Change, ms",
  limits: [-100, -25, -5, 5, 25, 100],
  shades: ["fast-3", "fast-2", "fast-1", "level", "slow-1", "slow-3", "slow-5"],
};
/** More arcs than this are drawn fainter, or they would hide the shading. */
const MANY_ARCS = 60;

export const PolicyMap = memo(function PolicyMap(props: {
  model: Model;
  estimate: Estimate | undefined;
  comparison?: Comparison | undefined;
  selection?: Selection | undefined;
  onSelect?(selection: Selection | undefined): void;
  /** Drawn in place of the selected colo's arcs, by colo id. */
  path?: [from: string, to: string] | undefined;
}): ReactNode {
  const { model, estimate, comparison, selection, onSelect, path } = props;
  const routes = estimate?.colos ?? [];
  const arc = (fromId: string, toId: string | null, kind: Arc["kind"]): Arc[] => {
    const [from, to] = [model.colos.get(fromId), model.colos.get(toId ?? fromId)];
    return from && to && from !== to ? [{ from, to, kind }] : [];
  };
  const forwards = routes.filter(({ source }) => source !== null);
  const chosen = forwards.find(({ id }) => selection?.label === "colo" && id === selection.value);
  const background = chosen || path || forwards.length > MANY_ARCS ? "faint" : "plain";
  const highlighted = path
    ? arc(...path, "strong")
    : (chosen?.targets.flatMap(({ id }, rank) => arc(chosen.id, id, rank === 0 ? "strong" : "plain")) ?? []);
  const colos = markers(model, estimate, comparison);
  const shadings = comparison ? changeByCountry(comparison) : latencyByCountry(estimate);

  return (
    <WorldMap
      label="Map of holders and added latency"
      colos={colos}
      arcs={[...forwards.flatMap(({ id, nearest }) => arc(id, nearest, background)), ...highlighted]}
      shadingOf={(country) => shadings.get(country)}
      {...{ selection, onSelect }}
      legend={
        <>
          <MarkKey mark="holder">Holder</MarkKey>
          <MarkKey mark="other">Not a holder</MarkKey>
          {colos.some(({ mark }) => mark === "troubled") && <MarkKey mark="troubled">Draining, can open it</MarkKey>}
          {comparison && <MarkKey mark="gained">Gains the key</MarkKey>}
          {comparison && <MarkKey mark="lost">Loses it</MarkKey>}
          <ArcKey kind="plain">To nearest holder</ArcKey>
          {path && <ArcKey kind="strong">Test signature</ArcKey>}
          <ScaleKey scale={comparison ? CHANGED : ADDED} />
        </>
      }
    />
  );
});

function markers(model: Model, estimate: Estimate | undefined, comparison: Comparison | undefined): MapColo[] {
  const routes = new Map(estimate?.colos.map((route) => [route.id, route]));
  const [gained, lost] = [new Set(comparison?.gained), new Set(comparison?.lost)];
  const draining = estimate ? drainingOpeners(model, estimate) : [];
  const describe = (id: string): Pick<MapColo, "mark" | "status"> => {
    if (draining.includes(id)) return { mark: "troubled", status: "draining, but can open the key" };
    const route = routes.get(id);
    if (!route) return { mark: "other", status: estimate ? "draining, and cannot open the key" : "no policy yet" };
    if (route.holder)
      return gained.has(id) ? { mark: "gained", status: "gains the key" } : { mark: "holder", status: "holds the key" };
    if (route.nearest === id) return { mark: "other", status: "a relay, which opens unrestricted keys" };
    const status = route.nearest
      ? `forwards to ${route.nearest}, ${milliseconds(route.rtt_ms)}`
      : "has no holder to forward to";
    return lost.has(id) ? { mark: "lost", status: `loses the key and ${status}` } : { mark: "other", status };
  };
  return [...model.colos.values()]
    .filter(isEnrolled)
    .map(({ id, city, lat, lon }) => ({ id, city, lat, lon, ...describe(id) }));
}

function latencyByCountry(estimate: Estimate | undefined): Map<string, Shading | undefined> {
  return new Map(
    estimate?.countries.map(({ code, latency }) => [
      code,
      latency
        ? { shade: shadeOf(ADDED, latency.mean_ms), status: `${milliseconds(latency.mean_ms)} added` }
        : undefined,
    ]),
  );
}

function changeByCountry({ countries }: Comparison): Map<string, Shading | undefined> {
  return new Map(
    countries.map(({ code, change_ms }) => [
      code,
      change_ms === null ? undefined : { shade: shadeOf(CHANGED, change_ms), status: signedMilliseconds(change_ms) },
    ]),
  );
}

function shadeOf({ limits, shades }: Scale, ms: number): string {
  return shades[limits.filter((limit) => ms >= limit).length] ?? "";
}

function ScaleKey({ scale: { title, limits, shades } }: { scale: Scale }): ReactNode {
  return (
    <span className="key scale">
      {title}
      <span>
        {shades.map((shade, index) => (
          <span key={shade} className="swatch" style={{ background: `var(--${shade})` }}>
            {index > 0 && <span>{limits[index - 1]}</span>}
          </span>
        ))}
      </span>
    </span>
  );
}
