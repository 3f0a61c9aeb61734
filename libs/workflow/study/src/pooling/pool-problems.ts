// Problems that prevent pooling studies. `section` is the key of a section of the analysis file.
import { formatNameList } from "@metafactor/analysis";
import type { Problem } from "@metafactor/errors";
import type { Matrix } from "@metafactor/matrix";
import { MIN_SAMPLE_COUNT } from "@metafactor/projection";
import { createSettingLocation } from "../diagnostics/problems";

export function findSampleSizeProblems(
  studies: { name: string; samples: string[] }[],
  section: string,
): Problem[] {
  return studies.flatMap(({ name, samples }, index) =>
    samples.length >= MIN_SAMPLE_COUNT
      ? []
      : {
          ...createSettingLocation(section, "studies", index),
          message: `The study "${name}" has ${samples.length} tumours, and standardising its genes requires ${MIN_SAMPLE_COUNT}.`,
          remedy: "Remove it here, or use a larger cohort.",
        },
  );
}

export function createNoCommonGenesProblem(
  studies: { name: string; matrix: Matrix }[],
  section: string,
): Problem {
  const examples = studies
    .slice(0, 8)
    .map(({ name, matrix }) => `"${name}" has ${formatNameList(matrix.rowIds, 3)}`);
  return {
    ...createSettingLocation(section, "studies"),
    message: `The studies have no genes in common: ${examples.join("; ")}.`,
    remedy:
      "Give each a `features` table with a `symbol` column and join by symbol, or leave one out.",
  };
}
