import type { ReactNode } from "react";
import { LinkButton } from "../controls/Button.tsx";
import { Empty } from "../controls/Loaded.tsx";
import { Page } from "../controls/Page.tsx";
import { PagedTable } from "../controls/Table.tsx";
import { api } from "../session/session.ts";
import { InZone } from "../zones/InZone.tsx";
import { KEY_COLUMNS } from "./columns.tsx";

export default function KeysPage(): ReactNode {
  return (
    <Page
      title="Keys"
      lead="A key has one policy, however many certificates use it."
      actions={<LinkButton href="/keys/exposed">Exposed keys</LinkButton>}
    >
      <InZone>
        {({ id: zone }, picker) => (
          <>
            <div className="heading">
              {picker}
              <LinkButton href={`/audit/report?zone=${zone}`}>Key custody report</LinkButton>
            </div>
            <PagedTable
              label="Keys"
              source={["keys", zone]}
              load={(page) => api().listKeys({ zone, ...page })}
              columns={KEY_COLUMNS}
              rowKey={({ key_id }) => key_id}
              empty={<Empty title="No keys in this zone">A key arrives with its certificate.</Empty>}
            />
          </>
        )}
      </InZone>
    </Page>
  );
}
