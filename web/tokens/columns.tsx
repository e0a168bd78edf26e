import type { Token } from "../../schemas/tokens.ts";
import { Badge } from "../controls/Badge.tsx";
import { ColoIds, ShortId } from "../controls/Facts.tsx";
import type { Column } from "../controls/Table.tsx";
import { ZoneName } from "../zones/InZone.tsx";

export const TOKEN_COLUMNS: Column<Token>[] = [
  { name: "Id", cell: (token) => <ShortId id={token.id} /> },
  { name: "Owner", cell: (token) => token.owner },
  { name: "Role", cell: ({ role, scope }) => <Badge>{scope ? `${role} · ${scope}` : role}</Badge> },
  { name: "Zone", cell: (token) => <ZoneName id={token.zone} /> },
  { name: "Enters at", cell: ({ colos }) => (colos === "any" ? "Any colo" : colos ? <ColoIds ids={colos} /> : "–") },
];
