import { createMatrixFromRows, type Matrix } from "@metafactor/matrix";
import { RandomGenerator, deriveSubstream } from "@metafactor/mcmc";
import { drawCohort, type CohortPlan } from "./cohort";
import { treatmentGroups, designTerms } from "./design";
import { drawExperiment } from "./experiment";
import { drawFactors } from "./factors";
import { drawGeneSets } from "./gene-sets";
import { drawMetaStudies } from "./meta-studies";
import { clinicalCovariates, logHazardRatios } from "./patients";
import { drawPlatform, type Probe, getGeneSymbol } from "./platform";
import { drawResponses } from "./responses";
import { type SimulationDimensions, dimensionsBySize, type SimulationSize } from "./sizes";
import type { Simulation } from "./types";

const GENE_SETS_FILE = "gene-sets.gmt";

/**
 * Simulates studies like those of Merl et al. (2009) and Shen et al. (2004), with their ground
 * truth.
 */
export function simulateStudies(
  { size, seed }: { size: SimulationSize; seed: number },
  studyDimensions: SimulationDimensions = dimensionsBySize[size],
): Simulation {
  const createRandom = (part: string) =>
    new RandomGenerator(deriveSubstream(seed, "simulate", part));
  const { anchors, patients } = studyDimensions;
  const platform = drawPlatform(studyDimensions, createRandom("platform"));
  const responses = drawResponses(platform, createRandom("responses"));
  const factors = drawFactors(studyDimensions, platform, responses, createRandom("factors"));

  const { probes, halfOfProbes } = platform;
  const plans: CohortPlan[] = [
    { name: "discovery", patients: patients.discovery, probes, unit: "years" },
    { name: "validation_full", patients: patients.validation, probes, unit: "months" },
    { name: "validation_half", patients: patients.halfArray, probes: halfOfProbes, unit: "days" },
  ];
  const experiment = drawExperiment(platform, responses, createRandom("experiment"));
  const cohorts = plans.map((plan) => drawCohort(plan, factors, createRandom(plan.name)));

  const meta = drawMetaStudies(studyDimensions.meta, createRandom("meta"));

  const termNames = designTerms.map(({ name }) => name);
  const anchorTerms = termNames.slice(0, anchors);
  const prognosticFactor = factors.names[factors.names.length - 1];
  const symbols = factors.loadings.map((_, gene) => getGeneSymbol(gene));
  const trueSets = [
    ...termNames.map((name, term) => ({
      name,
      genes: symbols.filter((_, gene) => responses.effects[term][gene] !== 0),
    })),
    ...factors.names.map((name, index) => ({
      name,
      genes: symbols.filter((_, gene) => factors.loadings[gene][index] !== 0),
    })),
    ...meta.modules,
  ];
  return {
    studies: [experiment, ...cohorts.map(({ study }) => study)],
    metaStudies: meta.studies,
    geneSets: {
      file: GENE_SETS_FILE,
      sets: drawGeneSets(trueSets, [symbols, meta.genes], createRandom("gene sets")),
    },
    analysis: {
      name: `simulated-${size}`,
      seed,
      joinBy: "feature",
      studies: {
        [experiment.name]: { ...experiment.files },
        ...Object.fromEntries(
          plans.map(({ name, unit }, index) => [
            name,
            { ...cohorts[index].study.files, outcome: { time: unit, unit, event: "event" } },
          ]),
        ),
        ...Object.fromEntries(
          meta.studies.map(({ name, files, unit }) => [
            name,
            { ...files, outcome: { time: unit, unit, event: "relapse" } },
          ]),
        ),
      },
      signatures: {
        [experiment.name]: {
          baseline: { ...treatmentGroups[0] },
          terms: Object.fromEntries(
            designTerms.map(({ name, condition }) => [name, { ...condition }]),
          ),
        },
      },
      factors: { studies: [plans[0].name], anchors: anchorTerms },
      survival: { covariates: [...clinicalCovariates] },
      validation: { studies: plans.slice(1).map(({ name }) => name) },
      metaSignature: {
        studies: meta.studies.map(({ name }) => name),
        strata: ["node"],
        // The default signature sizes would include up to two thirds of the common genes.
        ...(size === "small" && { sizes: [10, 20, 30, 40, 50, 60] }),
      },
      geneSets: [GENE_SETS_FILE],
    },
    truth: {
      effects: expandToProbes(platform.experimentProbes, termNames, (gene) =>
        responses.effects.map((effect) => effect[gene]),
      ),
      loadings: expandToProbes(probes, factors.names, (gene) => [...factors.loadings[gene]]),
      scores: cohorts.map(({ study, scores }) => ({ study: study.name, scores })),
      anchors: anchorTerms.map((term, index) => ({ term, factor: factors.names[index] })),
      prognostic: {
        factor: prognosticFactor,
        probes: platform.prognosticProbes.map(({ id }) => id),
      },
      survival: [
        { covariate: "node", coefficient: logHazardRatios.node },
        { covariate: "size", coefficient: logHazardRatios.size },
        { covariate: prognosticFactor, coefficient: logHazardRatios.prognosticFactor },
      ],
      modules: meta.modules,
    },
  };
}

function expandToProbes(
  probes: Probe[],
  columns: string[],
  getGeneValues: (gene: number) => number[],
): Matrix {
  return createMatrixFromRows(
    probes.map(({ id }) => id),
    columns,
    probes.map(({ gene, sensitivity }) => getGeneValues(gene).map((value) => sensitivity * value)),
  );
}
