import { classifyByPercentile, computeRiskIndex, splitAtMedian } from "./classifier";
import { compareGroups, concatenateArrays, poolPatients } from "./compare-groups";
import type { MetaResults, PooledSignature } from "./results";
import { type ClinicalVariable, compareStrata } from "./strata";
import type { Classifier, TrainingCohort, PoolingScale } from "./types";

export interface MetaFits {
  /** The cohorts, with values on the POE scale. */
  cohorts: TrainingCohort[];
  pooled: Record<PoolingScale, Classifier>;
  own: (Classifier | null)[];
  /** Each study's risk scores from a model of the other studies. */
  heldOut: Float64Array[];
  variables: ClinicalVariable[];
}

/** The comparisons of Shen et al. (tables 2 and 3, figures 2 to 4). */
export function compareSignatures({
  cohorts,
  pooled,
  own: studyClassifiers,
  variables,
  heldOut,
}: MetaFits): MetaResults {
  const allPatients = poolPatients(cohorts);
  const evaluateSignature = (scale: PoolingScale): PooledSignature => {
    const { indices, high, ...classifier } = pooled[scale];
    return {
      ...classifier,
      pooled: compareGroups(concatenateArrays(high), allPatients),
      tests: cohorts.map((cohort, study) => compareGroups(high[study], cohort)),
    };
  };
  const metaSignatureGenes = new Set(pooled.poe.genes.map(({ gene }) => gene));
  const groupings = {
    poe: concatenateArrays(pooled.poe.high),
    heldOut: concatenateArrays(
      heldOut.map((risk, study) => splitAtMedian(risk, cohorts[study].events)),
    ),
  };
  return {
    pooled: { poe: evaluateSignature("poe"), standardized: evaluateSignature("standardized") },
    own: studyClassifiers.map((classifier, trainingStudy) => {
      if (!classifier) return null;
      const { genes, percentile, high } = classifier;
      const tests = cohorts.map((cohort, study) =>
        compareGroups(
          study === trainingStudy
            ? high[0]
            : classifyByPercentile(computeRiskIndex(classifier, cohort.values), percentile),
          cohort,
        ),
      );
      return {
        genes,
        percentile,
        overlap: genes.filter(({ gene }) => metaSignatureGenes.has(gene)).length,
        tests,
      };
    }),
    strata: variables.map((variable) => compareStrata(variable, groupings, allPatients)),
  };
}
