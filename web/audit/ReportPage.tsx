import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Zone } from "../../schemas/api.ts";
import type { KeyHistory } from "../../schemas/audit.ts";
import { everyItem } from "../../sdk/client.ts";
import { Button, DownloadButton } from "../controls/Button.tsx";
import { Fact, Facts, PolicyCode } from "../controls/Facts.tsx";
import { countryName, timestamp } from "../controls/format.ts";
import { Empty, Loaded } from "../controls/Loaded.tsx";
import { Notice } from "../controls/Notice.tsx";
import { Page, useAddressField } from "../controls/Page.tsx";
import { type Column, Table } from "../controls/Table.tsx";
import { useStatus } from "../session/queries.ts";
import { api } from "../session/session.ts";
import { InZone } from "../zones/InZone.tsx";

type Period = KeyHistory["periods"][number];

// Nothing here is paged or folded, because paper cannot be clicked.
const COLUMNS: Column<Period & { index: number }>[] = [
  {
    name: "Period",
    cell: ({ from, until }) => (
      <span className="lines nowrap">{`${timestamp(from)}\nto ${until ? timestamp(until) : "now"}`}</span>
    ),
  },
  { name: "Policy", cell: ({ policy }) => <PolicyCode policy={policy} /> },
  {
    name: "Could open it",
    cell: ({ could_open }) => could_open.map(({ id, country }) => `${id}\u00a0(${country})`).join(", ") || "none",
  },
  { name: "Reported opening it", cell: ({ reported_opening }) => reported_opening.join(", ") || "none" },
  {
    name: "Control was in",
    cell: ({ control_countries }) =>
      control_countries.map((code) => (code ? countryName(code) : "not declared")).join(", "),
  },
];

export default function ReportPage(): ReactNode {
  return (
    <Page
      title="Key custody report"
      lead="For each key and period, which colos could open it and which reported doing so."
    >
      <InZone>{(zone, picker) => <Report zone={zone} picker={picker} />}</InZone>
    </Page>
  );
}

function Report({ zone, picker }: { zone: Zone; picker: ReactNode }): ReactNode {
  const [keyId, setKeyId] = useAddressField("key");
  const status = useStatus().data;
  const report = useQuery({
    queryKey: ["report", zone.id, keyId],
    queryFn: () => everyItem((page) => api().auditReport({ zone: zone.id, key_id: keyId || undefined, ...page })),
    refetchOnWindowFocus: false,
  });
  const made = new Date(report.dataUpdatedAt);
  return (
    <>
      <div className="heading screen-only">
        {picker}
        <div className="row">
          {keyId && <Button onClick={() => setKeyId("")}>Show every key</Button>}
          {report.data && (
            <DownloadButton
              file="key-custody.json"
              content={() =>
                JSON.stringify(
                  { zone: zone.id, generated_at: made, simulated: status?.simulated, keys: report.data },
                  null,
                  2,
                )
              }
            >
              Download JSON
            </DownloadButton>
          )}
          <Button tone="primary" onClick={() => print()}>
            Print
          </Button>
        </div>
      </div>
      <Loaded query={report}>
        {(keys) => (
          <>
            <div className="card stack">
              {status?.simulated && (
                <Notice tone="warning">This fleet is simulated: all its colos run on one machine.</Notice>
              )}
              <Facts>
                <Fact name="Zone">
                  {zone.name} <span className="mono muted">{zone.id}</span>
                </Fact>
                <Fact name="Covers">{keyId ? "One key" : "Every key, deleted ones included"}</Fact>
                <Fact name="Made">{timestamp(made)}</Fact>
                <Fact name="Control's signing key">
                  <span className="mono">{status?.signing_key}</span>
                </Fact>
              </Facts>
              <p className="muted">
                Control can open every key. A colo's location is the operator's claim, and a colo that could open a key
                cannot be made to forget it.
              </p>
            </div>
            {keys.length === 0 && <Empty title="No key to report on" />}
            {keys.map((key) => (
              <KeyReport key={key.key_id} history={key} />
            ))}
          </>
        )}
      </Loaded>
    </>
  );
}

function KeyReport({ history }: { history: KeyHistory }): ReactNode {
  return (
    <article className="card stack">
      <h2>{history.hosts.join(", ") || "A key without a certificate"}</h2>
      <Facts>
        <Fact name="Key id">
          <span className="mono">{history.key_id}</span>
        </Fact>
        <Fact name="Arrived">
          {history.arrived_sealed ? "Sealed by the uploader" : "In the clear; control sealed it"}
        </Fact>
      </Facts>
      <Table
        label={`Periods of ${history.key_id}`}
        columns={COLUMNS}
        rows={history.periods.map((period, index) => ({ ...period, index }))}
        rowKey={({ index }) => index}
        pageSize={history.periods.length}
      />
    </article>
  );
}
