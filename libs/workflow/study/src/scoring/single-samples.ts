// Prepares samples against a stored reference, so that no sample's values depend on another sample.
import { formatNameList } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { getColumn, createMatrix, type Matrix } from "@metafactor/matrix";
import {
  MIN_REFERENCE_FRACTION,
  normalizeSingleSample,
  getCohortDependentSteps,
  stripEnsemblVersion,
} from "@metafactor/normalize";
import {
  type ExpressionData,
  type ExpressionFiles,
  readExpression,
} from "../expression/expression";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import { groupRowsById } from "../preprocessing/probes";
import { checkScale, type LocatedValues } from "../preprocessing/scale";
import type { StepOptions } from "../steps/single-steps";
import type { PlatformMapping } from "../types";

type Reference = PlatformMapping & { name: string };

/** Reads expression files that must be normalised with the same steps as `reference`. */
export function readSingleSamples(
  files: ExpressionFiles,
  options: StepOptions,
  reference: Reference,
  notes: DiagnosticCollector,
): Promise<ExpressionData> {
  const { name, normalization } = reference;
  const { steps } = normalization;
  if (options.normalize && options.normalize.join() !== steps.join()) {
    throw createInputError({
      message: `The reference "${name}" was normalised by ${steps.length > 0 ? steps.join(", ") : "no steps"}, and the samples must be normalised by the same steps.`,
      remedy: "Give values like those in the reference's own file, and leave out `--normalize`.",
    });
  }
  requireRepeatable(reference);
  return readExpression(
    files,
    { ...options, normalize: steps.length > 0 ? steps : undefined },
    notes,
  );
}

function requireRepeatable({ name, normalization }: Reference): void {
  const unrepeatable = getCohortDependentSteps(normalization);
  if (unrepeatable.length > 0) {
    throw createInputError({
      message: `The reference "${name}" was normalised by ${unrepeatable.join(", ")}, which cannot be repeated on one sample.`,
      remedy:
        "Give `--reference` a cohort's file that is normalised without this, as the samples are.",
    });
  }
}

/**
 * Returns a function that maps samples with `features` to a matrix of `keys` × samples, followed by
 * the rows of `controls`. An absent value is NaN, and no row is dropped or imputed.
 */
export function createSingleSamplePreparer(
  { file, features }: { file?: string; features: string[] },
  keys: string[],
  reference: Reference,
  controls: { key: string; feature: string; occurrence: number }[] = [],
): (samples: LocatedValues, notes: DiagnosticCollector) => Matrix {
  requireRepeatable(reference);
  const { name, normalization } = reference;
  const { steps } = normalization;
  const byId = groupRowsById(features);
  const allKeys = [...keys, ...controls.map(({ key }) => key)];
  const allProbes = {
    features: [...reference.features, ...controls.map(({ feature }) => feature)],
    occurrences: [...reference.occurrences, ...controls.map(({ occurrence }) => occurrence)],
  };
  const rows = Int32Array.from(findRows(byId, allKeys, allProbes), (row) => row ?? -1);
  const matchCount = rows.subarray(0, keys.length).filter((row) => row >= 0).length;
  if (matchCount === 0) {
    const probes = reference.features.filter((feature) => feature !== null);
    throw createInputError({
      file,
      message: `None of the rows (${formatNameList(features, 3)}) is one of the probes of the reference "${name}" (${formatNameList(probes, 3)}).`,
      remedy:
        "Use a reference from the samples' own platform, or `--transposed` if the samples are in rows.",
    });
  }
  const panelRows = normalization.panel.features.map(
    (id) => byId.get(stripEnsemblVersion(id))?.[0],
  );

  return (samples, notes) => {
    checkScale(samples, steps, notes);
    if (steps.length > 0)
      notes.addInfo(`Each sample normalised as the reference was: ${steps.join(", ")}`);
    notes.addInfo(`${matchCount} of the model's ${formatCount(keys.length, "gene")} found`);

    const { matrix } = samples;
    const prepared = createMatrix(allKeys, matrix.columnIds);
    const width = matrix.columnIds.length;
    const unaligned: string[] = [];
    matrix.columnIds.forEach((sample, column) => {
      const sampleValues = getColumn(matrix, column);
      if (!normalizeSingleSample(sampleValues, normalization, panelRows)) unaligned.push(sample);
      for (let gene = 0; gene < rows.length; gene++) {
        prepared.values[gene * width + column] = rows[gene] < 0 ? NaN : sampleValues[rows[gene]];
      }
    });
    if (unaligned.length > 0) {
      notes.addWarning(
        `${formatNameList(unaligned)} cannot be normalised, which takes ${100 * MIN_REFERENCE_FRACTION}% of a sample of the reference's rows. Give all rows of the platform, under the reference's ids.`,
      );
    }
    return prepared;
  };
}

/**
 * Matches rows by the reference's probe ids, since probes of one gene differ in mean. Matches by
 * the model's `keys` instead if that finds more rows.
 */
function findRows(
  byId: Map<string, number[]>,
  keys: string[],
  { features, occurrences }: Omit<PlatformMapping, "normalization">,
) {
  const byProbe = features.map((id, gene) =>
    id === null ? undefined : byId.get(stripEnsemblVersion(id))?.[occurrences[gene]],
  );
  const byKey = keys.map((key, gene) => {
    const rows = byId.get(key);
    return features[gene] !== null && rows?.length === 1 ? rows[0] : undefined;
  });
  const countMatches = (rows: (number | undefined)[]) =>
    rows.filter((row) => row !== undefined).length;
  return countMatches(byKey) > countMatches(byProbe) ? byKey : byProbe;
}
