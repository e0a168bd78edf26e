import type { Certificate } from "../../schemas/certificates.ts";
import { Id } from "../../schemas/names.ts";
import { everyItem } from "../../sdk/client.ts";
import type { Chain } from "../../sdk/keyfiles/index.ts";
import type { ZoneTarget } from "../target.ts";
import { certificateTable } from "./describe.ts";

/** By id, or by a hostname that only one certificate has. */
export async function findCertificate(target: ZoneTarget, name: string): Promise<Certificate> {
  const { client, zone } = target;
  if (Id.safeParse(name).success) return client.getCertificate({ zone, id: name });
  const matches = await withHost(target, name.toLowerCase());
  if (matches.length === 0) throw new Error(`no certificate in this zone has the id or hostname "${name}"`);
  return onlyOne(matches, `several certificates have the hostname ${name}; give an id`);
}

/** The certificate that `chain` renews: the one with the same hostnames and key type. */
export async function findRenewed(target: ZoneTarget, chain: Chain): Promise<Certificate> {
  const names = (hosts: string[]): string => hosts.toSorted().join(", ");
  const near = await withHost(target, chain.hosts[0] ?? "");
  const matches = near.filter(
    ({ hosts, key_type }) => key_type === chain.keyType && names(hosts) === names(chain.hosts),
  );
  if (matches.length > 0) return onlyOne(matches, "several certificates match; name the one to renew with --id");
  throw new Error(
    [
      `there is no ${chain.keyType} certificate for exactly ${names(chain.hosts)}.`,
      "Add it with `geokey cert upload`, or name the one that it replaces with --id.",
      ...(near.length > 0 ? certificateTable(near) : []),
    ].join("\n"),
  );
}

export function withHost({ client, zone }: ZoneTarget, host: string): Promise<Certificate[]> {
  return everyItem((page) => client.listCertificates({ zone, host, ...page }));
}

function onlyOne(matches: Certificate[], otherwise: string): Certificate {
  const [only, another] = matches;
  if (!only || another) throw new Error([otherwise, ...certificateTable(matches)].join("\n"));
  return only;
}
