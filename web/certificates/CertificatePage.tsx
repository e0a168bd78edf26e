import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link, useLocation, useParams } from "wouter";
import type { CertificateDetail } from "../../schemas/certificates.ts";
import type { KeyFiles } from "../../sdk/keyfiles/index.ts";
import { renewCertificate } from "../../sdk/upload.ts";
import { DownloadButton, LinkButton } from "../controls/Button.tsx";
import { Acknowledgement, ChangeDialog } from "../controls/ChangeDialog.tsx";
import { DialogButton } from "../controls/Dialog.tsx";
import { ColoIds, Fact, Facts, PolicyCode, When } from "../controls/Facts.tsx";
import { Loaded } from "../controls/Loaded.tsx";
import { Notice } from "../controls/Notice.tsx";
import { Card, Page } from "../controls/Page.tsx";
import { api } from "../session/session.ts";
import { ZoneName } from "../zones/InZone.tsx";
import { arrival, Expiry, KEY_TYPES, Standing } from "./facts.tsx";
import { KeyFilesField } from "./KeyFilesField.tsx";
import { TestSignature } from "./TestSignature.tsx";

export default function CertificatePage(): ReactNode {
  const query = useCertificate(useParams<{ zone: string; id: string }>());
  const certificate = query.data;
  return (
    <Page
      title={certificate?.hosts[0] ?? "Certificate"}
      actions={
        certificate && (
          <>
            <LinkButton needs="write" href={`/keys/${certificate.zone_id}/${certificate.key_id}/policy`}>
              Change policy
            </LinkButton>
            <DialogButton needs="write" dialog={<Renew certificate={certificate} />}>
              Renew
            </DialogButton>
            <DialogButton needs="write" dialog={<Delete certificate={certificate} />}>
              Delete
            </DialogButton>
          </>
        )
      }
    >
      <Loaded query={query}>{(certificate) => <Details certificate={certificate} />}</Loaded>
    </Page>
  );
}

function Details({ certificate }: { certificate: CertificateDetail }): ReactNode {
  const { zone_id: zone, key_id, exposed_to } = certificate;
  return (
    <>
      {exposed_to.length > 0 && (
        <Notice tone="danger" title="This key is exposed">
          <ColoIds ids={exposed_to} /> could have opened it. Renew with a new key, and ask the issuer to revoke this
          certificate.
        </Notice>
      )}
      {certificate.status === "pending" && <Pending />}
      <div className="columns">
        <Card
          title="Certificate"
          actions={
            <DownloadButton file="chain.pem" content={() => certificate.chain}>
              Download chain
            </DownloadButton>
          }
        >
          <Facts>
            <Fact name="Status">
              <Standing {...certificate} />
            </Fact>
            <Fact name="Hostnames">{certificate.hosts.join(", ")}</Fact>
            <Fact name="Issuer">{certificate.issuer}</Fact>
            <Fact name="Expiry">
              <Expiry on={certificate.expires_on} />
            </Fact>
            <Fact name="Zone">
              <Link href={`/certificates?zone=${zone}`}>
                <ZoneName id={zone} />
              </Link>
            </Fact>
            <Fact name="Id">
              <span className="mono">{certificate.id}</span>
            </Fact>
          </Facts>
        </Card>
        <Card
          title="Key"
          actions={<LinkButton href={`/audit/report?zone=${zone}&key=${key_id}`}>Custody report</LinkButton>}
        >
          <Facts>
            <Fact name="Policy">
              <PolicyCode policy={certificate.policy} />
            </Fact>
            <Fact name="Type">{KEY_TYPES[certificate.key_type]}</Fact>
            <Fact name="Arrived">{arrival(certificate)}</Fact>
            <Fact name="Changed">
              <When time={certificate.modified_on} />
            </Fact>
            <Fact name="Key id">
              <span className="mono">{key_id}</span>
            </Fact>
          </Facts>
        </Card>
      </div>
      <TestSignature key={key_id} {...{ zone, key_id }} policy={certificate.policy ?? null} />
    </>
  );
}

function Pending(): ReactNode {
  return (
    <Notice title="Waiting for a holder">
      The certificate becomes active once a colo has proved that it can open the key.
    </Notice>
  );
}

function Renew({ certificate }: { certificate: CertificateDetail }): ReactNode {
  const [files, setFiles] = useState<KeyFiles>();
  const chosen = (): KeyFiles => {
    if (!files) throw new Error("Add the new certificate first.");
    return files;
  };
  return (
    <ChangeDialog
      title={`Renew ${certificate.hosts[0]}`}
      confirm="Renew"
      fields={<KeyFilesField onRead={setFiles} />}
      preview={{ load: async () => chosen().chain, show: (chain) => <RenewalPreview {...{ certificate, chain }} /> }}
      apply={() => renewCertificate(api(), certificate, chosen())}
      outcome={({ zone_id: zone, id }) => <Renewed zone={zone} id={id} keyId={chosen().chain.keyId} />}
    />
  );
}

function RenewalPreview({
  certificate,
  chain,
}: {
  certificate: CertificateDetail;
  chain: KeyFiles["chain"];
}): ReactNode {
  const dropped = certificate.hosts.filter((host) => !chain.hosts.includes(host));
  return (
    <>
      <Facts>
        <Fact name="Hostnames">{chain.hosts.join(", ")}</Fact>
        <Fact name="Expiry">
          <Expiry on={certificate.expires_on} /> becomes <Expiry on={chain.notAfter} />
        </Fact>
        <Fact name="Key">
          {chain.keyId === certificate.key_id
            ? "The same"
            : "A new one. The old one keeps signing for the grace period."}
        </Fact>
        <Fact name="Policy">
          <PolicyCode policy={certificate.policy} />
        </Fact>
      </Facts>
      {dropped.length > 0 && (
        <Notice tone="warning" title="The new certificate does not cover">
          {dropped.join(", ")}
        </Notice>
      )}
    </>
  );
}

function Renewed({ keyId, ...name }: { zone: string; id: string; keyId: string }): ReactNode {
  const { data } = useCertificate(name);
  return data?.status === "active" && data.key_id === keyId ? (
    <Notice tone="good" title="Renewed and active" />
  ) : (
    <Pending />
  );
}

function Delete({ certificate: { zone_id: zone, id, hosts } }: { certificate: CertificateDetail }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <ChangeDialog
      title="Delete this certificate?"
      confirm="Delete certificate"
      danger
      apply={() => api().deleteCertificate({ zone, id })}
      outcome={(result) => <Acknowledgement done="The certificate is deleted" {...result} />}
      onDone={() => navigate(`/certificates?zone=${zone}`, { replace: true })}
    >
      <p>
        Colos will stop serving it for {hosts.join(", ")}. Its key is deleted too, unless another certificate uses it.
        This cannot be undone.
      </p>
    </ChangeDialog>
  );
}

function useCertificate({ zone, id }: { zone: string; id: string }): UseQueryResult<CertificateDetail> {
  return useQuery({
    queryKey: ["certificate", zone, id],
    queryFn: () => api().getCertificate({ zone, id }),
    refetchInterval: ({ state }) => (state.data?.status === "pending" ? 500 : 10_000),
  });
}
