import type { ReactNode } from "react";

export type Tone = "neutral" | "good" | "warning" | "danger";

export function Badge(props: { tone?: Tone; title?: string; children: ReactNode }): ReactNode {
  return (
    <span className={`badge ${props.tone ?? "neutral"}`} title={props.title}>
      {props.children}
    </span>
  );
}
