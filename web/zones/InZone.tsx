import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Zone } from "../../schemas/api.ts";
import { Empty, Loaded } from "../controls/Loaded.tsx";
import { useAddressField } from "../controls/Page.tsx";
import { useZones } from "../session/queries.ts";

/** Content for the zone that the address names, or else the first, with a control to choose another. */
export function InZone({ children }: { children(zone: Zone, picker: ReactNode): ReactNode }): ReactNode {
  const [chosen, choose] = useAddressField("zone");
  return (
    <Loaded query={useZones()}>
      {(zones) => {
        const zone = chosen ? zones.find(({ id }) => id === chosen) : zones[0];
        if (!zone) {
          return (
            <Empty title={chosen ? "This token sees no such zone" : "No zones yet"}>
              Certificates and keys belong to a zone. <Link href="/zones">Go to zones</Link>
            </Empty>
          );
        }
        return children(
          zone,
          <label className="row">
            <span className="muted">Zone</span>
            <select value={zone.id} onChange={(event) => choose(event.target.value)}>
              <ZoneOptions />
            </select>
          </label>,
        );
      }}
    </Loaded>
  );
}

export function ZoneOptions(): ReactNode {
  return useZones().data?.map(({ id, name }) => (
    <option key={id} value={id}>
      {name}
    </option>
  ));
}

export function ZoneName({ id }: { id: string | null }): ReactNode {
  const zones = useZones().data;
  return id === null ? <em>Every zone</em> : (zones?.find((zone) => zone.id === id)?.name ?? id);
}
