import type { ReactNode } from "react";
import type { Estimate } from "../../schemas/estimate.ts";
import { Button } from "../controls/Button.tsx";
import { count, countryName } from "../controls/format.ts";
import { Notice } from "../controls/Notice.tsx";

export function Verdict({ estimate, onChange }: { estimate: Estimate; onChange(policy: string): void }): ReactNode {
  const { refusal, redundancy, colos } = estimate;
  if (!refusal) {
    return (
      <Notice tone="good" title={`${count(redundancy.holders, "holder")} of ${count(colos.length, "colo")}`}>
        In {count(redundancy.cities, "city", "cities")} and {count(redundancy.countries, "country", "countries")}.
      </Notice>
    );
  }
  const { reason, suggestion } = refusal;
  return (
    <Notice tone="warning" title="This policy would be refused">
      <p>{reason}</p>
      {suggestion && (
        <>
          <p>
            {suggestion.summary}: <code>{suggestion.policy}</code> has {count(suggestion.holders, "holder")}.
          </p>
          <Button onClick={() => onChange(suggestion.policy)}>Use this policy</Button>
        </>
      )}
    </Notice>
  );
}

/** Why a policy cannot be chosen, if it cannot. */
export function obstacle(estimate: Estimate | undefined): string | undefined {
  return estimate ? estimate.refusal?.reason : "Write a valid policy first.";
}

export function ControlLocation({ country }: { country: string | null }): ReactNode {
  return (
    <p className="muted small">
      Control can also open every key.{" "}
      {country ? `It declares its country as ${countryName(country)}.` : "It has not declared its country."}
    </p>
  );
}
