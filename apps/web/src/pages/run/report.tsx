import { useRoute } from "preact-iso/router";
import { fetchResultFile } from "../../api/client";
import { useLoad } from "../../api/use-load";
import { DownloadButton, saveFile } from "../../parts/download";
import { PageLayout } from "../../parts/page";
import { LoadBoundary } from "../../parts/load-states";

const path = "report.html";

export function ReportPage() {
  const { id } = useRoute().params;
  const report = useLoad(`report ${id}`, async () => (await fetchResultFile(id, path)).text());
  const actions = (
    <>
      <a class="button" href={`/runs/${encodeURIComponent(id)}`} target="_top">
        Back to the run
      </a>
      {report.value && (
        <DownloadButton label="HTML" of="the report" run={() => saveFile(path, [report.value!])} />
      )}
    </>
  );
  return (
    <PageLayout title="Report" actions={actions}>
      <LoadBoundary load={report}>
        {/* `sandbox` gives the report an opaque origin and blocks scripts. `<base>` keeps its links in the frame. */}
        {(html) => (
          <iframe
            title="The run's report"
            sandbox=""
            srcdoc={`<base href="about:srcdoc">${html}`}
          />
        )}
      </LoadBoundary>
    </PageLayout>
  );
}
