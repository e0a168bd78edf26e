import { Component, lazy, type ReactNode, Suspense } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { Button } from "../controls/Button.tsx";
import { Empty, Loading } from "../controls/Loaded.tsx";
import { Notice } from "../controls/Notice.tsx";
import { Page } from "../controls/Page.tsx";

const PAGES = Object.entries({
  "/": lazy(() => import("../policy/PolicyPage.tsx")),
  "/certificates": lazy(() => import("../certificates/CertificatesPage.tsx")),
  "/certificates/upload": lazy(() => import("../certificates/UploadPage.tsx")),
  "/certificates/:zone/:id": lazy(() => import("../certificates/CertificatePage.tsx")),
  "/keys": lazy(() => import("../keys/KeysPage.tsx")),
  "/keys/exposed": lazy(() => import("../keys/ExposedKeysPage.tsx")),
  "/keys/:zone/:keyId/policy": lazy(() => import("../keys/ChangePolicyPage.tsx")),
  "/fleet": lazy(() => import("../fleet/FleetPage.tsx")),
  "/live": lazy(() => import("../health/HealthPage.tsx")),
  "/rotation": lazy(() => import("../rotation/RotationPage.tsx")),
  "/audit": lazy(() => import("../audit/AuditPage.tsx")),
  "/audit/report": lazy(() => import("../audit/ReportPage.tsx")),
  "/zones": lazy(() => import("../zones/ZonesPage.tsx")),
  "/tokens": lazy(() => import("../tokens/TokensPage.tsx")),
  "/settings": lazy(() => import("../settings/SettingsPage.tsx")),
});

export function Routes(): ReactNode {
  const [path] = useLocation();
  return (
    <PageBoundary key={path}>
      <Suspense fallback={<Loading />}>
        <Switch>
          {PAGES.map(([pattern, Content]) => (
            <Route key={pattern} path={pattern}>
              <Content />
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
      </Suspense>
    </PageBoundary>
  );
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
