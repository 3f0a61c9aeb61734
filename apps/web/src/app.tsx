import type { ComponentChildren } from "preact";
import { Route, Router, useLocation } from "preact-iso/router";
import { useErrorBoundary } from "preact/hooks";
import { SessionContext, useAccess } from "./api/session";
import { GenePage } from "./pages/gene";
import { HomePage } from "./pages/home";
import { NewRunPage } from "./pages/new-run/new-run";
import { ReplicatingSignaturesPage } from "./pages/replicating";
import { ReportPage } from "./pages/run/report";
import { RunPage } from "./pages/run/run";
import { RunsPage } from "./pages/runs";
import { SearchPage } from "./pages/search";
import { SignaturePage } from "./pages/signature/signature";
import { SignaturesPage } from "./pages/signatures";
import { SimilarPage } from "./pages/similar";
import { StudiesPage } from "./pages/studies";
import { TokenPage } from "./pages/token";
import { PageHeader } from "./parts/header";
import { PageLayout } from "./parts/page";
import { EmptyState, ErrorState, LoadBoundary } from "./parts/load-states";

export function App() {
  const access = useAccess();
  const { path } = useLocation();
  const { read = false, write = false } = access.value ?? {};
  return (
    <SessionContext.Provider value={{ read, write, refresh: access.reload }}>
      <PageHeader />
      <main id="content" tabIndex={-1}>
        <Boundary key={path}>
          <LoadBoundary load={access}>{() => (read ? <Routes /> : <TokenPage />)}</LoadBoundary>
        </Boundary>
      </main>
    </SessionContext.Provider>
  );
}

function Routes() {
  return (
    <Router>
      <Route path="/" component={HomePage} />
      <Route path="/studies/:name?" component={StudiesPage} />
      <Route path="/runs" component={RunsPage} />
      <Route path="/new" component={NewRunPage} />
      <Route path="/runs/:id/report" component={ReportPage} />
      <Route path="/runs/:id/:tab?" component={RunPage} />
      <Route path="/signatures" component={SignaturesPage} />
      <Route path="/signatures/:id" component={SignaturePage} />
      <Route path="/genes/:name?" component={GenePage} />
      <Route path="/replicating" component={ReplicatingSignaturesPage} />
      <Route path="/similar" component={SimilarPage} />
      <Route path="/search" component={SearchPage} />
      <Route path="/token" component={TokenPage} />
      <Route default component={MissingPage} />
    </Router>
  );
}

function MissingPage() {
  return (
    <PageLayout title="No such page">
      <EmptyState>
        No page has this URL. Start from <a href="/">the overview</a>, or search above.
      </EmptyState>
    </PageLayout>
  );
}

/** An error boundary, so that navigation still works after a page throws. */
function Boundary({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((error) => console.error(error)) as [unknown, unknown];
  return error ? <ErrorState error={error} /> : <>{children}</>;
}
