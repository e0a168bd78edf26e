import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Output } from "../../schemas/api.ts";
import type { Colo } from "../../schemas/fleet.ts";
import { Badge } from "../controls/Badge.tsx";
import { Fact, Facts, Figures, When } from "../controls/Facts.tsx";
import { count, milliseconds } from "../controls/format.ts";
import { Empty, Loaded } from "../controls/Loaded.tsx";
import { Notice } from "../controls/Notice.tsx";
import { Card, Page, useAddressField } from "../controls/Page.tsx";
import { type Column, Table } from "../controls/Table.tsx";
import { ArcKey, MarkKey, WorldMap } from "../map/WorldMap.tsx";
import { useFleet } from "../session/queries.ts";
import { api } from "../session/session.ts";
import { type Activity, activityOf, arcsOf, type Link, type Rate } from "./activity.ts";

const REFRESH_MS = 2000;
const RATES: [Rate, string][] = [
  ["local", "Signed locally"],
  ["forwarded", "Forwarded"],
  ["served", "Signed for peers"],
  ["failed", "Failed"],
  ["shed", "Shed"],
];
const rates = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 2,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
const perSecond = (rate: number): string => `${rates.format(rate)}/s`;

const COLUMNS: Column<Activity>[] = [
  { name: "Colo", cell: ({ id }) => <strong className="mono nowrap">{id}</strong>, sortBy: ({ id }) => id },
  { name: "State", cell: ({ tone, status }) => <Badge tone={tone}>{status}</Badge>, sortBy: ({ status }) => status },
  ...RATES.map(
    ([rate, name]): Column<Activity> => ({
      name,
      kind: "number",
      cell: (colo) => perSecond(colo.rates[rate]),
      sortBy: (colo) => colo.rates[rate],
    }),
  ),
  { name: "Records behind", kind: "number", cell: ({ lag }) => lag ?? "–", sortBy: ({ lag }) => lag ?? 0 },
  { name: "Reported", cell: ({ reported }) => <When time={reported} /> },
];

const LINK_COLUMNS: Column<Link>[] = [
  { name: "From", cell: ({ from }) => <span className="mono nowrap">{from.id}</span>, sortBy: ({ from }) => from.id },
  { name: "To", cell: ({ to }) => <span className="mono nowrap">{to.id}</span>, sortBy: ({ to }) => to.id },
  {
    name: "State",
    cell: ({ healthy }) => <Badge tone={healthy ? "good" : "danger"}>{healthy ? "in use" : "avoided"}</Badge>,
  },
  { name: "Forwards", kind: "number", cell: ({ rate }) => perSecond(rate), sortBy: ({ rate }) => rate },
  {
    name: "Round trip",
    kind: "number",
    cell: ({ rtt_ms }) => milliseconds(rtt_ms),
    sortBy: ({ rtt_ms }) => rtt_ms ?? 0,
  },
];

export default function HealthPage(): ReactNode {
  return (
    <Page title="Health" lead="Live, from the report that each busy colo sends every few seconds." needs="admin">
      <LiveHealth />
    </Page>
  );
}

function LiveHealth(): ReactNode {
  const fleet = useFleet(2 * REFRESH_MS);
  const health = useQuery({ queryKey: ["health"], queryFn: () => api().getHealth(), refetchInterval: REFRESH_MS });
  return (
    <Loaded query={fleet}>
      {({ colos }) => (
        <Loaded query={health}>
          {({ reports }) => <Overview {...{ colos, reports }} now={health.dataUpdatedAt} />}
        </Loaded>
      )}
    </Loaded>
  );
}

function Overview(props: Output<"getHealth"> & { colos: Colo[]; now: number }): ReactNode {
  const [selectedId, select] = useAddressField("colo");
  const colos = activityOf(props.colos, props.reports, props.now);
  if (colos.length === 0) return <Empty title="No colo has enrolled yet" />;

  const selected = colos.find(({ id }) => id === selectedId);
  const shown = selected ? [selected] : colos;
  const links = colos
    .flatMap(({ links }) => links)
    .filter(({ from, to }) => !selected || from.id === selected.id || to.id === selected.id)
    .sort((a, b) => b.rate - a.rate);
  const arcs = arcsOf(links);
  const total = (rate: Rate): string => perSecond(shown.reduce((sum, colo) => sum + colo.rates[rate], 0));
  const alarms = shown.flatMap(({ id, alarms }) => alarms.map((alarm) => `${id}: ${alarm}`));

  return (
    <>
      {alarms.length > 0 && (
        <Notice tone="danger" title="Alarms">
          <ul>
            {[...new Set(alarms)].map((alarm) => (
              <li key={alarm}>{alarm}</li>
            ))}
          </ul>
        </Notice>
      )}
      <div className="beside-map">
        <WorldMap
          label="Map of health and forwarding"
          colos={colos}
          arcs={arcs}
          selection={selected && { label: "colo", value: selected.id }}
          onSelect={(selection) => select(selection?.label === "colo" ? selection.value : "")}
          legend={
            <>
              <MarkKey mark="holder">Serving</MarkKey>
              <MarkKey mark="troubled">Troubled or draining</MarkKey>
              <MarkKey mark="down">Offline</MarkKey>
              <ArcKey kind="plain">Forwards</ArcKey>
              <ArcKey kind="strong">Busiest</ArcKey>
              <ArcKey kind="failing">Peer avoided</ArcKey>
              {arcs.length < links.length && (
                <span>
                  {arcs.length} of {count(links.length, "link")}. Select a colo for its own.
                </span>
              )}
            </>
          }
        />
        <Card title={selected ? `${selected.id} · ${selected.city}` : "Whole fleet"}>
          <Figures>
            <Fact name="Live">{shown.filter(({ live }) => live).length}</Fact>
            <Fact name="Offline">{shown.filter(({ live }) => !live).length}</Fact>
            <Fact name="Alarms">{alarms.length}</Fact>
          </Figures>
          <Facts>
            {RATES.map(([rate, name]) => (
              <Fact key={rate} name={name}>
                {total(rate)}
              </Fact>
            ))}
          </Facts>
        </Card>
      </div>
      <Card title="Colos">
        <Table label="Health by colo" columns={COLUMNS} rows={shown} rowKey={({ id }) => id} pageSize={12} />
      </Card>
      <Card title="Forwarding">
        <Table
          label="Forwarding"
          columns={LINK_COLUMNS}
          rows={links}
          rowKey={({ from, to }) => `${from.id} ${to.id}`}
          pageSize={12}
          empty={
            <Empty title="Nothing is being forwarded">
              A colo forwards when it is asked to sign with a key that it may not hold.
            </Empty>
          }
        />
      </Card>
    </>
  );
}
