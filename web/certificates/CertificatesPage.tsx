import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Certificate } from "../../schemas/certificates.ts";
import { LinkButton } from "../controls/Button.tsx";
import { PolicyCode } from "../controls/Facts.tsx";
import { SearchBox } from "../controls/Form.tsx";
import { Empty } from "../controls/Loaded.tsx";
import { Page, useAddressField } from "../controls/Page.tsx";
import { type Column, PagedTable } from "../controls/Table.tsx";
import { api } from "../session/session.ts";
import { InZone } from "../zones/InZone.tsx";
import { certificatePath, Expiry, KEY_TYPES, Standing } from "./facts.tsx";

const COLUMNS: Column<Certificate>[] = [
  {
    name: "Hostnames",
    cell: (certificate) => (
      <>
        <Link href={certificatePath(certificate)}>{certificate.hosts[0] ?? certificate.id}</Link>
        {certificate.hosts.length > 1 && <span className="muted"> and {certificate.hosts.length - 1} more</span>}
      </>
    ),
  },
  { name: "Policy", cell: ({ policy }) => <PolicyCode policy={policy} /> },
  { name: "Key", cell: ({ key_type }) => <span className="nowrap">{KEY_TYPES[key_type]}</span> },
  { name: "Issuer", cell: ({ issuer }) => issuer },
  { name: "Status", cell: (certificate) => <Standing {...certificate} /> },
  { name: "Expiry", cell: ({ expires_on }) => <Expiry on={expires_on} /> },
];

export default function CertificatesPage(): ReactNode {
  const [search, setSearch] = useAddressField("search");
  const [chosenZone] = useAddressField("zone");
  return (
    <Page
      title="Certificates"
      actions={
        <LinkButton tone="primary" needs="write" href={`/certificates/upload${chosenZone && `?zone=${chosenZone}`}`}>
          Upload a certificate
        </LinkButton>
      }
    >
      <InZone>
        {({ id: zone }, picker) => (
          <>
            <div className="heading">
              {picker}
              <SearchBox label="Search hostnames" value={search} onChange={setSearch} />
            </div>
            <PagedTable
              label="Certificates"
              source={["certificates", zone, search.trim()]}
              load={(page) => api().listCertificates({ zone, search: search.trim() || undefined, ...page })}
              columns={COLUMNS}
              rowKey={({ id }) => id}
              empty={
                search ? (
                  <Empty title="No hostname matches" />
                ) : (
                  <Empty title="No certificates in this zone">
                    Upload one. Its private key is sealed in this browser before it is sent.
                  </Empty>
                )
              }
            />
          </>
        )}
      </InZone>
    </Page>
  );
}
