// Factories of the columns that several of the explorer's tables have.
import { type ValueAccessor, createPValueColumn, createRatioColumn } from "@metafactor/components";
import {
  capitalizeInitial,
  formatStudyVersions,
  getOutcomeTypes,
  getRatioTerms,
  MISSING_VALUE_TEXT,
  type OutcomeTerms,
} from "@metafactor/messages";
import type { HazardRatio, Signature } from "../api/types";
import { GeneLinks, SignatureLink, StudyLinks } from "./links";
import { FractionBar } from "./indicators";
import type { Column } from "./table";

export function createFractionColumn<Row>(
  heading: string,
  value: (row: Row) => number,
): Column<Row> {
  return {
    heading,
    getValue: value,
    renderCell: (row) => <FractionBar value={value(row)} />,
    kind: "number",
  };
}

export function createGenesColumn<Row>(
  heading: string,
  symbols: (row: Row) => string[],
): Column<Row> {
  return {
    heading,
    getValue: (row) => symbols(row).join(", "),
    renderCell: (row) => <GeneLinks symbols={symbols(row)} />,
    minor: true,
  };
}

export function createStudiesColumn<Row>(
  heading: string,
  names: (row: Row) => string[],
  versions: (row: Row) => string[],
  minor = true,
): Column<Row> {
  return {
    heading,
    getValue: (row) => formatStudyVersions(names(row), versions(row)).join(", "),
    renderCell: (row) =>
      names(row).length > 0 ? (
        <StudyLinks names={names(row)} versions={versions(row)} />
      ) : (
        MISSING_VALUE_TEXT
      ),
    minor,
  };
}

/** Names such as F1 repeat across runs, so `withRun` adds the run. `prefix` starts each exported column name. */
export function createSignatureColumn<Row>(
  getItem: ValueAccessor<Row, Signature>,
  { heading = "Signature", prefix = "", withRun = true } = {},
): Column<Row> {
  return {
    heading,
    getValue: (row) => getItem(row)?.name,
    renderCell(row) {
      const item = getItem(row);
      if (!item) return MISSING_VALUE_TEXT;
      return (
        <div class="named">
          <SignatureLink signature={item} />
          <small>{withRun ? `${item.kind} · ${item.runName}` : item.kind}</small>
        </div>
      );
    },
    fields: {
      [`${prefix}id`]: (row) => getItem(row)?.id,
      [`${prefix}name`]: (row) => getItem(row)?.name,
      [`${prefix}kind`]: (row) => getItem(row)?.kind,
      [`${prefix}cautions`]: (row) => getItem(row)?.cautions.join(","),
      [`${prefix}run`]: (row) => getItem(row)?.runName,
    },
  };
}

type Ratio = Pick<HazardRatio, "ratio" | "lower" | "upper"> & { pValue?: number };

type OptionalResult = { hazardRatio?: Ratio | null; oddsRatio?: Ratio | null } | null | undefined;

/** The hazard or odds ratio and its P value. The heading starts with `prefix`, and names the kinds in `rows`. */
export function createRatioColumns<Row>(
  rows: Row[] | undefined,
  getResult: (row: Row) => OptionalResult,
  prefix = "",
): Column<Row>[] {
  const getEstimate = (row: Row) => getResult(row)?.hazardRatio ?? getResult(row)?.oddsRatio;
  const { ratio } = getRatioTerms(getOutcomeTypes(rows?.map(getResult) ?? []));
  const ratioColumn = createRatioColumn(capitalizeInitial(prefix + ratio), getEstimate);
  const pValueColumn = createPValueColumn<Row>("P", (row) => getEstimate(row)?.pValue, true);
  return [
    {
      ...ratioColumn,
      renderCell: (row) => [
        ratio.includes(" or ") && getResult(row)?.oddsRatio && <small>OR </small>,
        ratioColumn.renderCell!(row),
      ],
      fields: { ...ratioColumn.fields, hazard_ratio: (row) => getResult(row)?.hazardRatio?.ratio },
    },
    {
      ...pValueColumn,
      fields: { ...pValueColumn.fields, odds_ratio: (row) => getResult(row)?.oddsRatio?.ratio },
    },
  ];
}

export function describeIndex({ isBinary }: OutcomeTerms): string {
  return `${isBinary ? "AUC is the area under the ROC curve" : "C is Harrell's concordance index"}, with its 95% confidence interval (CI); 0.5 is chance.`;
}
