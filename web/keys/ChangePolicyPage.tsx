import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useLocation, useParams } from "wouter";
import type { Key, PolicyEffect } from "../../schemas/certificates.ts";
import { certificatePath } from "../certificates/facts.tsx";
import { Acknowledgement, ChangeDialog } from "../controls/ChangeDialog.tsx";
import { DialogButton } from "../controls/Dialog.tsx";
import { ColoIds, Fact, Facts, PolicyCode } from "../controls/Facts.tsx";
import { Loaded } from "../controls/Loaded.tsx";
import { Notice } from "../controls/Notice.tsx";
import { Page } from "../controls/Page.tsx";
import { type Policy, useAddressPolicy } from "../policy/address.ts";
import { obstacle } from "../policy/Verdict.tsx";
import { Workbench } from "../policy/Workbench.tsx";
import { api } from "../session/session.ts";

export default function ChangePolicyPage(): ReactNode {
  const { zone, keyId } = useParams<{ zone: string; keyId: string }>();
  const query = useQuery({ queryKey: ["key", zone, keyId], queryFn: () => api().getKey({ zone, key_id: keyId }) });
  const [proposed, setProposed] = useAddressPolicy();
  return (
    <Page title="Change a key's policy" lead={<span className="mono">{keyId}</span>} needs="write">
      <Loaded query={query}>
        {(key) => (
          <Workbench
            policy={proposed === undefined ? key.policy : proposed}
            onChange={setProposed}
            baseline={key.policy}
            actions={(estimate) => (
              <DialogButton
                needs="write"
                tone="primary"
                blockedBy={estimate?.policy === key.policy ? "This is its present policy." : obstacle(estimate)}
                dialog={estimate && <Confirm stored={key} policy={estimate.policy} />}
              >
                Review the change
              </DialogButton>
            )}
          />
        )}
      </Loaded>
    </Page>
  );
}

function Confirm({ stored, policy }: { stored: Key; policy: Policy }): ReactNode {
  const { zone, key_id } = stored;
  const [, navigate] = useLocation();
  return (
    <ChangeDialog
      title="Change this key's policy?"
      confirm="Change policy"
      preview={{
        load: () => api().setPolicy({ zone, key_id, policy, dry_run: true }),
        show: (effect) => <Preview present={stored.policy} effect={effect} />,
      }}
      apply={() => api().setPolicy({ zone, key_id, policy })}
      outcome={({ unacknowledged }) => <Acknowledgement done="The policy is changed" unacknowledged={unacknowledged} />}
      onDone={({ certificates: [id] }) => navigate(id ? certificatePath({ zone_id: zone, id }) : `/keys?zone=${zone}`)}
    />
  );
}

function Preview({ present, effect }: { present: Policy; effect: PolicyEffect }): ReactNode {
  return (
    <>
      <Facts>
        <Fact name="From">
          <PolicyCode policy={present} />
        </Fact>
        <Fact name="To">
          <PolicyCode policy={effect.policy} />
        </Fact>
        <Fact name="Gain the key">
          <ColoIds ids={effect.gained} />
        </Fact>
        <Fact name="Certificates affected">{effect.certificates.length}</Fact>
      </Facts>
      {effect.could_have_opened.length > 0 && (
        <Notice tone="warning" title="Outside the new policy, but could already have opened the key">
          <p>
            <ColoIds ids={effect.could_have_opened} />
          </p>
          <p>They drop it from memory. To be sure that they do not have it, renew with a new key.</p>
        </Notice>
      )}
    </>
  );
}
