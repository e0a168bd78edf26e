import { type ReactNode, useState } from "react";
import { placeName } from "../../core/policy.ts";
import type { ColoEstimate, Comparison, Estimate, PlaceEstimate } from "../../schemas/estimate.ts";
import { Badge } from "../controls/Badge.tsx";
import { Choice } from "../controls/Button.tsx";
import { SearchBox } from "../controls/Form.tsx";
import { countryName, matches, milliseconds, percent, signedMilliseconds } from "../controls/format.ts";
import { Empty } from "../controls/Loaded.tsx";
import { Card } from "../controls/Page.tsx";
import { type Column, Table } from "../controls/Table.tsx";
import type { Selection } from "../map/WorldMap.tsx";
import type { Model } from "./model.ts";

const VIEWS = ["Regions", "Countries", "Colos"] as const;
const ROWS = 12;
const NO_MATCH = <Empty title="Nothing matches" />;

interface Props {
  model: Model;
  estimate: Estimate;
  comparison: Comparison | undefined;
  onSelect(selection: Selection): void;
}

const shareColumn: Column<{ share: number }> = {
  name: "Traffic",
  kind: "number",
  cell: ({ share }) => percent(share),
  sortBy: ({ share }) => share,
};

/** The same facts as the map, as tables. */
export function Breakdown(props: Props): ReactNode {
  const [view, setView] = useState<(typeof VIEWS)[number]>("Regions");
  const [filter, setFilter] = useState("");
  return (
    <Card
      title="In detail"
      actions={
        <>
          <SearchBox label="Filter the table" value={filter} onChange={setFilter} />
          <Choice label="Table" options={VIEWS} value={view} onChange={setView} />
        </>
      }
    >
      {view === "Colos" ? (
        <Colos {...props} filter={filter} />
      ) : (
        <Places key={view} {...props} filter={filter} view={view} />
      )}
    </Card>
  );
}

function Places({
  estimate,
  comparison,
  onSelect,
  filter,
  view,
}: Props & { filter: string; view: "Regions" | "Countries" }): ReactNode {
  const kind = view === "Regions" ? "regions" : "countries";
  const nameOf = (code: string): string =>
    kind === "regions" ? placeName("region", code).replace(/^the /, "") : countryName(code);
  const changes = new Map(comparison?.[kind].map(({ code, change_ms }) => [code, change_ms]));
  const slowest = Math.max(1, ...estimate[kind].map(({ latency }) => latency?.mean_ms ?? 0));
  const statistic = (name: string, field: "mean_ms" | "median_ms" | "p95_ms"): Column<PlaceEstimate> => ({
    name,
    kind: "number",
    cell: ({ latency }) => milliseconds(latency?.[field]),
    sortBy: ({ latency }) => latency?.[field] ?? 0,
  });
  const change: Column<PlaceEstimate> = {
    name: "Change",
    kind: "number",
    cell: ({ code }) => (changes.get(code) == null ? "–" : signedMilliseconds(changes.get(code) ?? 0)),
    sortBy: ({ code }) => changes.get(code) ?? 0,
  };
  const columns: Column<PlaceEstimate>[] = [
    {
      name: kind === "regions" ? "Region" : "Country",
      cell: ({ code }) =>
        kind === "regions" ? (
          <span className="sentence">{nameOf(code)}</span>
        ) : (
          <button type="button" className="link" onClick={() => onSelect({ label: "country", value: code })}>
            {nameOf(code)}
          </button>
        ),
      sortBy: ({ code }) => nameOf(code),
    },
    { name: "Code", cell: ({ code }) => <span className="mono nowrap">{code}</span> },
    shareColumn,
    {
      ...statistic("Mean", "mean_ms"),
      cell: ({ latency }) => (
        <span className="barred">
          <span className="bar" style={{ scale: `${(latency?.mean_ms ?? 0) / slowest} 1` }} />
          {milliseconds(latency?.mean_ms)}
        </span>
      ),
    },
    statistic("Median", "median_ms"),
    statistic("p95", "p95_ms"),
    ...(comparison ? [change] : []),
  ];
  const rows = estimate[kind]
    .filter(({ code }) => matches(filter, code, nameOf(code)))
    .sort((a, b) => b.share - a.share);
  return (
    <Table
      label={`Added latency by ${kind === "regions" ? "region" : "country"}`}
      {...{ columns, rows }}
      rowKey={({ code }) => code}
      pageSize={ROWS}
      empty={NO_MATCH}
    />
  );
}

function Colos({ model, estimate, comparison, onSelect, filter }: Props & { filter: string }): ReactNode {
  const place = ({ id }: ColoEstimate): string =>
    `${model.colos.get(id)?.city}, ${countryName(model.colos.get(id)?.country ?? "")}`;
  const role = ({ id, holder }: ColoEstimate): string => {
    if (comparison?.gained.includes(id)) return "gains the key";
    if (comparison?.lost.includes(id)) return "loses the key";
    return holder ? "holder" : model.colos.get(id)?.relay ? "relay" : "forwards";
  };
  const columns: Column<ColoEstimate>[] = [
    {
      name: "Colo",
      cell: ({ id }) => (
        <button type="button" className="link mono nowrap" onClick={() => onSelect({ label: "colo", value: id })}>
          {id}
        </button>
      ),
      sortBy: ({ id }) => id,
    },
    { name: "Place", cell: place, sortBy: place },
    { name: "Role", cell: (colo) => <Badge tone={colo.holder ? "good" : "neutral"}>{role(colo)}</Badge>, sortBy: role },
    {
      name: "Targets",
      cell: ({ source, targets }) => (
        <span className="mono">{source ? targets.map(({ id }) => id).join(", ") : "–"}</span>
      ),
    },
    { name: "Added", kind: "number", cell: ({ rtt_ms }) => milliseconds(rtt_ms), sortBy: ({ rtt_ms }) => rtt_ms ?? 0 },
    { name: "Source", cell: ({ source }) => source ?? "–" },
    shareColumn,
  ];
  const rows = estimate.colos.filter((colo) => matches(filter, colo.id, place(colo), role(colo)));
  return (
    <Table
      label="Colos under this policy"
      {...{ columns, rows }}
      rowKey={({ id }) => id}
      pageSize={ROWS}
      empty={NO_MATCH}
    />
  );
}
