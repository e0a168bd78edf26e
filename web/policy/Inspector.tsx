import type { ReactNode } from "react";
import type { Explanation } from "../../core/policy.ts";
import type { Estimate } from "../../schemas/estimate.ts";
import { Badge } from "../controls/Badge.tsx";
import { Button } from "../controls/Button.tsx";
import { ColoIds, Fact, Facts } from "../controls/Facts.tsx";
import { countryName, milliseconds, percent } from "../controls/format.ts";
import { Icon } from "../controls/Icon.tsx";
import { Card } from "../controls/Page.tsx";
import type { Selection } from "../map/WorldMap.tsx";
import type { Policy } from "./address.ts";
import { attempt, drainingOpeners, type Model } from "./model.ts";

interface Subject {
  model: Model;
  estimate: Estimate;
  selection: Selection;
}

/** The selected colo or country under a policy, with buttons to allow or bar it. */
export function Inspector(
  props: Subject & { policy: Policy; onChange(policy: Policy): void; onClose(): void },
): ReactNode {
  const { model, estimate, selection, policy, onChange } = props;
  const { label, value } = selection;
  const colo = label === "colo" ? model.colos.get(value) : undefined;
  const country = estimate.countries.find(({ code }) => code === value);
  const name = label === "colo" ? value : countryName(value);
  const inside = estimate.colos.filter(({ id }) => value === (label === "colo" ? id : model.colos.get(id)?.country));
  const held = inside.filter(({ holder }) => holder).length;

  const edit = (verb: "allow" | "bar", pointless: string | undefined): ReactNode => {
    const [edited, error] = pointless ? [] : attempt(() => model.estimator.vocabulary[verb](policy, label, value));
    return (
      <Button blockedBy={pointless ?? error?.reason} onClick={() => edited !== undefined && onChange(edited)}>
        {verb === "allow" ? "Allow" : "Bar"} {name}
      </Button>
    );
  };

  return (
    <Card
      title={colo ? `${colo.id} · ${colo.city}` : name}
      actions={
        <Button tone="quiet" aria-label="Clear the selection" onClick={props.onClose}>
          <Icon name="close" />
        </Button>
      }
    >
      {label === "colo" ? (
        <ColoFacts {...props} />
      ) : (
        <Facts>
          <Fact name="Added latency">{milliseconds(country?.latency?.mean_ms)}</Fact>
          <Fact name="Share of traffic">{percent(country?.share ?? 0)}</Fact>
          <Fact name="Holders">
            <ColoIds ids={inside.filter(({ holder }) => holder).map(({ id }) => id)} />
          </Fact>
          <Fact name="Other colos">
            <ColoIds ids={inside.filter(({ holder }) => !holder).map(({ id }) => id)} />
          </Fact>
        </Facts>
      )}
      <div className="row">
        {edit("allow", policy === null || (held > 0 && held === inside.length) ? "It is already allowed." : undefined)}
        {edit("bar", inside.length > 0 && held === 0 ? "It already holds nothing." : undefined)}
      </div>
    </Card>
  );
}

function ColoFacts({ model, estimate, selection }: Subject): ReactNode {
  const colo = model.colos.get(selection.value);
  const route = estimate.colos.find(({ id }) => id === selection.value);
  if (!colo || !route) {
    const opens = drainingOpeners(model, estimate).includes(selection.value);
    return <p>It is not in service, so it is not a holder.{opens && " It can still open the key."}</p>;
  }
  return (
    <>
      <p className="row">
        <Badge tone={route.holder ? "good" : "neutral"}>{route.holder ? "Holds the key" : "Not a holder"}</Badge>
        <span className="muted">
          {countryName(colo.country)} · {percent(route.share)} of traffic
        </span>
      </p>
      {colo.relay ? (
        <p>A relay opens only unrestricted keys, and never counts as a holder.</p>
      ) : (
        estimate.policy && (
          <ul className="reasons" aria-label="Why">
            <Reason node={model.estimator.vocabulary.explain(estimate.policy, colo)} />
          </ul>
        )
      )}
      {route.targets.length > 0 && (
        <div>
          <h3>{route.source ? "Forwards to" : "Nearest other holders"}</h3>
          <ol className="targets" aria-label="Targets">
            {route.targets.map(({ id, rtt_ms, source }) => (
              <li key={id}>
                <span>
                  <strong className="mono">{id}</strong> {model.colos.get(id)?.city}
                </span>
                <span className="nowrap">
                  {milliseconds(rtt_ms)} <span className="muted">{source}</span>
                </span>
              </li>
            ))}
          </ol>
        </div>
      )}
    </>
  );
}

function Reason({ node }: { node: Explanation }): ReactNode {
  return (
    <li className={node.satisfied ? "met" : "unmet"}>
      <Icon name={node.satisfied ? "check" : "close"} />
      <div>
        <span className="unseen">{node.satisfied ? "Met: " : "Not met: "}</span>
        {node.kind === "test" ? (
          <>
            <code>{node.text}</code> <span className="muted">{node.reason}</span>
          </>
        ) : (
          <>
            {node.kind === "and" ? "All of" : "Any of"}
            <ul>
              {node.members.map((member) => (
                <Reason key={member.text} node={member as Explanation} />
              ))}
            </ul>
          </>
        )}
      </div>
    </li>
  );
}
