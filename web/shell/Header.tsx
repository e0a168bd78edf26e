import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { Badge } from "../controls/Badge.tsx";
import { Button } from "../controls/Button.tsx";
import { Icon } from "../controls/Icon.tsx";
import { useCaller, useStatus } from "../session/queries.ts";
import { signOut } from "../session/session.ts";
import { toggleTheme } from "./theme.ts";

const SECTIONS = [
  ["/", "Policy"],
  ["/certificates", "Certificates"],
  ["/keys", "Keys"],
  ["/fleet", "Fleet"],
  ["/live", "Health"],
  ["/rotation", "Rotation"],
  ["/audit", "Audit"],
  ["/zones", "Zones"],
  ["/tokens", "Tokens"],
  ["/settings", "Settings"],
] as const;

export function Header(): ReactNode {
  const [path] = useLocation();
  const section = `/${path.split("/")[1]}`;
  const caller = useCaller().data;
  const simulated = useStatus().data?.simulated;
  return (
    <header className="masthead">
      <a className="skip" href="#main">
        Skip to content
      </a>
      <Link href="/" className="brand">
        <img src="/icon.svg" alt="" width="22" height="22" />
        geokey
      </Link>
      <nav aria-label="Sections">
        {SECTIONS.map(([href, name]) => (
          <Link key={href} href={href} aria-current={href === section ? "page" : undefined}>
            {name}
          </Link>
        ))}
      </nav>
      <div className="row account">
        {simulated && (
          <Badge tone="warning" title="Every colo of this fleet runs on one machine. Do not give it real keys.">
            Simulated fleet
          </Badge>
        )}
        {caller && (
          <span className="muted caller">
            {caller.owner} · {caller.role}
          </span>
        )}
        <Button tone="quiet" aria-label="Switch between light and dark" onClick={toggleTheme}>
          <Icon name="theme" />
        </Button>
        <Button tone="quiet" onClick={signOut}>
          Sign out
        </Button>
      </div>
    </header>
  );
}
