import type { StudyDefinition } from "@metafactor/analysis";
import { formatCount } from "@metafactor/messages";
import { sendQuery } from "../../api/client";
import type { Study } from "../../api/types";
import { useLoad } from "../../api/use-load";
import { Card } from "../../parts/page";
import type { AnalysisForm } from "./analysis-form";

interface Props {
  studies: Study[];
  plan: AnalysisForm;
  onChange: (part: Partial<AnalysisForm>) => void;
}

const STUDY_ROLES = [
  ["factors", "Find factors"],
  ["validation", "Validate them"],
  ["meta", "Meta-signature"],
] as const;

const toggleItem = (list: string[], item: string) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];

/** Returns the columns that the studies in `names` have in common, excluding their outcome columns. */
async function fetchCommonCovariates(names: string[]): Promise<string[]> {
  const response = await Promise.all(names.map((study) => sendQuery("getStudy", { study })));
  const [first = [], ...others] = response.map(({ study, definition }) => {
    const { outcome } = definition as StudyDefinition;
    return outcome?.time
      ? study.columns.filter((name) => ![outcome.time, outcome.event].flat().includes(name))
      : [];
  });
  return first.filter((name) => others.every((columns) => columns.includes(name)));
}

export function AnalysisFormFields({ studies, plan, onChange }: Props) {
  const columns =
    useLoad(`covariates ${JSON.stringify(plan.factors)}`, () => fetchCommonCovariates(plan.factors))
      .value ?? [];

  function toggle(role: (typeof STUDY_ROLES)[number][0], name: string): void {
    const next = { ...plan, [role]: toggleItem(plan[role], name) };
    // A training study cannot also be a validation study.
    if (role === "factors") next.validation = next.validation.filter((other) => other !== name);
    if (role === "validation") next.factors = next.factors.filter((other) => other !== name);
    onChange({
      ...next,
      covariates: String(next.factors) === String(plan.factors) ? plan.covariates : [],
    });
  }

  const input = (key: "name" | "seed" | "anchors") => ({
    value: plan[key],
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
      onChange({ [key]: currentTarget.value }),
  });
  return (
    <>
      <Card
        title="Studies"
        note="Find factors in one cohort and validate them in others, learn one signature from several cohorts, or both."
      >
        <div class="scroll">
          <table class="uses">
            <thead>
              <tr>
                <th scope="col">Study</th>
                {STUDY_ROLES.map(([, label]) => (
                  <th scope="col">{label}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {studies.map(({ name, version, sampleCount, patientCount, eventCount }) => (
                <tr>
                  <td>
                    <div class="named">
                      <span>
                        <b>{name}</b>
                        <span class="version">@{version}</span>
                      </span>
                      <small>
                        {formatCount(sampleCount, "sample")},{" "}
                        {patientCount > 0 ? formatCount(eventCount, "event") : "no outcome"}
                      </small>
                    </div>
                  </td>
                  {STUDY_ROLES.map(([role, label]) => (
                    <td>
                      <input
                        type="checkbox"
                        aria-label={`${label}: ${name}`}
                        disabled={role !== "factors" && patientCount === 0}
                        checked={plan[role].includes(name)}
                        onChange={() => toggle(role, name)}
                      />
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </Card>
      <Card title="Settings">
        <div class="prose fields">
          <label>
            Name
            <input placeholder="analysis" maxLength={200} {...input("name")} />
          </label>
          <label>
            Seed
            <input type="number" min={0} {...input("seed")} />
          </label>
          {plan.factors.length > 0 && (
            <label class="wide">
              Anchor genes, from which the search for factors starts
              <input placeholder="PGK1, ESR1" spellcheck={false} {...input("anchors")} />
            </label>
          )}
          {columns.length > 0 && (
            <fieldset class="wide checks">
              <legend>Clinical covariates for the survival model</legend>
              {columns.map((column) => (
                <label>
                  <input
                    type="checkbox"
                    checked={plan.covariates.includes(column)}
                    onChange={() => onChange({ covariates: toggleItem(plan.covariates, column) })}
                  />
                  {column}
                </label>
              ))}
            </fieldset>
          )}
        </div>
      </Card>
    </>
  );
}
