import { useLocation } from "preact-iso/router";
import { SignatureList } from "../parts/lists";
import { KindSelector, PageLayout } from "../parts/page";

export function SignaturesPage() {
  const { kind } = useLocation().query;
  return (
    <PageLayout
      title="Signatures"
      lead="Weighted gene lists: from designed experiments or the literature, as factors of tumour cohorts, or learned from several cohorts at once."
    >
      <KindSelector />
      <SignatureList
        title="Signatures, the latest first"
        request={{ kind }}
        empty="No run has found any yet."
      />
    </PageLayout>
  );
}
