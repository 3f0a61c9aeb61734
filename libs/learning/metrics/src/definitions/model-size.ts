import type { Metric } from "@metafactor/learning";

export const coverageMetric: Metric = {
  name: "coverage",
  label: "Coverage",
  scopes: ["overall", "component"],
  compute: (cohort) => ({ value: cohort.coverage }),
};

export const geneCountMetric: Metric = {
  name: "genes",
  label: "Genes in the model",
  scopes: ["overall"],
  compute: (cohort) => ({ value: cohort.geneCount }),
};
