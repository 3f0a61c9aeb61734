import { createCountColumn } from "@metafactor/components";
import { useLocation } from "preact-iso/router";
import type { JsonQueryResponse, RunStatus, Signature } from "../api/types";
import { useQuery } from "../api/use-load";
import * as column from "../parts/columns";
import { GeneLink } from "../parts/links";
import { createRunColumns, StudyTable } from "../parts/lists";
import { PageLayout } from "../parts/page";
import { EmptyState, LoadBoundary } from "../parts/load-states";
import { InteractiveTable } from "../parts/table";

const MAX_RESULTS = 100;

export function SearchPage() {
  const text = useLocation().query.text?.trim();
  return (
    <PageLayout eyebrow={text && "Search"} title={text || "Search"}>
      {text ? (
        <Results text={text} />
      ) : (
        <EmptyState>Type the start of a gene's symbol, or any part of a name.</EmptyState>
      )}
    </PageLayout>
  );
}

function Results({ text }: { text: string }) {
  return (
    <LoadBoundary load={useQuery("search", { text, limit: MAX_RESULTS })}>
      {(response) => <ResultTables {...response} />}
    </LoadBoundary>
  );
}

function ResultTables({ genes, signatures, studies, runs }: JsonQueryResponse<"search">) {
  const lists = [genes, signatures, studies, runs];
  if (lists.every(({ length }) => length === 0)) {
    return (
      <EmptyState>
        Nothing matches. A gene is found by the start of its symbol, if a stored signature involves
        it.
      </EmptyState>
    );
  }
  const formatTitle = (title: string, { length }: unknown[]) =>
    length === MAX_RESULTS ? `${title}: the first ${MAX_RESULTS}` : title;
  return (
    <>
      {genes.length > 0 && (
        <InteractiveTable<(typeof genes)[number]>
          title={formatTitle("Genes", genes)}
          rows={genes}
          columns={[
            {
              heading: "Gene",
              getValue: ({ symbol }) => symbol,
              renderCell: ({ symbol }) => <GeneLink symbol={symbol} />,
            },
            createCountColumn("Signatures", ({ signatureCount }) => signatureCount),
          ]}
        />
      )}
      {signatures.length > 0 && (
        <InteractiveTable<Signature>
          title={formatTitle("Signatures", signatures)}
          rows={signatures}
          columns={[
            column.createSignatureColumn((item) => item),
            column.createStudiesColumn(
              "Estimated in",
              ({ studies }) => studies,
              ({ studyVersions }) => studyVersions,
            ),
            createCountColumn("Genes", ({ geneCount }) => geneCount),
          ]}
        />
      )}
      {studies.length > 0 && <StudyTable title={formatTitle("Studies", studies)} rows={studies} />}
      {runs.length > 0 && (
        <InteractiveTable
          title={formatTitle("Runs", runs)}
          rows={runs}
          columns={createRunColumns<RunStatus>((run) => run)}
        />
      )}
    </>
  );
}
