import { type ReactNode, useId } from "react";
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
  const { label, policy, error, vocabulary, onChange } = props;
  const id = useId();
  return (
    <>
      <Editor
        {...{ label, vocabulary, onChange }}
        text={policy ?? ""}
        placeholder={policy === null ? "Everywhere. Type to restrict it." : "region: EU and not country: FR"}
        fault={policy?.trim() ? error : undefined}
        describedBy={id}
      />
      <div id={id} className="reading">
        {policy === null ? (
          "Every colo holds the key, in whichever country it is."
        ) : !policy.trim() ? (
          "Write a policy or choose a preset. An empty policy never means everywhere."
        ) : error ? (
          <Fault text={policy} error={error} onChange={onChange} />
        ) : (
          `Held by colos that are ${vocabulary.read(policy).phrase}.`
        )}
      </div>
    </>
  );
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
