// Formats a draft as an analysis file. FILL IN marks an unknown setting, and CHECK an inferred one.
import { deriveSampleId } from "@metafactor/formats";
import { createRange } from "@metafactor/matrix";
import { stringify } from "yaml";
import { maskUnknownCodes } from "../samples/column";
import type { AnalysisDraft, DraftStudy } from "./draft";
import { type DraftColumn, draftOutcome } from "./draft-outcome";
import { findIdColumn } from "../samples/join-samples";
import { getColumnAt } from "../samples/sample-sheet";

const NOT_A_CONDITION = /^(title|description|platform_id|label|geo_accession)$/;
const PROBE = /_at$|^ILMN_|^A_\d|^ENS[A-Z]*[GT]\d|^\d+$/;

/** Formats `value` as one line of flow-style YAML. */
const formatFlow = (value: unknown) =>
  stringify(value, {
    collectionStyle: "flow",
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
    ...(/\\[nr]/.test(JSON.stringify(value)) && { defaultStringType: "QUOTE_DOUBLE" }),
  }).trim();
const formatScalarOrList = (items: string[]) => formatFlow(items.length === 1 ? items[0] : items);

/**
 * `getPath` returns a file's path relative to the analysis file. `geo` maps a file name to its GEO
 * series.
 */
export function formatDraft(
  { studies, unplaced }: AnalysisDraft,
  getPath: (name: string) => string,
  geo = new Map<string, string>(),
): string {
  const usedNames = new Set<string>();
  const described = studies.map((study) => {
    const columns = getDraftColumns(study);
    const base = geo.get(study.expression[0]) ?? deriveStudyName(study);
    let name = base;
    for (let suffix = 2; usedNames.has(name); suffix++) name = `${base}_${suffix}`;
    usedNames.add(name);
    return { study, name, columns, outcome: draftOutcome(columns, formatFlow) };
  });

  const lines = [
    "# Lines marked FILL IN are not known, and those marked CHECK are guesses.",
    "studies:",
  ];
  for (const { study, name, columns, outcome } of described) {
    const formatPaths = (key: string, names: string[]) => {
      const localNames = names.filter((name) => !geo.has(name));
      return localNames.length > 0
        ? [`${key}: ${formatScalarOrList(localNames.map(getPath))}`]
        : [];
    };
    // A GEO series may supply only the sample table, as when the counts are in a separate file.
    const series = [study.expression[0], ...study.samples]
      .map((name) => geo.get(name))
      .find(Boolean);
    const probes = 2 * study.rowIds.filter((id) => PROBE.test(id)).length >= study.rowIds.length;
    const keys = [
      series && `geo: ${series}`,
      ...formatPaths("expression", study.expression),
      study.platforms.length > 1 &&
        `# CHECK: if these are not chips of the same samples, choose one: platform: ${study.platforms.join(" or ")}`,
      study.transposed && "transposed: true # CHECK: the sample ids are in its rows",
      ...formatPaths("cdf", study.cdf ? [study.cdf] : []),
      study.normalize[0] === "rma" && !study.cdf && "# FILL IN: cdf: the chip's CDF file",
      ...formatPaths("features", study.features),
      probes &&
        !study.hasSymbols &&
        study.features.length === 0 &&
        "# FILL IN: features: a table from these ids to `symbol`",
      ...formatPaths("samples", study.samples),
      study.tables.length === 0 && "# FILL IN: samples: a table with a row for each sample",
      study.normalize.length > 0 &&
        `normalize: ${formatFlow(study.normalize)} # CHECK: judged from the values`,
      ...(outcome ??
        (columns.length > 0
          ? ["# FILL IN, for a cohort: outcome: { time: COLUMN, unit: years, event: COLUMN }"]
          : [])),
      columns.length > 0 &&
        `# Columns: ${formatFlow(columns.slice(0, 60).map(({ name }) => name))}`,
    ];
    lines.push(
      `  ${formatFlow(name)}:`,
      ...keys.filter(Boolean).map((key) => `    ${key as string}`),
    );
  }

  const cohorts = described
    .filter(({ outcome }) => outcome)
    .sort((a, b) => b.study.columnIds.length - a.study.columnIds.length);
  const experiments = described.flatMap(({ name, columns, outcome }) => {
    const column = columns.find(
      ({ name, levels }) => !NOT_A_CONDITION.test(name) && levels.length > 1 && levels.length <= 6,
    );
    return !outcome && column
      ? [
          `#   ${formatFlow(name)}:`,
          "#     terms:",
          `#       ${formatFlow(`${name}_effect`)}: ${formatFlow({ [column.name]: column.levels[1] })} # of ${formatFlow(column.levels)}`,
        ]
      : [];
  });
  if (experiments.length > 0)
    lines.push("# FILL IN: the conditions that give signatures", "# signatures:", ...experiments);
  if (cohorts.length > 0) {
    const [largest, ...rest] = cohorts.map(({ name }) => name);
    lines.push(
      "# FILL IN: the terms or genes from which to seek factors",
      "# factors:",
      `#   studies: ${formatFlow([largest])}`,
      "#   anchors: [GENE]",
    );
    if (rest.length > 0) {
      lines.push(
        "# validation:",
        `#   studies: ${formatFlow(rest)}`,
        "# FILL IN: the cohorts to pool into one signature",
        "# metaSignature:",
        `#   studies: ${formatFlow([largest, ...rest])}`,
      );
    }
  }
  lines.push(...unplaced.map((sentence) => `# CHECK: ${sentence.replace(/\s/g, " ")}`));
  return `${lines.join("\n")}\n`;
}

/** Derives a study name from the expression file's name or, if that is generic, from its directory. */
function deriveStudyName({ expression }: DraftStudy): string {
  const stem = deriveSampleId(expression[0]).replace(/\..*|_(series_matrix|family)/g, "");
  const isGeneric = expression.length > 1 || /^(data_|expr|counts?$|matrix)/i.test(stem);
  const name = isGeneric ? (expression[0].split(/[\\/]/).at(-2) ?? stem) : stem;
  return name.replace(/[^\p{L}\p{N}-]+/gu, "_").replace(/^_+|_+$/g, "") || "study";
}

function getDraftColumns({ tables, columnIds, rowIds, expression }: DraftStudy): DraftColumn[] {
  return tables.flatMap((table) => {
    const idColumn = findIdColumn(table, columnIds) ?? 0;
    const features = new Set(expression.includes(table.file) ? rowIds : []);
    return table.header.flatMap((name, index) => {
      if (index === idColumn || features.has(name)) return [];
      const rows = createRange(table.rows.length);
      const { cells } = maskUnknownCodes(getColumnAt({ table, rows, idColumn }, index, name));
      const levels = [...new Set(cells)].filter((cell) => cell !== undefined);
      return { name, table, cells, levels };
    });
  });
}
