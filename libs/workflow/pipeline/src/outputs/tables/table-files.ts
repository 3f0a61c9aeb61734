import { defineTask } from "@metafactor/task";
import { isFactorWorkflow } from "@metafactor/messages";
import type { AnalysisResults, ResultFile } from "../../types";
import { createComparisonTables } from "./validation-tables";
import { createDuplicatesTable } from "./duplicates-table";
import { createEnrichmentTable } from "./enrichment-table";
import { loadAnalysisResults } from "../load-results";
import { createLongTables } from "./long-tables";
import { createMetaTables } from "./meta-tables";
import { loadPooledProbes } from "../probe-lookup";
import {
  createScoreTable,
  createSignatureTables,
  getTrainingScores,
  createValidationTables,
} from "./study-tables";
import {
  createFactorTables,
  createSurvivalTables,
  createTable,
  prefixPaths,
  saveTables,
  type TableFile,
} from "./tables";

export const tableFilesTask = defineTask({
  kind: "pipeline.tables",
  service: "ingest",
  async run(findings: AnalysisResults, { load, save }): Promise<ResultFile[]> {
    const loaded = await loadAnalysisResults(findings, load);
    const { experiments, signatureScores, factors, survival, validations, backProjections } =
      loaded;
    const { meta, enrichment, duplicates, appraisals, metrics } = loaded;
    const dropped = await Promise.all(
      findings.studies.map(async ({ name, dropped }) =>
        (await load(dropped)).map(({ feature, reason }) => [name, feature, reason]),
      ),
    );
    const tables = [createTable("dropped.tsv", "study feature reason", dropped.flat())];
    const addTables = (directory: string, ...files: TableFile[]) =>
      tables.push(...prefixPaths(directory, files));

    if (duplicates.length > 0) tables.push(createDuplicatesTable(duplicates));
    if (experiments.length > 0) addTables("signatures", ...createSignatureTables(experiments));
    if (signatureScores.length > 0)
      addTables("signatures", createScoreTable("scores.tsv", signatureScores));
    if (factors) {
      const { cohort, fit } = factors;
      const [scores, ...others] = createFactorTables(fit);
      const pooled =
        cohort.members && createScoreTable(scores.path, getTrainingScores(cohort, fit.scores));
      addTables("factors", pooled ?? scores, ...others);
    }
    if (backProjections.length > 0) {
      addTables("factors", createScoreTable("experiment-scores.tsv", backProjections));
    }
    if (survival) {
      addTables("survival", ...createSurvivalTables(survival.clinical.fit));
      addTables("survival", ...createSurvivalTables(survival.expression.fit, "expression-"));
    }
    if (validations.length > 0) addTables("validation", ...createValidationTables(validations));
    if (meta)
      addTables(
        "meta",
        ...createMetaTables(loaded, (await loadPooledProbes(findings, load)).probes),
      );
    const heldOut = appraisals.filter(
      ({ test, method }) => test === meta?.resampling && method === meta.methods[0],
    );
    addTables(
      "validation",
      ...createComparisonTables(appraisals.filter(isFactorWorkflow), metrics),
    );
    addTables("meta", ...createComparisonTables(heldOut, metrics));
    tables.push(...createLongTables(loaded));
    if (findings.enrichment.length > 0) tables.push(createEnrichmentTable(enrichment));
    return saveTables(tables, save);
  },
});
