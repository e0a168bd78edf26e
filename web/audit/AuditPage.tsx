import type { ReactNode } from "react";
import type { AuditEntry } from "../../schemas/audit.ts";
import { LinkButton } from "../controls/Button.tsx";
import { Fact, Facts } from "../controls/Facts.tsx";
import { timestamp } from "../controls/format.ts";
import { Empty } from "../controls/Loaded.tsx";
import { Page } from "../controls/Page.tsx";
import { type Column, PagedTable } from "../controls/Table.tsx";
import { api } from "../session/session.ts";

const COLUMNS: Column<{ entry: AuditEntry }>[] = [
  { name: "No.", kind: "number", cell: ({ entry }) => entry.number },
  { name: "Time", cell: ({ entry }) => <span className="nowrap">{timestamp(entry.time)}</span> },
  { name: "By", cell: ({ entry }) => entry.owner ?? entry.actor },
  { name: "Action", cell: ({ entry }) => <code className="nowrap">{entry.action}</code> },
  { name: "Details", cell: ({ entry }) => <Details entry={entry} /> },
];

export default function AuditPage(): ReactNode {
  return (
    <Page
      title="Audit log"
      lead={
        <>
          Every change and who made it, signed and hash-chained. <code>geokey audit verify</code> checks it offline.
        </>
      }
      needs="admin"
      actions={<LinkButton href="/audit/report">Key custody report</LinkButton>}
    >
      <PagedTable
        label="Audit log"
        source={["audit"]}
        load={(page) => api().listAudit({ ...page, newest_first: true })}
        columns={COLUMNS}
        rowKey={({ entry }) => entry.number}
        empty={<Empty title="Nothing has changed yet" />}
      />
    </Page>
  );
}

function Details({ entry }: { entry: AuditEntry }): ReactNode {
  const details = Object.entries({ ...entry.details, actor: entry.actor }).map(
    ([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)] as const,
  );
  return (
    <details className="entry">
      <summary>{highlights(entry.details).join(" · ") || "Ids"}</summary>
      <Facts>
        {details.map(([name, value]) => (
          <Fact key={name} name={name}>
            <span className="mono">{value}</span>
          </Fact>
        ))}
      </Facts>
    </details>
  );
}

/** The names, policies and numbers in an entry's details, without the ids and keys that only a machine can read. */
function highlights(value: unknown, name = ""): string[] {
  if (Array.isArray(value)) return [...new Set(value.slice(0, 8).flatMap((item) => highlights(item, name)))];
  if (typeof value === "object" && value !== null) {
    return [...new Set(Object.entries(value).flatMap(([field, inner]) => highlights(inner, field)))];
  }
  const text = String(value ?? "");
  return !text || /^[\w+/=]{32,}$|^\d{4}-.*Z$/.test(text) ? [] : [`${name.replaceAll("_", " ")} ${text}`];
}
