import { formatInteger } from "@metafactor/messages";
import { useRoute } from "preact-iso/router";
import { useQuery } from "../api/use-load";
import { usePages } from "../api/use-pages";
import { RunList, SignatureList, StudyTable } from "../parts/lists";
import { Timestamp } from "../parts/indicators";
import { Card, SummaryStatistics, PageLayout } from "../parts/page";
import { LoadBoundary } from "../parts/load-states";
import { NewAnalysisLink } from "./home";

export function StudiesPage() {
  const { params, query } = useRoute();
  const name = params.name ?? query.name;
  return name ? <StudyPage key={name} name={name} /> : <AllStudies />;
}

function AllStudies() {
  const studies = usePages("listStudies", {}, ({ studies }) => studies);
  return (
    <PageLayout
      title="Studies"
      lead="Each study that a run has read is stored, and can be used again by name."
      actions={<NewAnalysisLink />}
    >
      <StudyTable
        title="Stored studies"
        rows={studies}
        empty="No study is stored yet. Each finished run stores those that it read."
      />
    </PageLayout>
  );
}

function StudyPage({ name }: { name: string }) {
  return (
    <LoadBoundary title="Study" load={useQuery("getStudy", { study: name })}>
      {({ study, versions }) => {
        const request = { study: `${study.name}@${study.version}` };
        const lead = (
          <>
            Version <code>{study.version}</code>
            {study.latest ? ", the one most recently run" : ", which is not the latest"}. First
            stored on <Timestamp time={study.createdAt} />.
          </>
        );
        return (
          <PageLayout eyebrow="Study" title={study.name} lead={lead}>
            <SummaryStatistics
              facts={[
                { name: "Samples", value: formatInteger(study.sampleCount) },
                { name: "Features", value: formatInteger(study.featureCount) },
                study.patientCount > 0 && {
                  name: "Events",
                  value: formatInteger(study.eventCount),
                  note: `in ${formatInteger(study.patientCount)} patients`,
                },
                { name: "Runs", value: formatInteger(study.runCount) },
              ]}
            />
            {study.columns.length > 0 && (
              <Card title="Columns of its sample sheet">
                <p class="prose chips">
                  {study.columns.map((column) => (
                    <code>{column}</code>
                  ))}
                </p>
              </Card>
            )}
            <SignatureList
              title="Signatures estimated or tested in it"
              about={study.name}
              request={request}
              size={15}
            />
            <RunList title="Runs that used it" about={study.name} request={request} size={15} />
            {versions.length > 1 && (
              <StudyTable title="Versions" about={study.name} rows={versions} />
            )}
          </PageLayout>
        );
      }}
    </LoadBoundary>
  );
}
