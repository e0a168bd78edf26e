import type { ReactNode } from "react";
import type { Comparison, Estimate, Latency } from "../../schemas/estimate.ts";
import { ColoIds, Fact, Facts, Figures } from "../controls/Facts.tsx";
import { countryName, milliseconds, percent, signedMilliseconds } from "../controls/format.ts";
import { Card } from "../controls/Page.tsx";
import { drainingOpeners, type Model } from "./model.ts";

const SOURCES = {
  measured: "Round trips are measured between the colos.",
  modelled: "Round trips are modelled from distance.",
  mixed: "Round trips are measured where colos have reported them, and otherwise modelled.",
};
const STATISTICS = [
  ["mean_ms", "Mean"],
  ["median_ms", "Median"],
  ["p95_ms", "95th percentile"],
] as const;

export function LatencyCard(props: {
  estimate: Estimate;
  comparison: Comparison | undefined;
  actions: ReactNode;
}): ReactNode {
  const { latency, source, weights, redundancy } = props.estimate;
  const change = props.comparison?.change;
  return (
    <Card title="Added latency" actions={props.actions}>
      <Figures>
        {STATISTICS.map(([statistic, name]) => (
          <Fact key={name} name={name}>
            {milliseconds(latency?.[statistic])}
            {change && <small>{signedMilliseconds(change[statistic])}</small>}
          </Fact>
        ))}
      </Figures>
      <p className="muted small">
        {latency
          ? `For a first handshake, weighted by ${weights === "traffic" ? "your traffic mix" : "population"}; ${percent(redundancy.forwarded_share)} are forwarded. `
          : "No colo could sign. "}
        {source && SOURCES[source]}
      </p>
    </Card>
  );
}

export function RedundancyCard({ estimate }: { estimate: Estimate }): ReactNode {
  const { holders, cities, countries, busiest, forwarded_share } = estimate.redundancy;
  return (
    <Card title="Redundancy">
      <Figures>
        <Fact name="Holders">{holders}</Fact>
        <Fact name="Cities">{cities}</Fact>
        <Fact name="Countries">{countries}</Fact>
      </Figures>
      {busiest && (
        <Facts>
          <Fact name="Busiest holder">
            {busiest.id}
            {forwarded_share > 0 && `, with ${percent(busiest.share)} of forwards`}
          </Fact>
          <Fact name={`Without ${busiest.id}`}>{inBrief(busiest.without_colo)}</Fact>
          <Fact name={`Without ${countryName(busiest.country)}`}>{inBrief(busiest.without_country)}</Fact>
        </Facts>
      )}
    </Card>
  );
}

/** Rows for a list of facts: who can open the key, and at what cost. */
export function SummaryFacts({ model, estimate }: { model: Model; estimate: Estimate }): ReactNode {
  const draining = drainingOpeners(model, estimate);
  return (
    <>
      <Fact name="Holders">
        <ColoIds ids={estimate.holders} />
      </Fact>
      {draining.length > 0 && (
        <Fact name="Draining, but can open it">
          <ColoIds ids={draining} />
        </Fact>
      )}
      <Fact name="Added latency">{inBrief(estimate.latency)}</Fact>
    </>
  );
}

export function ComparisonFacts({ comparison }: { comparison: Comparison }): ReactNode {
  return (
    <Facts>
      <Fact name="Gain the key">
        <ColoIds ids={comparison.gained} />
      </Fact>
      <Fact name="Lose the key">
        <ColoIds ids={comparison.lost} />
      </Fact>
    </Facts>
  );
}

function inBrief(latency: Latency | null): ReactNode {
  if (!latency) return <strong className="warning-text">No holder is left</strong>;
  return `mean ${milliseconds(latency.mean_ms)}, p95 ${milliseconds(latency.p95_ms)}`;
}
