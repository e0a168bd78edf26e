import { createContext, type ReactNode, use, useEffect, useId, useRef, useState } from "react";
import { useLocation } from "wouter";
import { type ConsoleRole, useMissingRole } from "../session/queries.ts";
import { Button, type ButtonProps } from "./Button.tsx";
import { Icon } from "./Icon.tsx";

const ShowDialog = createContext<(dialog: ReactNode) => void>(() => {});

/** Dialogs live above the page, so that one outlasts the row that it deletes. */
export function DialogHost({ children }: { children: ReactNode }): ReactNode {
  const [dialog, setDialog] = useState<ReactNode>(null);
  const [path] = useLocation();
  // Leaving a page closes its dialog.
  useEffect(() => setDialog(null), [path]);
  return (
    <ShowDialog value={setDialog}>
      {children}
      {dialog}
    </ShowDialog>
  );
}

export function DialogButton({
  dialog,
  needs,
  ...button
}: ButtonProps & { dialog: ReactNode; needs: ConsoleRole }): ReactNode {
  const show = use(ShowDialog);
  const blockedBy = useMissingRole(needs) ?? button.blockedBy;
  return <Button {...button} blockedBy={blockedBy} aria-haspopup="dialog" onClick={() => show(dialog)} />;
}

export function Dialog(props: {
  title: string;
  /** While a change is under way the dialog stays, or its result would be lost. */
  busy?: boolean;
  onClose?(): void;
  children(close: () => void): ReactNode;
}): ReactNode {
  const show = use(ShowDialog);
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  const close = (): void => element.current?.close();
  useEffect(() => {
    element.current?.showModal();
    element.current?.querySelector<HTMLElement>("input, select, textarea")?.focus();
  }, []);
  return (
    <dialog
      ref={element}
      aria-labelledby={id}
      onCancel={(event) => props.busy && event.preventDefault()}
      onClose={() => {
        show(null);
        props.onClose?.();
      }}
    >
      <div className="heading">
        <h2 id={id}>{props.title}</h2>
        <Button
          tone="quiet"
          aria-label="Close"
          blockedBy={props.busy ? "Wait for control." : undefined}
          onClick={close}
        >
          <Icon name="close" />
        </Button>
      </div>
      {props.children(close)}
    </dialog>
  );
}
