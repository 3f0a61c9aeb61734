import { type Analysis, locateKey } from "@metafactor/analysis";
import { createInputError, getInputProblems, type Problem } from "@metafactor/errors";
import { findLearner, selectableLearners } from "@metafactor/learners";
import { getFlippedName, POOLED_STUDY } from "@metafactor/learning";
import { MIN_SAMPLE_COUNT } from "@metafactor/projection";
import { getByName, type PreparedStudies, prepareStudies } from "@metafactor/study";
import { withStage, type TaskRunner } from "@metafactor/task";
import { getMaxFoldCount } from "./stages/validation";

const FACTOR_NAME = /^F[1-9]\d*$/;
const ID_COLUMNS = ["feature", "sample", "study"];

/** Prepares the studies, and throws an input error before any fitting if a later stage could not use them. */
export async function checkStudies(run: TaskRunner, analysis: Analysis): Promise<PreparedStudies> {
  const problems = findNameProblems(analysis);
  const prepared = await prepareStudies(withStage(run, "ingest"), analysis).catch(
    (error: unknown) => {
      throw createInputError(...problems, ...getInputProblems(error));
    },
  );
  analysis.validation?.studies.forEach((name, index) => {
    const { samples } = getByName(prepared.studies, name).summary;
    if (samples >= MIN_SAMPLE_COUNT) return;
    problems.push({
      ...locateKey(analysis.source, ["validation", "studies", index]),
      message: `The study "${name}" has ${samples} samples, and it takes ${MIN_SAMPLE_COUNT} to standardise its genes.`,
      remedy: "Remove it here, or use a larger cohort.",
    });
  });
  const { folds = 0 } = analysis.appraisal;
  const [section, names] = analysis.factors
    ? ["The factors' study has", analysis.factors.studies]
    : ["The pooled studies have", analysis.metaSignature?.studies ?? []];
  const maxFoldCount = getMaxFoldCount(names.map((name) => getByName(prepared.studies, name)));
  if (folds > maxFoldCount) {
    problems.push({
      ...locateKey(analysis.source, ["validation", "folds"]),
      message: `${section} too few events for ${folds} folds, which take two each.`,
      remedy:
        maxFoldCount > 1
          ? `Use at most ${maxFoldCount}.`
          : analysis.metaSignature?.studies.length === 1
            ? "Use a larger cohort."
            : "Set `folds: 0`.",
    });
  }
  const pooled = (analysis.metaSignature?.studies ?? []).map((name) =>
    getByName(prepared.studies, name),
  );
  analysis.metaSignature?.methods?.forEach((name, index) => {
    if (!findLearner(name)!.usesCovariates || pooled.some(({ covariateTable }) => covariateTable))
      return;
    problems.push({
      ...locateKey(analysis.source, ["metaSignature", "methods", index]),
      message: `The method ${name} needs clinical covariates, and none varies in any study of \`metaSignature\`.`,
      remedy:
        "Name columns of the sample tables in `validation.covariates`, or remove the method. Age, size, grade, nodes, ER, stage and sex are recognised by default.",
    });
  });
  const [only, ...others] = pooled;
  // A count that is too high for the factors' study as well has been reported above.
  if (
    only &&
    others.length === 0 &&
    folds <= maxFoldCount &&
    Math.max(2, folds) > getMaxFoldCount([only])
  ) {
    problems.push({
      ...locateKey(analysis.source, ["metaSignature", "studies"]),
      message: `The study "${only.name}" has too few events for ${Math.max(2, folds)} folds of cross-validation, which take two each.`,
      remedy: folds > 2 ? "Lower `validation.folds`." : "Add a study, or use a larger cohort.",
    });
  }
  if (problems.length > 0) throw createInputError(...problems);
  return prepared;
}

/** Terms, factors, covariates, methods and studies share columns of the result tables, so their names must be unique. */
function findNameProblems(analysis: Analysis): Problem[] {
  const { studies, signatures, geneLists, factors, survival, appraisal, source } = analysis;
  const isFactor = (name: string) => factors !== undefined && FACTOR_NAME.test(name);
  const problems: Problem[] = [];
  const addProblem = (name: string, use: string, path: (string | number)[], remedy: string) => {
    const message = `The result tables use "${name}" for ${use}.`;
    problems.push({ ...locateKey(source, path), message, remedy });
  };
  const checkScoreName = (name: string, kind: string, path: string[]) => {
    if (!isFactor(name) && !ID_COLUMNS.includes(name)) return;
    const use = isFactor(name) ? "a factor" : "a column of ids";
    addProblem(name, use, [...path, name], `Give the ${kind} another name.`);
  };
  for (const { study, terms } of signatures) {
    for (const { name } of terms) checkScoreName(name, "term", ["signatures", study, "terms"]);
  }
  for (const { name } of geneLists) checkScoreName(name, "list", ["geneLists"]);
  survival?.covariates.forEach((name, index) => {
    const remedy = `Give the study \`rename: { NEW_NAME: ${name} }\`, and use the new name here.`;
    if (isFactor(name)) addProblem(name, "a factor", ["survival", "covariates", index], remedy);
  });
  const { baselines = [] } = appraisal;
  const methodNames = [
    ...selectableLearners.map(({ name }) => name),
    ...baselines.map(getFlippedName),
  ];
  baselines.forEach((name, index) => {
    const remedy = "Give the gene list another name.";
    if (methodNames.includes(name))
      addProblem(name, "a method", ["validation", "baselines", index], remedy);
  });
  for (const { name } of studies.filter(({ name }) => name === POOLED_STUDY)) {
    addProblem(name, "all studies together", ["studies", name], "Give the study another name.");
  }
  return problems;
}
