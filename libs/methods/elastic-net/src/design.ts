import { hasTimes } from "@metafactor/evaluation";
import { type Arena, COORDINATE_COLUMN_MULTIPLE, type MatrixBlock } from "@metafactor/kernels";
import { createIndexMap, createRange, getRows, type Matrix } from "@metafactor/matrix";

export interface Cohort {
  /** Genes × samples. Each gene must be centred, since the values are rounded to f32. */
  values: Matrix;
  /** All NaN for a binary outcome. */
  years: Float64Array;
  /** 1 for an event, 0 for none, and NaN for a sample that is not used. */
  events: Float64Array;
  /** The fold index of each sample that is used. */
  folds: ArrayLike<number>;
}

/** One cohort's patients: the design's columns from `start` up to `end`, by descending time. */
export interface Stratum {
  start: number;
  end: number;
  hasTimes: boolean;
  /** Each patient's column index in the cohort. */
  samples: number[];
}

/** The patients of several cohorts, on the sorted union of their genes. All folds share it. */
export interface Design {
  /** Genes × patients, then columns of zeros. A gene is 0 in a cohort that lacks it. */
  block: MatrixBlock;
  strata: Stratum[];
  years: Float64Array;
  events: Uint8Array;
  folds: Int32Array;
}

export function createDesign(arena: Arena, cohorts: Cohort[]): Design {
  const genes = [...new Set(cohorts.flatMap(({ values }) => values.rowIds))].sort();
  let patientCount = 0;
  const strata = cohorts.map(({ values: { columnIds }, years, events }): Stratum => {
    const samples = createRange(events.length)
      .filter((sample) => !Number.isNaN(events[sample]))
      .sort((a, b) => years[b] - years[a] || (columnIds[a] < columnIds[b] ? -1 : 1));
    const start = patientCount;
    patientCount += samples.length;
    return { start, end: patientCount, hasTimes: hasTimes({ years }), samples };
  });
  const block = arena.allocateBlock32(
    genes.length,
    COORDINATE_COLUMN_MULTIPLE * Math.ceil(Math.max(1, patientCount) / COORDINATE_COLUMN_MULTIPLE),
  );
  const indexByGene = createIndexMap(genes);
  cohorts.forEach(({ values }, cohort) => {
    const { start, samples } = strata[cohort];
    getRows(values).forEach((row, index) => {
      const offset = indexByGene.get(values.rowIds[index])! * block.stride + start;
      for (let i = 0; i < samples.length; i++) block.values[offset + i] = row[samples[i]];
    });
  });
  const collectField = (field: "years" | "events" | "folds") =>
    cohorts.flatMap((cohort, index) => strata[index].samples.map((i) => cohort[field][i]));
  return {
    block,
    strata,
    years: Float64Array.from(collectField("years")),
    events: Uint8Array.from(collectField("events")),
    folds: Int32Array.from(collectField("folds")),
  };
}
