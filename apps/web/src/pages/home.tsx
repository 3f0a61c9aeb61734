import { useContext } from "preact/hooks";
import { SessionContext } from "../api/session";
import { useQuery } from "../api/use-load";
import { RunList } from "../parts/lists";
import { Card, PageLayout } from "../parts/page";
import { SearchBox } from "../parts/search-box";
import { LoadBoundary } from "../parts/load-states";
import { ReplicatingSignatureList } from "./replicating";

export function HomePage() {
  const runs = useQuery("findRuns", { pageSize: 1 });
  return (
    <PageLayout
      title="Signatures across studies"
      lead="Every signature, factor and meta-signature that your analyses have found, with its prognostic performance in independent patients."
    >
      <SearchBox large />
      <LoadBoundary load={runs}>
        {({ runs }) =>
          runs.length === 0 ? (
            <GettingStarted />
          ) : (
            <>
              <ReplicatingSignatureList
                title="Replicating in two or more studies"
                request={{}}
                size={5}
              />
              <RunList title="Latest runs" request={{}} size={5} actions={<NewAnalysisLink />} />
            </>
          )
        }
      </LoadBoundary>
    </PageLayout>
  );
}

export function NewAnalysisLink() {
  if (!useContext(SessionContext).write) return null;
  return (
    <a class="button primary" href="/new">
      New analysis
    </a>
  );
}

export function GettingStarted() {
  return (
    <Card title="Nothing is stored yet">
      <div class="prose">
        <p>
          Studies and results arrive here with the first analysis. Run yours with the same workspace
          or server, or try simulated studies:
        </p>
        <pre>{"metafactor simulate --out demo\nmetafactor run demo/analysis.yaml"}</pre>
        <p>After that, you can start further analyses of those studies from here.</p>
      </div>
    </Card>
  );
}
