import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { Zone } from "../../schemas/api.ts";
import type { Certificate, Key } from "../../schemas/certificates.ts";
import type { Estimate } from "../../schemas/estimate.ts";
import { ApiError } from "../../sdk/client.ts";
import type { KeyFiles } from "../../sdk/keyfiles/index.ts";
import { uploadCertificate } from "../../sdk/upload.ts";
import { Button } from "../controls/Button.tsx";
import { ChangeDialog } from "../controls/ChangeDialog.tsx";
import { DialogButton } from "../controls/Dialog.tsx";
import { Fact, Facts, PolicyCode } from "../controls/Facts.tsx";
import { Icon } from "../controls/Icon.tsx";
import { Notice } from "../controls/Notice.tsx";
import { Card, Page } from "../controls/Page.tsx";
import { useAddressPolicy } from "../policy/address.ts";
import { SummaryFacts } from "../policy/Costs.tsx";
import type { Model } from "../policy/model.ts";
import { ControlLocation, obstacle } from "../policy/Verdict.tsx";
import { Workbench } from "../policy/Workbench.tsx";
import { api } from "../session/session.ts";
import { InZone } from "../zones/InZone.tsx";
import { certificatePath } from "./facts.tsx";
import { KeyFilesField } from "./KeyFilesField.tsx";

export default function UploadPage(): ReactNode {
  return (
    <Page
      title="Upload a certificate"
      lead="The private key is sealed in this browser. It never leaves in the clear."
      needs="write"
    >
      <InZone>{(zone, picker) => <Upload zone={zone} picker={picker} />}</InZone>
    </Page>
  );
}

function Upload({ zone, picker }: { zone: Zone; picker: ReactNode }): ReactNode {
  const [files, setFiles] = useState<KeyFiles>();
  const [policy = "", setPolicy] = useAddressPolicy();
  const stored = useStoredKey(zone.id, files?.chain.keyId);
  const missing = !files
    ? "Add the certificate and its private key first."
    : files.key || stored
      ? undefined
      : "Add the private key first.";
  const policyObstacle = (estimate: Estimate | undefined): string | undefined =>
    stored && estimate?.policy !== stored.policy ? "The key already has another policy." : obstacle(estimate);
  return (
    <>
      <Card title="Certificate and key" actions={picker}>
        <KeyFilesField onRead={setFiles} />
        {stored && (
          <Notice title="This zone already has the key">
            <p>
              Its policy is <PolicyCode policy={stored.policy} />, and a key has only one.
            </p>
            <Button onClick={() => setPolicy(stored.policy)}>Use its policy</Button>
          </Notice>
        )}
      </Card>
      <Workbench
        policy={policy}
        onChange={setPolicy}
        actions={(estimate, model) => (
          <>
            <DialogButton
              needs="write"
              tone="primary"
              blockedBy={missing ?? policyObstacle(estimate)}
              dialog={files && estimate && <Confirm {...{ zone, files, estimate, model }} />}
            >
              <Icon name="lock" />
              Review and upload
            </DialogButton>
            {missing && <span className="muted small">{missing}</span>}
          </>
        )}
      />
    </>
  );
}

function Confirm(props: { zone: Zone; files: KeyFiles; estimate: Estimate; model: Model }): ReactNode {
  const { zone, estimate, model } = props;
  const { chain, key } = props.files;
  const { policy } = estimate;
  const [, navigate] = useLocation();
  const send = (): Promise<Certificate> =>
    key
      ? uploadCertificate(api(), { zone: zone.id, policy, chain, key })
      : api().createCertificate({ zone: zone.id, certificate: chain.pem });
  return (
    <ChangeDialog
      title="Upload this certificate?"
      confirm={key ? "Seal and upload" : "Upload"}
      apply={send}
      onDone={(certificate) => navigate(certificatePath(certificate))}
    >
      <Facts>
        <Fact name="Hostnames">{chain.hosts.join(", ")}</Fact>
        <Fact name="Zone">{zone.name}</Fact>
        <Fact name="Policy">
          <PolicyCode policy={policy} />
        </Fact>
        <SummaryFacts {...{ model, estimate }} />
      </Facts>
      <Notice tone={policy === null ? "warning" : "neutral"}>
        {policy === null
          ? "Every colo, present and future, can open this key. "
          : "Any colo that satisfies the policy, now or later, can open this key. "}
        You can tighten the policy afterwards, but a colo cannot be made to forget.
      </Notice>
      <ControlLocation country={model.controlCountry} />
    </ChangeDialog>
  );
}

/** The zone's record of a key, as after `geokey cert request` or for a second certificate. */
function useStoredKey(zone: string, key_id: string | undefined): Key | null | undefined {
  const load = (): Promise<Key | null> =>
    api()
      .getKey({ zone, key_id: key_id ?? "" })
      .catch((error) => (error instanceof ApiError && error.code === "not_found" ? null : Promise.reject(error)));
  return useQuery({ queryKey: ["stored key", zone, key_id], queryFn: load, enabled: key_id !== undefined }).data;
}
