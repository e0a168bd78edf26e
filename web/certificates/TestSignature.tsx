import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Output } from "../../schemas/api.ts";
import { Button } from "../controls/Button.tsx";
import { Facts } from "../controls/Facts.tsx";
import { Field } from "../controls/Form.tsx";
import { milliseconds } from "../controls/format.ts";
import { Loaded } from "../controls/Loaded.tsx";
import { ErrorNotice, Notice } from "../controls/Notice.tsx";
import { Card } from "../controls/Page.tsx";
import { isEnrolled } from "../fleet/state.ts";
import type { Policy } from "../policy/address.ts";
import { SummaryFacts } from "../policy/Costs.tsx";
import { type Model, useEstimate, useModel } from "../policy/model.ts";
import { PolicyMap } from "../policy/PolicyMap.tsx";
import { useMissingRole } from "../session/queries.ts";
import { api } from "../session/session.ts";

interface Props {
  zone: string;
  key_id: string;
  policy: Policy;
}

export function TestSignature(props: Props): ReactNode {
  return <Loaded query={useModel()}>{(model) => <Test {...props} model={model} />}</Loaded>;
}

function Test({ model, zone, key_id, policy }: Props & { model: Model }): ReactNode {
  const [estimate, policyError] = useEstimate(model, policy);
  const missingRole = useMissingRole("write");
  const test = useMutation({ mutationFn: (colo: string) => api().testSignature({ zone, key_id, colo }) });
  const [chosen, setChosen] = useState<string>();
  const colos = [...model.colos.values()].filter(isEnrolled);
  // A colo that has to forward shows more than one that does not.
  const entry = chosen ?? estimate?.colos.find(({ holder }) => !holder)?.id ?? colos[0]?.id;
  const choose = (id: string): void => {
    setChosen(id);
    test.reset();
  };

  return (
    <div className="beside-map">
      <PolicyMap
        {...{ model, estimate }}
        selection={entry ? { label: "colo", value: entry } : undefined}
        onSelect={(selection) => selection?.label === "colo" && choose(selection.value)}
        path={test.data && [test.data.colo, test.data.signed_by]}
      />
      <Card title="Test signature">
        <p className="muted">
          A colo signs a random message, and control checks it against the certificate's public key.
        </p>
        <Field label="Ask at">
          <select value={entry} onChange={({ target }) => choose(target.value)}>
            {colos.map(({ id, city }) => (
              <option key={id} value={id}>
                {id} · {city}
              </option>
            ))}
          </select>
        </Field>
        <div className="row">
          <Button
            tone="primary"
            busy={test.isPending}
            blockedBy={missingRole ?? (entry ? undefined : "No colo is in service.")}
            onClick={() => entry && test.mutate(entry)}
          >
            Sign a test message
          </Button>
        </div>
        <ErrorNotice error={test.error ?? policyError ?? null} />
        {test.data && <Result {...test.data} />}
        {estimate?.refusal && <Notice tone="warning">{estimate.refusal.reason}</Notice>}
        {estimate && (
          <Facts>
            <SummaryFacts {...{ model, estimate }} />
          </Facts>
        )}
      </Card>
    </div>
  );
}

function Result({ colo, signed_by, scheme, verified, elapsed_ms }: Output<"testSignature">): ReactNode {
  return (
    <Notice tone={verified ? "good" : "danger"} title={verified ? "Signature verified" : "The signature is wrong"}>
      {colo === signed_by ? `${colo} signed it itself` : `${colo} forwarded it to ${signed_by}, which signed it`}, in{" "}
      {milliseconds(elapsed_ms)}, with <code>{scheme}</code>.
    </Notice>
  );
}
