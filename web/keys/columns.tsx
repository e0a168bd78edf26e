import type { ReactNode } from "react";
import type { Key } from "../../schemas/certificates.ts";
import { KEY_TYPES, Standing } from "../certificates/facts.tsx";
import { LinkButton } from "../controls/Button.tsx";
import { Acknowledgement, ChangeDialog } from "../controls/ChangeDialog.tsx";
import { DialogButton } from "../controls/Dialog.tsx";
import { ColoIds, PolicyCode, When } from "../controls/Facts.tsx";
import type { Column } from "../controls/Table.tsx";
import { api } from "../session/session.ts";

export const KEY_COLUMNS: Column<Key>[] = [
  { name: "Key id", cell: ({ key_id }) => <span className="mono digest">{key_id}</span> },
  { name: "Type", cell: ({ key_type }) => <span className="nowrap">{KEY_TYPES[key_type]}</span> },
  { name: "Policy", cell: ({ policy }) => <PolicyCode policy={policy} /> },
  {
    name: "Status",
    cell: (key) => (
      <>
        <Standing status={key.status} exposed_to={key.exposed_to} />
        {key.retires_at && (
          <span className="muted small">
            Retires <When time={key.retires_at} />
          </span>
        )}
      </>
    ),
  },
  { name: "Exposed to", cell: ({ exposed_to }) => <ColoIds ids={exposed_to} /> },
  {
    name: "Actions",
    kind: "actions",
    cell: ({ zone, key_id }) => (
      <>
        <LinkButton tone="quiet" href={`/audit/report?zone=${zone}&key=${key_id}`}>
          Report
        </LinkButton>
        <LinkButton tone="quiet" needs="write" href={`/keys/${zone}/${key_id}/policy`}>
          Change policy
        </LinkButton>
        <DialogButton tone="quiet" needs="write" dialog={<DeleteKey zone={zone} key_id={key_id} />}>
          Delete
        </DialogButton>
      </>
    ),
  },
];

function DeleteKey(key: { zone: string; key_id: string }): ReactNode {
  return (
    <ChangeDialog
      title="Delete this key?"
      confirm="Delete key"
      danger
      apply={() => api().deleteKey(key)}
      outcome={(result) => <Acknowledgement done="The key is deleted" {...result} />}
    >
      <p className="mono">{key.key_id}</p>
      <p>It stops signing at once, and cannot be recovered. Control refuses while a certificate uses it.</p>
    </ChangeDialog>
  );
}
