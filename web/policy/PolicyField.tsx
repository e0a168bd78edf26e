import { type ReactNode, useDeferredValue, useId, useMemo } from "react";
import type { PolicyError, Vocabulary } from "../../core/policy.ts";
import { Button } from "../controls/Button.tsx";
import { Notice } from "../controls/Notice.tsx";
import type { Policy } from "./address.ts";
import { Editor } from "./Editor.tsx";

/** The editor, and under it the policy in plain words or what is wrong with it. */
export function PolicyField(props: {
  label: string;
  policy: Policy;
  error: PolicyError | undefined;
  vocabulary: Vocabulary;
  onChange(policy: Policy): void;
}): ReactNode {
  const { label, policy, vocabulary, onChange } = props;
  const error = policy?.trim() ? props.error : undefined;
  const id = useId();
  // The words follow a frame after the text and the map.
  const reading = useDeferredValue(useMemo(() => ({ policy, error, vocabulary }), [policy, error, vocabulary]));
  const phrase = useMemo(() => !reading.error && inWords(reading.policy, reading.vocabulary), [reading]);
  return (
    <>
      <Editor
        {...{ label, vocabulary, onChange }}
        text={policy ?? ""}
        placeholder={policy === null ? "Everywhere. Type to restrict it." : "region: EU and not country: FR"}
        fault={error}
        describedBy={id}
      />
      <div id={id} className="reading">
        {reading.error ? <Fault text={reading.policy ?? ""} error={reading.error} onChange={onChange} /> : phrase}
      </div>
    </>
  );
}

function inWords(policy: Policy, vocabulary: Vocabulary): string {
  if (policy === null) return "Every colo holds the key, in whichever country it is.";
  if (!policy.trim()) return "Write a policy or choose a preset. An empty policy never means everywhere.";
  return `Held by colos that are ${vocabulary.read(policy).phrase}.`;
}

function Fault({
  text,
  error,
  onChange,
}: {
  text: string;
  error: PolicyError;
  onChange(text: string): void;
}): ReactNode {
  const { reason, suggestion, start, end } = error;
  return (
    <Notice tone="warning">
      <p className="sentence">{reason}</p>
      {suggestion && (
        <Button onClick={() => onChange(text.slice(0, start) + suggestion + text.slice(end))}>
          Use <code>{suggestion}</code>
        </Button>
      )}
    </Notice>
  );
}
