import { type ReactNode, useState } from "react";
import { fromNow, timestamp } from "./format.ts";

const SHOWN_IDS = 24;

export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <dl className="facts">{children}</dl>;
}

export function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** Facts set as large figures, side by side. */
export function Figures({ children }: { children: ReactNode }): ReactNode {
  return <dl className="figures">{children}</dl>;
}

export function ColoIds({ ids }: { ids: string[] }): ReactNode {
  const [expanded, setExpanded] = useState(false);
  if (ids.length === 0) return <span className="muted">none</span>;
  const hidden = expanded ? 0 : ids.length - SHOWN_IDS;
  return (
    <span className="mono">
      {(hidden > 0 ? ids.slice(0, SHOWN_IDS) : ids).join(", ")}{" "}
      {hidden > 0 && (
        <button type="button" className="link" onClick={() => setExpanded(true)}>
          and {hidden} more
        </button>
      )}
    </span>
  );
}

export function PolicyCode({ policy }: { policy: string | null | undefined }): ReactNode {
  return policy ? <code>{policy}</code> : <em>Everywhere</em>;
}

export function ShortId({ id }: { id: string }): ReactNode {
  return (
    <span className="mono nowrap" title={id}>
      {id.slice(0, 12)}…
    </span>
  );
}

export function When({ time, never = "never" }: { time: string | null; never?: string }): ReactNode {
  if (time === null) return <span className="muted">{never}</span>;
  return (
    <time className="nowrap" dateTime={time} title={timestamp(time)}>
      {fromNow(time)}
    </time>
  );
}
