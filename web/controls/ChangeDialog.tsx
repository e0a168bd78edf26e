import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";
import { refreshAll } from "../session/queries.ts";
import { Button } from "./Button.tsx";
import { Dialog } from "./Dialog.tsx";
import { ColoIds } from "./Facts.tsx";
import { onSubmit } from "./Form.tsx";
import { Loading } from "./Loaded.tsx";
import { ErrorNotice, Notice } from "./Notice.tsx";

export interface Change<Preview, Result> {
  title: string;
  /** The words on the button that makes the change. */
  confirm: string;
  danger?: boolean;
  /** Inputs to fill in first. Without any, the preview starts at once. */
  fields?: ReactNode;
  /** An explanation, shown until the change is made. */
  children?: ReactNode;
  preview?: { load(form: FormData): Promise<Preview>; show(preview: Preview): ReactNode };
  apply(form: FormData, preview: Preview | undefined): Promise<Result>;
  /** Without it, the dialog closes on success. */
  outcome?(result: Result): ReactNode;
  /** Called when the dialog closes after the change. */
  onDone?(result: Result): void;
}

/** Every change takes the same steps: fill in, preview, confirm, see the outcome. */
export function ChangeDialog<Preview, Result>(change: Change<Preview, Result>): ReactNode {
  const preview = useMutation({ mutationFn: async (form: FormData) => change.preview?.load(form) });
  const done = useRef<() => void>(undefined);
  const apply = useMutation({
    mutationFn: (form: FormData) => change.apply(form, preview.data),
    onSuccess: (result) => {
      done.current = () => change.onDone?.(result);
    },
    onSettled: () => void refreshAll(),
  });
  const previewsAtOnce = Boolean(change.preview && !change.fields);
  useEffect(() => {
    if (previewsAtOnce) preview.mutate(new FormData());
  }, [previewsAtOnce, preview.mutate]);

  const needsPreview = Boolean(change.preview) && !preview.isSuccess;
  const back = (): void => {
    preview.reset();
    apply.reset();
  };
  const submit = (form: FormData, close: () => void): void => {
    if (needsPreview) preview.mutate(form);
    // What is applied is what was previewed.
    else apply.mutate(preview.variables ?? form, { onSuccess: change.outcome ? undefined : close });
  };

  return (
    <Dialog title={change.title} busy={apply.isPending} onClose={() => done.current?.()}>
      {(close) =>
        apply.isSuccess ? (
          <div className="stack">
            {change.outcome?.(apply.data)}
            <div className="row end">
              <Button tone="primary" autoFocus onClick={close}>
                Done
              </Button>
            </div>
          </div>
        ) : (
          <form className="stack" onSubmit={onSubmit((form) => submit(form, close))}>
            {change.children}
            {change.fields && (
              <div className="stack" hidden={preview.isSuccess} inert={preview.isPending}>
                {change.fields}
              </div>
            )}
            {previewsAtOnce && preview.isPending && <Loading />}
            {preview.data !== undefined && change.preview?.show(preview.data)}
            <ErrorNotice error={apply.error ?? preview.error} />
            <div className="row end">
              {preview.isSuccess && change.fields && (
                <Button onClick={back} blockedBy={apply.isPending ? "Wait for control." : undefined}>
                  Back
                </Button>
              )}
              {/* Distinct keys: a second press of Enter on Preview must not land on the confirmation. */}
              {needsPreview ? (
                <Button key="preview" type="submit" tone="primary" busy={preview.isPending}>
                  Preview
                </Button>
              ) : (
                <Button key="apply" type="submit" tone={change.danger ? "danger" : "primary"} busy={apply.isPending}>
                  {change.confirm}
                </Button>
              )}
            </div>
          </form>
        )
      }
    </Dialog>
  );
}

export function Acknowledgement({ done, unacknowledged }: { done: string; unacknowledged: string[] }): ReactNode {
  if (unacknowledged.length === 0) return <Notice tone="good" title={done} />;
  return (
    <Notice tone="warning" title={done}>
      These colos have not acknowledged it yet, and will apply it when they next reach control:{" "}
      <ColoIds ids={unacknowledged} />
    </Notice>
  );
}
