import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Zone } from "../../schemas/api.ts";
import { Acknowledgement, ChangeDialog } from "../controls/ChangeDialog.tsx";
import { DialogButton } from "../controls/Dialog.tsx";
import { When } from "../controls/Facts.tsx";
import { Field, SearchBox, textOf } from "../controls/Form.tsx";
import { matches } from "../controls/format.ts";
import { Empty, Loaded } from "../controls/Loaded.tsx";
import { Page, useAddressField } from "../controls/Page.tsx";
import { type Column, Table } from "../controls/Table.tsx";
import { useZones } from "../session/queries.ts";
import { api } from "../session/session.ts";

const COLUMNS: Column<Zone>[] = [
  {
    name: "Name",
    cell: (zone) => <Link href={`/certificates?zone=${zone.id}`}>{zone.name}</Link>,
    sortBy: (zone) => zone.name,
  },
  { name: "Id", cell: (zone) => <span className="mono nowrap">{zone.id}</span> },
  { name: "Certificates", kind: "number", cell: (zone) => zone.certificates, sortBy: (zone) => zone.certificates },
  { name: "Created", cell: (zone) => <When time={zone.created_at} />, sortBy: (zone) => zone.created_at },
  {
    name: "Actions",
    kind: "actions",
    cell: (zone) => (
      <DialogButton
        needs="admin"
        tone="quiet"
        blockedBy={zone.certificates > 0 ? "Delete its certificates first." : undefined}
        dialog={<DeleteZone zone={zone} />}
      >
        Delete
      </DialogButton>
    ),
  },
];

export default function ZonesPage(): ReactNode {
  const zones = useZones();
  const [filter, setFilter] = useAddressField("search");
  return (
    <Page
      title="Zones"
      lead="A zone is a tenant, with its own certificates, keys and tokens."
      actions={
        <>
          <SearchBox label="Filter zones" value={filter} onChange={setFilter} />
          <DialogButton needs="admin" tone="primary" dialog={<NewZone />}>
            New zone
          </DialogButton>
        </>
      }
    >
      <Loaded query={zones}>
        {(all) => (
          <Table
            label="Zones"
            columns={COLUMNS}
            rows={all.filter((zone) => matches(filter, zone.name, zone.id))}
            rowKey={(zone) => zone.id}
            empty={<Empty title={filter ? "No zone matches" : "No zones yet"} />}
          />
        )}
      </Loaded>
    </Page>
  );
}

function NewZone(): ReactNode {
  return (
    <ChangeDialog
      title="New zone"
      confirm="Create zone"
      fields={
        <Field label="Name">
          <input name="name" required maxLength={200} placeholder="example.com" />
        </Field>
      }
      apply={(form) => api().createZone({ name: textOf(form, "name") })}
    />
  );
}

function DeleteZone({ zone }: { zone: Zone }): ReactNode {
  return (
    <ChangeDialog
      title={`Delete ${zone.name}?`}
      confirm="Delete zone"
      danger
      apply={() => api().deleteZone({ zone: zone.id })}
      outcome={(result) => <Acknowledgement done="The zone is deleted" {...result} />}
    >
      <p>Its tokens are deleted with it. This cannot be undone.</p>
    </ChangeDialog>
  );
}
