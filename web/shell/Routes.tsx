import { useQuery } from "@tanstack/react-query";
import { Component, type ComponentType, type ReactNode } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { Button } from "../controls/Button.tsx";
import { Empty, Loading } from "../controls/Loaded.tsx";
import { Notice } from "../controls/Notice.tsx";
import { Page } from "../controls/Page.tsx";

type Loader = () => Promise<{ default: ComponentType }>;

const PAGES = Object.entries<Loader>({
  "/": () => import("../policy/PolicyPage.tsx"),
  "/certificates": () => import("../certificates/CertificatesPage.tsx"),
  "/certificates/upload": () => import("../certificates/UploadPage.tsx"),
  "/certificates/:zone/:id": () => import("../certificates/CertificatePage.tsx"),
  "/keys": () => import("../keys/KeysPage.tsx"),
  "/keys/exposed": () => import("../keys/ExposedKeysPage.tsx"),
  "/keys/:zone/:keyId/policy": () => import("../keys/ChangePolicyPage.tsx"),
  "/fleet": () => import("../fleet/FleetPage.tsx"),
  "/live": () => import("../health/HealthPage.tsx"),
  "/rotation": () => import("../rotation/RotationPage.tsx"),
  "/audit": () => import("../audit/AuditPage.tsx"),
  "/audit/report": () => import("../audit/ReportPage.tsx"),
  "/zones": () => import("../zones/ZonesPage.tsx"),
  "/tokens": () => import("../tokens/TokensPage.tsx"),
  "/settings": () => import("../settings/SettingsPage.tsx"),
});

export function Routes(): ReactNode {
  const [path] = useLocation();
  return (
    <PageBoundary key={path}>
      <Switch>
        {PAGES.map(([pattern, load]) => (
          <Route key={pattern} path={pattern}>
            <LazyPage {...{ pattern, load }} />
          </Route>
        ))}
        <Route>
          <Page title="Page not found">
            <Empty title="The console has no page at this address">
              <Link href="/">Go to the policy editor</Link>
            </Empty>
          </Page>
        </Route>
      </Switch>
    </PageBoundary>
  );
}

/** With `React.lazy`, a page that loads in a few milliseconds is held back for 300. */
function LazyPage({ pattern, load }: { pattern: string; load: Loader }): ReactNode {
  const { data } = useQuery({
    queryKey: ["page", pattern],
    queryFn: load,
    staleTime: "static",
    retry: false,
    throwOnError: true,
  });
  return data ? <data.default /> : <Loading />;
}

class PageBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Notice tone="danger" title="This page could not be shown">
        <p>{this.state.error.message}</p>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Notice>
    );
  }
}
