import { MetricIndex } from "@metafactor/learning";
import { evaluateStudies } from "../evaluate";
import { allMetrics } from "../registry";
import { getValidationResult } from "../views/validation-result";

/** Evaluates each cohort's `risk` as the method "model", and any `gene` as the comparator "gene". */
export function evaluateCohorts(cohorts, { horizon = 5, resampling = "external", draws } = {}) {
  const studies = cohorts.flatMap((cohort, index) => {
    const samples = Array.from(cohort.risk, (_, patient) => `s${patient}`);
    const clinical = {
      samples,
      years: Float64Array.from(cohort.years),
      events: Float64Array.from(cohort.events),
      covariates: (cohort.covariates ?? (cohort.age ? [cohort.age, cohort.node] : [])).map(
        (values, column) => ({
          name: `c${column}`,
          variables: [values],
        }),
      ),
      isFavorable: cohort.isFavorable,
      treatment: cohort.arms && { name: "arm", labels: cohort.arms },
      subgroups: cohort.node ? [{ name: "node", labels: cohort.node.map(String) }] : [],
    };
    const createStudy = (method, risk) => ({
      method,
      study: `study ${index}`,
      isComparator: method === "gene",
      prediction: { samples, risk: Float64Array.from(risk), coverage: 1, geneCount: 1 },
      clinical,
      randomSignatures: draws && { genes: 1, concordances: draws },
    });
    return [
      createStudy("model", cohort.risk),
      ...(cohort.gene ? [createStudy("gene", cohort.gene)] : []),
    ];
  });
  const settings = { resampling, horizons: [horizon], goodOutcomeYears: 3 };
  const index = new MetricIndex(evaluateStudies(studies, allMetrics, settings));
  const query = { method: "model", resampling, comparators: ["gene"], horizonYears: horizon };
  const getValue = (metric, key) =>
    index.getValue({ method: "model", resampling, study: "study 0", metric, ...key });
  return { ...getValidationResult(index, query), getValue, index };
}
