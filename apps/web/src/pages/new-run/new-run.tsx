import { useLocation } from "preact-iso/router";
import { useContext, useState } from "preact/hooks";
import { submitAnalysis } from "../../api/client";
import { SessionContext } from "../../api/session";
import type { Study } from "../../api/types";
import { useAction } from "../../api/use-action";
import { usePages } from "../../api/use-pages";
import { Card, PageLayout } from "../../parts/page";
import { EmptyState, ErrorState, LoadBoundary } from "../../parts/load-states";
import { GettingStarted } from "../home";
import { AnalysisFormFields } from "./fields";
import {
  serializeAnalysisForm,
  emptyAnalysisForm,
  findMissingInput,
  type AnalysisForm,
} from "./analysis-form";

/** `text` is set once the user has edited the analysis file directly. */
interface Draft {
  plan: AnalysisForm;
  text?: string;
}

export function NewRunPage() {
  const { write } = useContext(SessionContext);
  const studies = usePages("listStudies", {}, ({ studies }) => studies, { size: 10_000 });
  return (
    <PageLayout
      title="New analysis"
      lead="On studies that are already stored. To add a study, run an analysis of its files from the command line."
    >
      {write ? (
        <LoadBoundary load={studies}>
          {({ rows }) => (rows.length > 0 ? <Form studies={rows} /> : <GettingStarted />)}
        </LoadBoundary>
      ) : (
        <EmptyState>
          This browser's token may only read. <a href="/token">Enter a write token</a> to start a
          run.
        </EmptyState>
      )}
    </PageLayout>
  );
}

function Form({ studies }: { studies: Study[] }) {
  const { route } = useLocation();
  // The draft is stored in `history.state`, so it survives a reload and back navigation.
  const [draft, setDraft] = useState<Draft>(
    (history.state as Draft | null) ?? { plan: emptyAnalysisForm },
  );
  const change = (next: Draft) => {
    history.replaceState(next, "");
    setDraft(next);
  };
  const { plan, text = serializeAnalysisForm(plan) } = draft;
  const edited = draft.text !== undefined;
  const missingFieldMessage = edited ? undefined : findMissingInput(plan);
  const submit = useAction(async () => route(`/runs/${(await submitAnalysis(text)).runId}`));

  const discard = edited && (
    <button type="button" onClick={() => change({ plan })}>
      Discard my edits
    </button>
  );
  return (
    <form
      class="split"
      onSubmit={(event) => {
        event.preventDefault();
        submit.start();
      }}
    >
      <fieldset disabled={edited}>
        <AnalysisFormFields
          studies={studies}
          plan={plan}
          onChange={(part) => change({ plan: { ...plan, ...part } })}
        />
      </fieldset>
      <Card
        title="Analysis file"
        note="The form writes it. Edit it here for any other setting."
        actions={discard}
      >
        <div class="prose">
          <textarea
            aria-label="Analysis file"
            rows={16}
            wrap="off"
            spellcheck={false}
            value={text}
            onInput={(event) => change({ plan, text: event.currentTarget.value })}
          />
          <ErrorState error={submit.error} />
          <div class="actions">
            <button class="primary" disabled={Boolean(missingFieldMessage)} aria-busy={submit.busy}>
              Start the run
            </button>
            <small role="status">{missingFieldMessage}</small>
          </div>
        </div>
      </Card>
    </form>
  );
}
