import { useMutation } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "wouter";
import { type ConsoleRole, useMissingRole } from "../session/queries.ts";
import { ErrorNotice } from "./Notice.tsx";

export interface ButtonProps extends Omit<ComponentProps<"button">, "disabled" | "className"> {
  tone?: "primary" | "danger" | "quiet";
  busy?: boolean;
  /** Disables the button and says why. It stays focusable, so that the reason can be read. */
  blockedBy?: string | undefined;
}

export function Button({ tone, busy, blockedBy, onClick, type = "button", ...rest }: ButtonProps): ReactNode {
  const inert = Boolean(busy || blockedBy);
  return (
    <button
      {...rest}
      type={type}
      className={`button ${tone ?? ""}`}
      aria-disabled={inert || undefined}
      aria-busy={busy || undefined}
      title={blockedBy ?? rest.title}
      onClick={inert ? (event) => event.preventDefault() : onClick}
    />
  );
}

export function LinkButton(props: {
  href: string;
  tone?: ButtonProps["tone"];
  needs?: ConsoleRole;
  blockedBy?: string | undefined;
  children: ReactNode;
}): ReactNode {
  const { href, tone, children } = props;
  const blockedBy = useMissingRole(props.needs) ?? props.blockedBy;
  if (blockedBy) return <Button {...{ tone, blockedBy, children }} />;
  return (
    <Link href={href} className={`button ${tone ?? ""}`}>
      {children}
    </Link>
  );
}

export function CopyButton({ text, what }: { text: string; what: string }): ReactNode {
  const copy = useMutation({ mutationFn: () => navigator.clipboard.writeText(text) });
  return (
    <Button onClick={() => copy.mutate()} aria-live="polite">
      {copy.isSuccess ? "Copied" : copy.isError ? "The browser refused to copy" : `Copy ${what}`}
    </Button>
  );
}

export function DownloadButton(props: {
  file: string;
  content: () => string | Promise<string>;
  children: ReactNode;
}): ReactNode {
  const download = useMutation({
    mutationFn: async () => {
      const href = URL.createObjectURL(new Blob([await props.content()], { type: "application/octet-stream" }));
      Object.assign(document.createElement("a"), { href, download: props.file }).click();
      URL.revokeObjectURL(href);
    },
  });
  return (
    <>
      <Button busy={download.isPending} onClick={() => download.mutate()}>
        {props.children}
      </Button>
      <ErrorNotice error={download.error} />
    </>
  );
}

/** A row of buttons of which one is chosen. */
export function Choice<Value extends string>(props: {
  label: string;
  options: readonly Value[];
  value: Value | undefined;
  onChange(value: NoInfer<Value>): void;
}): ReactNode {
  return (
    <fieldset className="choice" aria-label={props.label}>
      {props.options.map((option) => (
        <button key={option} type="button" aria-pressed={option === props.value} onClick={() => props.onChange(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}
