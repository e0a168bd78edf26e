import { type ReactNode, useState } from "react";
import { Button, LinkButton } from "../controls/Button.tsx";
import { DialogButton } from "../controls/Dialog.tsx";
import { count } from "../controls/format.ts";
import { Page } from "../controls/Page.tsx";
import { policyQuery, useAddressPolicy } from "./address.ts";
import { type Plan, PlanDialog } from "./inputs.tsx";
import { obstacle } from "./Verdict.tsx";
import { Workbench } from "./Workbench.tsx";

const EXAMPLE = "region: EU";

export default function PolicyPage(): ReactNode {
  const [policy = EXAMPLE, setPolicy] = useAddressPolicy();
  const [baseline, setBaseline] = useAddressPolicy("compare");
  const [plan, setPlan] = useState<Plan>();
  return (
    <Page
      title="Where may a key live?"
      lead={plan && `Trying the ${count(plan.colos.length, "colo")} of ${plan.file}, not the real fleet.`}
      actions={
        plan ? (
          <Button onClick={() => setPlan(undefined)}>Back to the real fleet</Button>
        ) : (
          <DialogButton needs="read" dialog={<PlanDialog onChange={setPlan} />}>
            Try another fleet
          </DialogButton>
        )
      }
    >
      <Workbench
        {...{ policy, baseline }}
        onChange={setPolicy}
        onBaselineChange={setBaseline}
        planned={plan?.colos}
        actions={(estimate) => (
          <>
            <LinkButton
              tone="primary"
              needs="write"
              href={`/certificates/upload?${policyQuery(policy)}`}
              blockedBy={plan ? "Go back to the real fleet first." : obstacle(estimate)}
            >
              Upload with this policy
            </LinkButton>
            <Button onClick={() => setBaseline(baseline === undefined ? policy : undefined)}>
              {baseline === undefined ? "Compare" : "Stop comparing"}
            </Button>
          </>
        )}
      />
    </Page>
  );
}
