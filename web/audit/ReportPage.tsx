import { useMutation, useQuery } from "@tanstack/react-query";
import { memo, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import type { Zone } from "../../schemas/api.ts";
import type { KeyHistory } from "../../schemas/audit.ts";
import { everyItem } from "../../sdk/client.ts";
import { arrival } from "../certificates/facts.tsx";
import { Button, DownloadButton } from "../controls/Button.tsx";
import { Fact, Facts, PolicyCode } from "../controls/Facts.tsx";
import { countryName, timestamp } from "../controls/format.ts";
import { Empty, Loaded } from "../controls/Loaded.tsx";
import { ErrorNotice, Notice } from "../controls/Notice.tsx";
import { Page, useAddressField } from "../controls/Page.tsx";
import { type Column, Table } from "../controls/Table.tsx";
import { useStatus } from "../session/queries.ts";
import { api } from "../session/session.ts";
import { InZone } from "../zones/InZone.tsx";

type Period = KeyHistory["periods"][number];

interface Findings {
  keys: KeyHistory[];
  made: Date;
  complete: boolean;
}

/** A large zone takes seconds to load and lay out, so the rest waits until it is asked for. */
const FIRST_KEYS = 100;

// Nothing here is folded, because paper cannot be clicked.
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
  const [keyId, setKeyId] = useAddressField("key");
  return (
    <Page
      title="Key custody report"
      lead="For each key and period, which colos could open it and which reported doing so."
    >
      <InZone>
        {(zone, picker) => (
          <Report key={`${zone.id} ${keyId}`} {...{ zone, picker, keyId }} onAnyKey={() => setKeyId("")} />
        )}
      </InZone>
    </Page>
  );
}

function Report(props: { zone: Zone; picker: ReactNode; keyId: string; onAnyKey(): void }): ReactNode {
  const { zone, keyId } = props;
  const status = useStatus().data;
  const list = (page: { cursor?: string; limit: number }) =>
    api().auditReport({ zone: zone.id, key_id: keyId || undefined, ...page });
  const first = useQuery({
    queryKey: ["report", zone.id, keyId],
    queryFn: async (): Promise<Findings> => {
      const { items, cursor } = await list({ limit: FIRST_KEYS });
      return { keys: items, made: new Date(), complete: cursor === null };
    },
    refetchOnWindowFocus: false,
  });
  const [whole, setWhole] = useState<Findings>();
  const shown = whole ?? first.data;
  const loadWhole = async (): Promise<Findings> =>
    shown?.complete ? shown : { keys: await everyItem(list), made: new Date(), complete: true };
  const showWhole = useMutation({
    mutationFn: async () => {
      const findings = await loadWhole();
      flushSync(() => setWhole(findings));
    },
  });
  const asJson = async (): Promise<string> => {
    const { keys, made } = await loadWhole();
    return JSON.stringify({ zone: zone.id, generated_at: made, simulated: status?.simulated, keys }, null, 2);
  };
  const busy = showWhole.isPending;

  return (
    <>
      <div className="heading screen-only">
        {props.picker}
        <div className="row">
          {keyId && <Button onClick={props.onAnyKey}>Show every key</Button>}
          <DownloadButton file="key-custody.json" content={asJson}>
            Download JSON
          </DownloadButton>
          <Button tone="primary" busy={busy} onClick={() => showWhole.mutate(undefined, { onSuccess: () => print() })}>
            Print
          </Button>
        </div>
      </div>
      <ErrorNotice error={showWhole.error} />
      <Loaded query={{ data: shown, error: first.error, refetch: first.refetch }}>
        {({ keys, made, complete }) => (
          <>
            <div className="card stack">
              {status?.simulated && (
                <Notice tone="warning">This fleet is simulated: all its colos run on one machine.</Notice>
              )}
              <Facts>
                <Fact name="Zone">
                  {zone.name} <span className="mono muted">{zone.id}</span>
                </Fact>
                <Fact name="Covers">
                  {complete ? (
                    keyId ? (
                      "One key"
                    ) : (
                      "Every key, deleted ones included"
                    )
                  ) : (
                    <span className="row">
                      <strong className="warning-text">Only the first {FIRST_KEYS} keys.</strong>
                      <span className="row screen-only">
                        Print and Download JSON take them all.
                        <Button busy={busy} onClick={() => showWhole.mutate()}>
                          Show all
                        </Button>
                      </span>
                    </span>
                  )}
                </Fact>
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

const KeyReport = memo(({ history }: { history: KeyHistory }): ReactNode => {
  return (
    <article className="card stack key-report">
      <h2>{history.hosts.join(", ") || "A key without a certificate"}</h2>
      <Facts>
        <Fact name="Key id">
          <span className="mono">{history.key_id}</span>
        </Fact>
        <Fact name="Arrived">{arrival(history)}</Fact>
        {history.could_open_undated.length > 0 && (
          <Fact name="Could also open it, in a time that a restore lost">{history.could_open_undated.join(", ")}</Fact>
        )}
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
});
