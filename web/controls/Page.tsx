import { type ReactNode, useId } from "react";
import { useSearchParams } from "wouter";
import { type ConsoleRole, useMissingRole } from "../session/queries.ts";
import { Empty } from "./Loaded.tsx";

interface Section {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page(props: Section & { lead?: ReactNode; needs?: ConsoleRole }): ReactNode {
  const missingRole = useMissingRole(props.needs);
  return (
    <div className="page">
      <title>{`${props.title} · geokey`}</title>
      <div className="heading">
        <div>
          <h1>{props.title}</h1>
          {props.lead && <p className="muted">{props.lead}</p>}
        </div>
        {props.actions && <div className="row">{props.actions}</div>}
      </div>
      {missingRole ? <Empty title="Not available to this token">{missingRole}</Empty> : props.children}
    </div>
  );
}

export function Card({ title, actions, children }: Section): ReactNode {
  const id = useId();
  return (
    <section className="card stack" aria-labelledby={id}>
      <div className="heading">
        <h2 id={id}>{title}</h2>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** One field of the address's query, as state. Empty leaves it out. */
export function useAddressField(name: string): [string, (value: string) => void] {
  const [query, setQuery] = useSearchParams();
  const set = (value: string): void => {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setQuery(next, { replace: true });
  };
  return [query.get(name) ?? "", set];
}
