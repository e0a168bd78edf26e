import type { ReactNode } from "react";
import type { Tone } from "./Badge.tsx";
import { Icon, type IconName } from "./Icon.tsx";

const ICONS: Record<Tone, IconName> = { neutral: "info", good: "check", warning: "alert", danger: "alert" };

export function Notice(props: { tone?: Tone; title?: string; children?: ReactNode }): ReactNode {
  const { tone = "neutral", title, children } = props;
  return (
    <div className={`notice ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon name={ICONS[tone]} />
      <div>
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | null }): ReactNode {
  return error && <Notice tone="danger">{error.message}</Notice>;
}
