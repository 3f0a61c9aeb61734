import { formatNameList, type JoinBy } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { readFeatureTable, type DataFile } from "@metafactor/formats";
import { createEvenlySpacedIndices } from "@metafactor/matrix";
import {
  controlSettings,
  stripEnsemblVersion,
  type GeneAnnotation,
  type NormalizationParameters,
} from "@metafactor/normalize";
import { annotateFeatures } from "../preprocessing/annotation";
import { readExpression, type ExpressionFiles } from "../expression/expression";
import { getNormalizationParameters, normalizeExpression } from "../preprocessing/normalization";
import { formatCount, DiagnosticCollector } from "../diagnostics/diagnostics";
import { identifyProbes } from "../preprocessing/probes";
import { joinRows, RowSelection } from "../preprocessing/row-selection";
import type { StepExpression, StepOptions } from "../steps/single-steps";
import type { GeneIdentifiers } from "../types";

export interface ModelGene {
  key: string;
  /** The probe that represented the key in the training study. */
  feature?: string;
  symbol?: string | null;
}

export interface NewSampleOptions extends StepOptions {
  features?: DataFile;
  joinBy: JoinBy;
  genes: ModelGene[];
  /** For a model of several studies: the probe id of each gene in each study, or null. */
  platforms?: (string | null)[][];
  /** The maximum number of genes outside the model to append after the model's genes. */
  extraGeneCount?: number;
}

/** A cohort to score with a saved model: those of the model's keys that the file has × samples. */
export async function prepareNewSamples(
  files: ExpressionFiles,
  options: NewSampleOptions,
): Promise<
  StepExpression & {
    genes: Omit<GeneIdentifiers, "symbols">;
    normalization: NormalizationParameters;
  }
> {
  const notes = new DiagnosticCollector();
  const parsed = await readExpression(files, options, notes);
  const { matrix, file } = parsed;
  const features = options.features ? [await readFeatureTable(options.features)] : [];
  const genes = annotateFeatures(parsed, features, notes);
  const { joinBy, keys } = chooseJoin(matrix.rowIds, genes, options);
  if (keys.size === 0)
    throw createNoGenesError(file, matrix.rowIds, matrix.columnIds, options.genes);
  const { normalize: steps = [], minCount } = options;
  const lowRows = normalizeExpression(parsed, steps, notes, { minCount });

  if (matrix.columnIds.length === 1) {
    throw createInputError({
      file,
      message: "There is only one sample, and standardisation requires a cohort.",
      remedy:
        "To score it, give `--reference`: the file of a cohort that was measured in the same way, or the name of a study that the model stores.",
    });
  }
  const rows = new RowSelection(matrix, file, {}, lowRows);
  const { kept } = joinRows(rows, genes, joinBy, controlSettings.parse({}).prefix);
  const modelRows = kept.filter(({ key }) => keys.has(key));
  const modelKeys = new Set(options.genes.map(({ key }) => key));
  const others = kept.filter(({ key }) => !keys.has(key) && !modelKeys.has(key));
  const extras = createEvenlySpacedIndices(options.extraGeneCount ?? 0, others.length).map(
    (index) => others[index],
  );
  rows.reportDroppedRows(notes);
  rows.reportMissingValues(notes);
  notes.addInfo(
    `${modelRows.length} of the model's ${formatCount(options.genes.length, "gene")} found`,
  );

  const indices = [...modelRows, ...extras].map(({ row }) => row);
  const rowIds = [
    ...modelRows.map(({ key }) => keys.get(key)!.key),
    ...extras.map(({ key }) => key),
  ];
  return {
    expression: { ...rows.imputeRows(indices), rowIds },
    genes: identifyProbes(matrix.rowIds, indices),
    normalization: getNormalizationParameters(parsed, steps, rows.usable),
    dropped: rows.dropped,
    ...notes,
  };
}

function getJoinKeys(
  ids: string[],
  genes: GeneAnnotation[],
  joinBy: JoinBy,
): (string | undefined)[] {
  if (joinBy === "feature") return ids.map(stripEnsemblVersion);
  return genes.map((gene) => (typeof gene === "string" ? undefined : gene.symbol));
}

/** Uses the model's `joinBy`, unless joining by the other identifier matches more of its genes. */
function chooseJoin(ids: string[], genes: GeneAnnotation[], model: NewSampleOptions) {
  const matchKeys = (joinBy: JoinBy, names: (string | null | undefined)[]) => {
    const present = new Set(getJoinKeys(ids, genes, joinBy));
    const keys = new Map<string, ModelGene>();
    names.forEach((rawName, gene) => {
      const name = rawName && stripEnsemblVersion(rawName);
      if (name && present.has(name) && !keys.has(name)) keys.set(name, model.genes[gene]);
    });
    return { joinBy, keys };
  };
  const getField = (field: keyof ModelGene) => model.genes.map((gene) => gene[field]);
  // With a features table the ids are those of another platform, and may match by chance.
  const platforms = model.features ? [] : (model.platforms ?? [getField("feature")]);
  const others =
    model.joinBy === "feature"
      ? [matchKeys("symbol", getField("symbol"))]
      : platforms.map((probes) => matchKeys("feature", probes));
  return others.reduce(
    (best, next) => (next.keys.size > best.keys.size ? next : best),
    matchKeys(model.joinBy, getField("key")),
  );
}

function createNoGenesError(
  file: string,
  rowIds: string[],
  columnIds: string[],
  genes: ModelGene[],
) {
  const keys = genes.map(({ key }) => key);
  const columns = new Set(columnIds);
  return createInputError({
    file,
    message: `None of the rows (${formatNameList(rowIds, 3)}) is one of the model's genes (${formatNameList(keys, 3)}).`,
    remedy: keys.some((key) => columns.has(key))
      ? "The genes match the other axis: put them in rows, or use `--transposed`."
      : "Give `--features`, a table from these ids to a `symbol` column.",
  });
}
