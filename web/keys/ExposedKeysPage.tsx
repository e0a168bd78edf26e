import type { ReactNode } from "react";
import type { Zone } from "../../schemas/api.ts";
import type { Key } from "../../schemas/certificates.ts";
import { Empty, Loaded } from "../controls/Loaded.tsx";
import { Page } from "../controls/Page.tsx";
import { type Column, PagedTable } from "../controls/Table.tsx";
import { useStatus, useZones } from "../session/queries.ts";
import { api } from "../session/session.ts";
import { ZoneName } from "../zones/InZone.tsx";
import { KEY_COLUMNS } from "./columns.tsx";

const COLUMNS: Column<Key>[] = [{ name: "Zone", cell: ({ zone }) => <ZoneName id={zone} /> }, ...KEY_COLUMNS];

export default function ExposedKeysPage(): ReactNode {
  const total = useStatus().data?.exposed_keys;
  return (
    <Page
      title="Exposed keys"
      lead="A revoked, removed or relabelled colo could have opened these. Only renewing with a new key clears the mark."
    >
      <Loaded query={useZones()}>
        {(zones) => (
          <PagedTable
            label="Exposed keys"
            source={["exposed", zones.length, total]}
            polled={false}
            load={(page) => exposedKeys(zones, page)}
            columns={COLUMNS}
            rowKey={({ zone, key_id }) => zone + key_id}
            empty={<Empty title="No key is exposed" />}
          />
        )}
      </Loaded>
    </Page>
  );
}

/** Control lists keys by zone, so this cursor is a zone's index and that zone's own cursor. */
async function exposedKeys(
  zones: Zone[],
  page: { cursor: string | undefined; limit: number },
): Promise<{ items: Key[]; cursor: string | null }> {
  let [index, cursor]: [number, string | null] = JSON.parse(page.cursor ?? "[0, null]");
  const items: Key[] = [];
  for (let zone = zones[index]; zone; zone = zones[index]) {
    if (items.length >= page.limit) return { items, cursor: JSON.stringify([index, cursor]) };
    const found = await api().listKeys({
      zone: zone.id,
      exposed: true,
      cursor: cursor ?? undefined,
      limit: page.limit,
    });
    items.push(...found.items);
    cursor = found.cursor;
    if (cursor === null) index++;
  }
  return { items, cursor: null };
}
