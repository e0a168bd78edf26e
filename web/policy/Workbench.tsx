import {
  type ComponentProps,
  memo,
  type ReactNode,
  useCallback,
  useDeferredValue,
  useMemo,
  useRef,
  useState,
} from "react";
import type { Estimate, Traffic } from "../../schemas/estimate.ts";
import type { ColoSpec } from "../../schemas/fleet.ts";
import { compare } from "../../sdk/estimate/index.ts";
import { Choice } from "../controls/Button.tsx";
import { DialogButton } from "../controls/Dialog.tsx";
import { PolicyCode } from "../controls/Facts.tsx";
import { Loaded } from "../controls/Loaded.tsx";
import { Card } from "../controls/Page.tsx";
import type { Selection } from "../map/WorldMap.tsx";
import type { Policy } from "./address.ts";
import { Breakdown } from "./Breakdown.tsx";
import { ComparisonFacts, LatencyCard, RedundancyCard } from "./Costs.tsx";
import { Inspector } from "./Inspector.tsx";
import { TrafficDialog } from "./inputs.tsx";
import { attempt, type Model, useEstimate, useModel } from "./model.ts";
import { PolicyField } from "./PolicyField.tsx";
import { PolicyMap } from "./PolicyMap.tsx";
import { ControlLocation, Verdict } from "./Verdict.tsx";

const PRESETS: Record<string, Policy> = {
  Everywhere: null,
  US: "country: US",
  EU: "region: EU",
  "Highest security": "security: high",
};

interface Props {
  policy: Policy;
  onChange(policy: Policy): void;
  /** What to compare with. It can be edited if there is an `onBaselineChange`. */
  baseline?: Policy | undefined;
  onBaselineChange?(policy: Policy): void;
  /** In place of the real fleet. */
  planned?: ColoSpec[] | undefined;
  /** What can be done with the policy. There is no estimate while its text is wrong. */
  actions(estimate: Estimate | undefined, model: Model): ReactNode;
}

/** A policy and all that follows from it, recomputed in the browser on every keystroke. */
export function Workbench(props: Props): ReactNode {
  const [traffic, setTraffic] = useState<Traffic>();
  return (
    <Loaded query={useModel({ traffic, planned: props.planned })}>
      {(model) => <Bench {...props} model={model} onTraffic={setTraffic} />}
    </Loaded>
  );
}

function Bench(props: Props & { model: Model; onTraffic(traffic: Traffic | undefined): void }): ReactNode {
  const { model, policy, onChange, baseline, onBaselineChange } = props;
  const { vocabulary } = model.estimator;
  const [before, baselineError] = useEstimate(model, baseline);
  const [selection, setSelection] = useState<Selection>();
  const inspector = useRef<HTMLDivElement>(null);

  // Half-typed text leaves the last valid policy on show, marked as such.
  const [, error] = useMemo(() => attempt(() => vocabulary.compile(policy)), [vocabulary, policy]);
  const [lastValid, setLastValid] = useState<Policy>();
  if (!error && lastValid !== policy) setLastValid(policy);
  const [shown] = useEstimate(model, error ? lastValid : policy);
  const estimate = error ? undefined : shown;

  const comparison = useMemo(() => before && shown && compare(before, shown), [before, shown]);
  // The map is painted first, and the verdict, figures and tables catch up.
  const judged = useDeferredValue(estimate);
  const costs = useDeferredValue(
    useMemo(() => shown && { model, estimate: shown, comparison }, [model, shown, comparison]),
  );
  const selectFromTable = useCallback((chosen: Selection) => {
    setSelection(chosen);
    requestAnimationFrame(() => inspector.current?.focus());
  }, []);
  const presets = Object.keys(PRESETS);

  return (
    <div className="workbench">
      <div className="stack side">
        <Card title={baseline === undefined ? "Policy" : "Proposed policy"}>
          <Choice
            label="Presets"
            options={presets}
            value={presets.find((name) => PRESETS[name] === estimate?.policy)}
            onChange={(name) => onChange(PRESETS[name] as Policy)}
          />
          <PolicyField label="Policy text" {...{ policy, error, vocabulary, onChange }} />
          {judged && <Verdict estimate={judged} onChange={onChange} />}
          <div className="row">{props.actions(estimate, model)}</div>
          <ControlLocation country={model.controlCountry} />
        </Card>
        <div ref={inspector} tabIndex={-1}>
          {selection && shown ? (
            <Inspector
              {...{ model, selection, onChange }}
              estimate={shown}
              policy={estimate ? policy : shown.policy}
              onClose={() => setSelection(undefined)}
            />
          ) : (
            <p className="hint muted">
              Select a colo or a country to see why it holds the key or not, and to allow or bar it.
            </p>
          )}
        </div>
        {baseline !== undefined && (
          <Card title={onBaselineChange ? "Compared with" : "Present policy"}>
            {onBaselineChange ? (
              <PolicyField
                label="Text of the other policy"
                policy={baseline}
                error={baselineError}
                vocabulary={vocabulary}
                onChange={onBaselineChange}
              />
            ) : (
              <p>
                <PolicyCode policy={baseline} />
              </p>
            )}
            {comparison && <ComparisonFacts comparison={comparison} />}
          </Card>
        )}
      </div>
      <div className="stack results">
        {/* Adding or removing it would make the browser restyle the whole map beside it. */}
        <p className="outdated" hidden={!(error && shown)}>
          Showing the last valid policy: {error && <PolicyCode policy={shown?.policy} />}
        </p>
        <PolicyMap {...{ model, comparison, selection }} estimate={shown} onSelect={setSelection} />
        {costs && <CostsInDetail {...costs} onTraffic={props.onTraffic} onSelect={selectFromTable} />}
        <p className="muted small">
          Borders: Natural Earth. Population: Unicode CLDR, and GeoNames (CC BY 4.0). The latency model is fitted to
          Microsoft's Azure network round-trip statistics (CC BY 4.0).
        </p>
      </div>
    </div>
  );
}

const CostsInDetail = memo(
  ({ onTraffic, ...props }: ComponentProps<typeof Breakdown> & { onTraffic(traffic: Traffic | undefined): void }) => (
    <>
      <div className="columns">
        <LatencyCard
          estimate={props.estimate}
          comparison={props.comparison}
          actions={
            <DialogButton needs="read" dialog={<TrafficDialog onChange={onTraffic} />}>
              Traffic mix
            </DialogButton>
          }
        />
        <RedundancyCard estimate={props.estimate} />
      </div>
      <Breakdown {...props} />
    </>
  ),
);
