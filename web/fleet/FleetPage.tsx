import type { ReactNode } from "react";
import { governingState, regionsOf } from "../../core/policy.ts";
import type { Colo } from "../../schemas/fleet.ts";
import { Badge } from "../controls/Badge.tsx";
import { DialogButton } from "../controls/Dialog.tsx";
import { Fact, Facts, Figures, When } from "../controls/Facts.tsx";
import { SearchBox } from "../controls/Form.tsx";
import { countryName, matches } from "../controls/format.ts";
import { Empty, Loaded } from "../controls/Loaded.tsx";
import { Card, Page, useAddressField } from "../controls/Page.tsx";
import { type Column, Table } from "../controls/Table.tsx";
import { MarkKey, WorldMap } from "../map/WorldMap.tsx";
import { useFleet, useStatus } from "../session/queries.ts";
import { DrainColo, EditColo, RemoveColo, RevokeColo, RevokeCountry } from "./changes.tsx";
import { AddColo, ImportFleet, InviteAgain } from "./joining.tsx";
import { formatLabels } from "./labels.ts";
import { conditionOf, isPresent } from "./state.ts";

const COLUMNS: Column<Colo>[] = [
  { name: "Colo", cell: (colo) => <strong className="mono nowrap">{colo.id}</strong>, sortBy: (colo) => colo.id },
  { name: "City", cell: (colo) => colo.city, sortBy: (colo) => colo.city },
  { name: "Country", cell: (colo) => countryName(colo.country), sortBy: (colo) => countryName(colo.country) },
  { name: "Labels", cell: (colo) => <Labels colo={colo} /> },
  { name: "State", cell: (colo) => <State colo={colo} />, sortBy: (colo) => conditionOf(colo).status },
  { name: "Last seen", cell: (colo) => <When time={colo.last_seen} /> },
  { name: "Actions", kind: "actions", cell: (colo) => <Actions colo={colo} /> },
];

export default function FleetPage(): ReactNode {
  const fleet = useFleet(5000);
  const present = fleet.data?.colos.filter(isPresent) ?? [];
  const countries = [...new Set(present.flatMap(({ country }) => [country, governingState(country)]))];
  return (
    <Page
      title="Fleet"
      lead="A colo's attributes come from this inventory, never from the colo."
      actions={
        <>
          <DialogButton
            needs="admin"
            blockedBy={countries.length ? undefined : "There are no colos."}
            dialog={<RevokeCountry countries={countries} />}
          >
            Revoke a country
          </DialogButton>
          <DialogButton needs="admin" dialog={<ImportFleet />}>
            Import
          </DialogButton>
          <DialogButton needs="admin" tone="primary" dialog={<AddColo />}>
            Add a colo
          </DialogButton>
        </>
      }
    >
      <Loaded query={fleet}>
        {({ colos }) =>
          colos.length ? (
            <Inventory colos={colos} />
          ) : (
            <Empty title="No colos yet">Add one, or import a fleet file.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Inventory({ colos }: { colos: Colo[] }): ReactNode {
  const [filter, setFilter] = useAddressField("search");
  const [selected, select] = useAddressField("colo");
  const present = colos.filter(isPresent);
  const colo = present.find(({ id }) => id === selected);
  const having = (status: string): number => colos.filter((colo) => conditionOf(colo).status === status).length;
  return (
    <>
      <div className="beside-map">
        <WorldMap
          label="Map of the fleet"
          colos={present.map((colo) => ({ ...colo, ...conditionOf(colo) }))}
          selection={colo && { label: "colo", value: colo.id }}
          onSelect={(selection) => select(selection?.label === "colo" ? selection.value : "")}
          legend={
            <>
              <MarkKey mark="holder">Serving</MarkKey>
              <MarkKey mark="troubled">Draining</MarkKey>
              <MarkKey mark="down">Offline</MarkKey>
              <MarkKey mark="other">Invited</MarkKey>
            </>
          }
        />
        {colo ? (
          <Details colo={colo} />
        ) : (
          <Card title="In the inventory">
            <Figures>
              <Fact name="Colos">{present.length}</Fact>
              <Fact name="Countries">{new Set(present.map(({ country }) => country)).size}</Fact>
              <Fact name="Serving">{having("serving")}</Fact>
            </Figures>
            <Facts>
              <Fact name="Draining">{having("draining")}</Fact>
              <Fact name="Offline">{having("offline")}</Fact>
              <Fact name="Invited">{having("invited")}</Fact>
              <Fact name="Revoked or removed">{colos.length - present.length}</Fact>
            </Facts>
            <p className="muted">Select a colo on the map for its details.</p>
          </Card>
        )}
      </div>
      <Card title="Colos" actions={<SearchBox label="Filter colos" value={filter} onChange={setFilter} />}>
        <Table
          label="Colos"
          columns={COLUMNS}
          rows={colos.filter((colo) =>
            matches(
              filter,
              colo.id,
              colo.city,
              countryName(colo.country),
              formatLabels(colo.labels),
              conditionOf(colo).status,
            ),
          )}
          rowKey={({ id }) => id}
          empty={<Empty title="No colo matches" />}
        />
      </Card>
    </>
  );
}

function Details({ colo }: { colo: Colo }): ReactNode {
  return (
    <Card title={`${colo.id} · ${colo.city}`} actions={<State colo={colo} />}>
      <Facts>
        <Fact name="Country">{countryName(colo.country)}</Fact>
        <Fact name="Regions">{regionsOf(colo).join(", ") || "none"}</Fact>
        <Fact name="Labels">
          <Labels colo={colo} />
        </Fact>
        <Fact name="URL">{colo.url ?? "none yet"}</Fact>
        <Fact name="Generations">{colo.generations.join(", ") || "none"}</Fact>
        <Fact name="Records behind">{colo.lag ?? "–"}</Fact>
      </Facts>
      <div className="row">
        <Actions colo={colo} />
      </div>
    </Card>
  );
}

function Labels({ colo }: { colo: Colo }): ReactNode {
  return <span className="lines">{formatLabels(colo.labels) || "–"}</span>;
}

function State({ colo }: { colo: Colo }): ReactNode {
  const { status, tone } = conditionOf(colo);
  const wrongGeneration = useStatus().data?.colos.wrong_generation.includes(colo.id);
  return (
    <span className="row">
      <Badge tone={tone}>{status}</Badge>
      {colo.relay && <Badge>relay</Badge>}
      {wrongGeneration && <Badge tone="warning">wrong generation</Badge>}
    </span>
  );
}

function Actions({ colo }: { colo: Colo }): ReactNode {
  if (!isPresent(colo)) return null;
  const actions: [string, (props: { colo: Colo }) => ReactNode][] = [
    ["Edit", EditColo],
    colo.state === "invited" ? ["Invite", InviteAgain] : [colo.state === "draining" ? "Undrain" : "Drain", DrainColo],
    ["Remove", RemoveColo],
    ["Revoke", RevokeColo],
  ];
  return actions.map(([name, Change]) => (
    <DialogButton
      key={name}
      needs="admin"
      tone="quiet"
      aria-label={`${name} ${colo.id}`}
      dialog={<Change colo={colo} />}
    >
      {name}
    </DialogButton>
  ));
}
